"""Scores from a fitted classifier, and the cut that turns them into classes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from learnable.models.prepare import Split
from learnable.stats.ranks import auc


class Scores(NamedTuple):
    train: np.ndarray
    test: np.ndarray


# For one grid point, by its position.
GridResults = Iterator[tuple[int, Scores]]


def has_scores(model: Any) -> bool:
    return hasattr(model, "decision_function") or hasattr(model, "predict_proba")


def _gives_true_odds(model: Any) -> bool:
    """Class weights shift a model's probabilities away from how often things happen."""
    weights = [value for name, value in model.get_params().items() if name.endswith(("class_weight", "pos_weight"))]
    return hasattr(model, "predict_proba") and all(weight in (None, 1) for weight in weights)


def decision_scores(model: Any, features: np.ndarray) -> np.ndarray:
    """Higher means class 1. A model with no scores gives its classes."""
    if not has_scores(model):
        scores = model.predict(features)
    elif not hasattr(model, "predict_proba") or (hasattr(model, "decision_function") and not _gives_true_odds(model)):
        scores = model.decision_function(features)
    else:
        scores = model.predict_proba(features)[:, 1]
    if not np.isfinite(scores).all():
        raise ValueError("Its scores are not all finite.")
    return np.asarray(scores, float)


def scores_of(model: Any, split: Split) -> Scores:
    return Scores(decision_scores(model, split.train), decision_scores(model, split.test))


def choose_cut(model: Any, scores: np.ndarray, labels: np.ndarray, cv_auc: float) -> float:
    """The cut that is best for balanced accuracy, from training rows alone. docs/methods.md gives the reasoning."""
    if not has_scores(model):
        return 0.5
    if _gives_true_odds(model):
        return float(scores.mean())
    midpoint = (scores[labels == 1].mean() + scores[labels == 0].mean()) / 2
    holds = 1.0 if np.isnan(cv_auc) else np.clip((cv_auc - 0.5) / max(auc(labels, scores) - 0.5, 1e-9), 0, 1)
    return float(scores.mean() + holds * (midpoint - scores.mean()))


def fit_each(model: Any, grid: list[dict[str, Any]], split: Split) -> GridResults:
    for position, point in enumerate(grid):
        yield position, scores_of(clone(model).set_params(**point).fit(split.train, split.train_labels), split)
