"""Scores and classes from a fitted classifier."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.svm import SVC, LinearSVC

from learnable.models.prepare import Split

# For one grid point, by its position: the scores and the predicted classes.
GridResults = Iterator[tuple[int, tuple[np.ndarray, np.ndarray]]]


def decision_scores(model: Any, features: np.ndarray) -> np.ndarray:
    """Higher means class 1."""
    if hasattr(model, "decision_function"):
        return np.asarray(model.decision_function(features), float)
    if hasattr(model, "predict_proba"):
        return np.asarray(model.predict_proba(features)[:, 1], float)
    return np.asarray(model.predict(features), float)


def scores_and_classes(model: Any, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scores = decision_scores(model, features)
    if not np.isfinite(scores).all():
        raise ValueError("Its scores are not all finite.")
    # An SVM predicts the sign of its score, so a second pass would be wasted.
    classes = scores > 0 if type(model) in (SVC, LinearSVC) else model.predict(features)
    return scores, np.asarray(classes, int)


def fit_each(model: Any, grid: list[dict[str, Any]], split: Split) -> GridResults:
    for position, point in enumerate(grid):
        fitted = clone(model).set_params(**point).fit(split.train, split.train_labels)
        yield position, scores_and_classes(fitted, split.test)
