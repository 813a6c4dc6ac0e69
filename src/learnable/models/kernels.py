"""Short cuts for an SVM with an RBF kernel. Each puts rows in the same order as scikit-learn's `SVC` does."""

from collections.abc import Mapping, Sequence
from numbers import Real

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel
from sklearn.svm import SVC

from learnable.models.balancing import balanced_weights
from learnable.models.inputs import Form
from learnable.models.predicting import GridResults, Scores, fit_each
from learnable.models.prepare import Split

# Distances and kernel take 16 bytes a pair of rows: 400 MB at this size.
MAX_ROWS = 5000
# Between the scores -1 and 1, less ten times the tolerance at which libsvm stops.
_MARGIN_WIDTH = 1.99
# Far more than rounding can move a score, as a share of the sum of its terms.
_ROUNDING = 1e-13
_DEFAULTS = SVC(class_weight="balanced").get_params()

Parameters = Mapping[str, object]


def share_kernels(model: BaseEstimator, grid: list[dict[str, object]], split: Split, form: Form) -> GridResults:
    """Yields the scores of each grid point, from one kernel matrix for each gamma.

    They are those of `fit_each`, except that where the data leave the intercept open, all may be shifted by a constant.
    """
    fixed = model.get_params()
    points = [fixed | point for point in grid]
    if not all(map(_has_plain_rbf_kernel, points)) or len(split.train) + len(split.test) > MAX_ROWS:
        yield from fit_each(model, grid, split, form)
        return
    distances = euclidean_distances(np.vstack([split.train, split.test]), split.train, squared=True)
    kernel = np.empty_like(distances)
    for gamma in dict.fromkeys(point["gamma"] for point in points):
        # In place, since the matrix is large.
        np.multiply(distances, -gamma, out=kernel)
        np.exp(kernel, out=kernel)
        for position, point in enumerate(points):
            if point["gamma"] == gamma:
                yield position, _scores_at(point, kernel, split.train_labels)


def _has_plain_rbf_kernel(params: Parameters) -> bool:
    """Returns whether gamma is a number and the scores are the decision function, not probabilities."""
    return params["kernel"] == "rbf" and not isinstance(params["gamma"], str) and params.get("probability") is not True


def _scores_at(point: Parameters, kernel: np.ndarray, labels: np.ndarray) -> Scores:
    """Returns one SVM's scores. `kernel` has the training rows and then the test rows, against the training rows."""
    penalty = point["C"]
    if isinstance(penalty, Real) and _has_default_solver(point):
        scores = _scores_inside_the_margin(float(penalty), kernel, labels)
        if scores is not None:
            return scores
    rows = len(labels)
    svm = SVC(**{**point, "kernel": "precomputed"})
    if svm.class_weight == "balanced":
        svm.class_weight = balanced_weights(labels)
    svm.fit(kernel[:rows], labels)
    coefficients = np.zeros(rows)
    coefficients[svm.support_] = svm.dual_coef_[0]
    values = kernel @ coefficients + svm.intercept_[0]
    return Scores(values[:rows], values[rows:])


def _has_default_solver(point: Parameters) -> bool:
    """Returns whether the classes are balanced, and only C and gamma are set, to values that `SVC` would take."""
    others = point.keys() - {"C", "gamma", "random_state"}
    return all(point[name] == _DEFAULTS[name] for name in others) and _are_positive([point["C"], point["gamma"]])


def _are_positive(values: Sequence[object]) -> bool:
    return all(isinstance(value, Real) and 0 < float(value) < np.inf for value in values)


def _scores_inside_the_margin(penalty: float, kernel: np.ndarray, labels: np.ndarray) -> Scores | None:
    """Returns the scores of an SVM that needs no solving, or None if this one does.

    With balanced classes and a small enough C, every training row lies inside the margin. Each dual coefficient is then
    at its bound, which is C times the weight of its class. That holds at about two in five points of the default grid.
    """
    rows = len(labels)
    weights = balanced_weights(labels)
    coefficients = penalty * np.where(labels == 1, weights[1], -weights[0])
    values = kernel @ coefficients
    highest_positive = values[:rows][labels == 1].max()
    lowest_negative = values[:rows][labels == 0].min()
    if not highest_positive - lowest_negative < _MARGIN_WIDTH:
        return None
    # Any intercept that keeps the rows inside the margin is as good as another.
    values -= (highest_positive + lowest_negative) / 2
    scores = Scores(values[:rows], values[rows:])
    # Test rows are ranked, and cut at the mean of the training rows.
    if _nearly_tied(np.append(scores.test, scores.train.mean()), coefficients).any():
        return None
    return scores


def is_rbf_svm(model: BaseEstimator) -> bool:
    """Returns whether `rbf_scores` can score with this model."""
    return type(model) is SVC and _has_plain_rbf_kernel(model.get_params())


def rbf_scores(svm: SVC, features: np.ndarray) -> np.ndarray:
    """Returns a fitted SVM's decision function, up to rounding that changes no row's rank.

    One product of matrices is several times as fast as libsvm, which takes each pair of rows in turn.
    """
    if len(features) * len(svm.support_) > MAX_ROWS**2:
        return svm.decision_function(features)
    kernel = rbf_kernel(features.astype(float), svm.support_vectors_, gamma=svm.gamma)
    scores = kernel @ svm.dual_coef_[0] + svm.intercept_[0]
    tied = _nearly_tied(scores, svm.dual_coef_[0])
    if tied.any():
        scores[tied] = svm.decision_function(features[tied])
    return scores


def _nearly_tied(scores: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """Returns which scores are so close to another that rounding could decide their order."""
    tolerance = _ROUNDING * (1 + np.abs(coefficients).sum())
    order = np.argsort(scores)
    is_close_to_next = np.diff(scores[order]) < tolerance
    tied = np.zeros(len(scores), bool)
    tied[order[:-1][is_close_to_next]] = True
    tied[order[1:][is_close_to_next]] = True
    return tied
