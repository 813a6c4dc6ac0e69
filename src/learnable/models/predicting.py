"""Scores from a fitted model, and the cut that turns them into classes."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone

from learnable.models.inputs import Form
from learnable.models.parameters import set_parameters
from learnable.models.prepare import Split
from learnable.models.specs import Point
from learnable.stats.ranks import auc

# Parameters that make one class count for more, with LightGBM's aliases: weights, shares of rows drawn, and switches.
_WEIGHTS = ("class_weight", "class_weights", "pos_weight")
_SHARES = tuple(
    f"{side}_{name}" for side in ("pos", "neg") for name in ("bagging_fraction", "bagging", "sub_row", "subsample")
)
_SWITCHES = ("is_unbalance", "unbalance", "unbalanced_sets")


class Scores(NamedTuple):
    train: np.ndarray
    test: np.ndarray


# For one grid point, by its position.
GridResults = Iterator[tuple[int, Scores]]


def has_scores(model: BaseEstimator) -> bool:
    """Returns whether a classifier says how sure it is, and not only which class."""
    return hasattr(model, "decision_function") or hasattr(model, "predict_proba")


def _gives_true_odds(model: BaseEstimator) -> bool:
    """Returns whether its probabilities say how often things happen. Class weights shift them away from that."""
    if not hasattr(model, "predict_proba"):
        return False
    return not any(_favours_a_class(path, value) for path, value in model.get_params().items())


def _favours_a_class(path: str, value: object) -> bool:
    name = path.rpartition("__")[2]
    if value is None:
        return False
    if name in _SWITCHES:
        # LightGBM also reads a switch from text.
        return str(value).lower() in ("true", "+")
    if name.endswith(_WEIGHTS) or name in _SHARES:
        return not np.array_equal(np.asarray(value), 1)
    return False


def decision_scores(model: BaseEstimator, features: np.ndarray | pd.DataFrame) -> np.ndarray:
    """Returns a score for each row; higher means class 1. A model with no scores gives its classes."""
    if not has_scores(model):
        scores = model.predict(features)
    elif not hasattr(model, "predict_proba") or (hasattr(model, "decision_function") and not _gives_true_odds(model)):
        scores = model.decision_function(features)
    else:
        scores = np.asarray(model.predict_proba(features))[:, 1]
    return checked_scores(scores, len(features))


def checked_scores(scores: ArrayLike, rows: int) -> np.ndarray:
    """Returns what a model predicted as an array of one finite number for each row."""
    values = np.asarray(scores, float).ravel()
    if len(values) != rows:
        raise ValueError(f"It gave {len(values):,} scores for {rows:,} rows.")
    if not np.isfinite(values).all():
        raise ValueError("Its scores are not all finite.")
    return values


def fitted_on(model: BaseEstimator, split: Split, form: Form) -> BaseEstimator:
    """Returns the model, fitted on the split's training rows. It then takes its features in the same form."""
    model = form.ready(model)
    model.fit(form.of(split.train, split.names), split.train_labels.copy())
    return model


def scores_of(model: BaseEstimator, split: Split, form: Form) -> Scores:
    """Returns a fitted model's scores on the training rows and on the test rows."""
    train = decision_scores(model, form.of(split.train, split.names))
    test = decision_scores(model, form.of(split.test, split.names))
    return Scores(train, test)


def choose_cut(model: BaseEstimator, scores: np.ndarray, labels: np.ndarray, cv_auc: float) -> float:
    """Returns the cut that is best for balanced accuracy, from training rows alone. docs/methods.md says why."""
    if not has_scores(model):
        return 0.5
    if _gives_true_odds(model):
        return float(scores.mean())
    midpoint = (scores[labels == 1].mean() + scores[labels == 0].mean()) / 2
    # The share of its edge on the training rows that held on the tuning splits.
    holds = 1.0
    if not np.isnan(cv_auc):
        holds = np.clip((cv_auc - 0.5) / max(auc(labels, scores) - 0.5, 1e-9), 0, 1)
    return float(scores.mean() + holds * (midpoint - scores.mean()))


def fit_each(
    model: BaseEstimator,
    grid: list[Point],
    split: Split,
    form: Form,
    score: Callable[[BaseEstimator, Split, Form], Scores] = scores_of,
) -> GridResults:
    """Yields the scores of each grid point, from a fit of its own."""
    for position, point in enumerate(grid):
        fitted = fitted_on(set_parameters(clone(model), point), split, form)
        yield position, score(fitted, split, form)
