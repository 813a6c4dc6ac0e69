"""What differs between learning two classes and learning a value. The tuning and fitting are the same for both."""

from abc import ABC, abstractmethod

import numpy as np
from sklearn.base import BaseEstimator

from learnable.models.fits import GridPoint
from learnable.models.importance import permutation_importance
from learnable.models.inputs import Form
from learnable.models.predicting import Scores, checked_scores, choose_cut, has_scores, scores_of
from learnable.models.prepare import Prepared, Split
from learnable.models.specs import Kind
from learnable.stats.ranks import auc, balanced_accuracy

Columns = dict[str, np.ndarray]


class Target(ABC):
    @abstractmethod
    def scores(self, model: BaseEstimator, split: Split, form: Form) -> Scores:
        """Returns a fitted model's scores."""

    @abstractmethod
    def cv_scores(self, model: BaseEstimator, scores: Scores, split: Split) -> dict[str, float]:
        """Returns how well a grid point did on one tuning split. The first figure that has a value decides."""

    @abstractmethod
    def predictions(
        self, model: BaseEstimator, scores: Scores, split: Split, point: GridPoint
    ) -> tuple[Columns, dict[str, float]]:
        """Returns the columns that are kept for the test rows, and how well the model did on its training rows."""

    def is_useless(self, scores: Scores) -> bool:
        """Returns whether a final fit must give way to the next best grid point."""
        return False

    def importance(self, model: BaseEstimator, prepared: Prepared, form: Form, seed: int) -> dict[str, float]:
        """Returns how much the model leans on each feature, where that is measured."""
        return {}


class TwoClasses(Target):
    """Tuned by AUC, as `GridSearchCV` would. A model that gives only classes has none, and goes by its hit rates."""

    def scores(self, model: BaseEstimator, split: Split, form: Form) -> Scores:
        return scores_of(model, split, form)

    def cv_scores(self, model: BaseEstimator, scores: Scores, split: Split) -> dict[str, float]:
        labels = split.test_labels
        is_scored = has_scores(model)
        predicted = scores.test > (scores.train.mean() if is_scored else 0.5)
        return {
            "cv_auc": auc(labels, scores.test) if is_scored else np.nan,
            "cv_balanced_accuracy": balanced_accuracy(labels, predicted),
            "cv_accuracy": (predicted == labels).mean(),
        }

    def predictions(
        self, model: BaseEstimator, scores: Scores, split: Split, point: GridPoint
    ) -> tuple[Columns, dict[str, float]]:
        cut = choose_cut(model, scores.train, split.train_labels, point.score("cv_auc"))
        columns = {
            "score": scores.test if has_scores(model) else np.full(len(scores.test), np.nan),
            "predicted": (scores.test > cut).astype(int),
            "percentile": _percentiles(scores),
        }
        recalled = (scores.train > cut).astype(int)
        train_scores = {
            "train_accuracy": float((recalled == split.train_labels).mean()),
            "train_balanced_accuracy": balanced_accuracy(split.train_labels, recalled),
        }
        return columns, train_scores

    def is_useless(self, scores: Scores) -> bool:
        # A penalty that leaves no feature gives one score for every row, which no cut can part.
        return not np.ptp(scores.train)

    def importance(self, model: BaseEstimator, prepared: Prepared, form: Form, seed: int) -> dict[str, float]:
        return permutation_importance(model, prepared, form, seed) if has_scores(model) else {}


def _percentiles(scores: Scores) -> np.ndarray:
    """Returns the share of the training rows that score below each test row. That scale is the same for every fit."""
    distinct, counts = np.unique(scores.train, return_counts=True)
    return np.interp(scores.test, distinct, (counts.cumsum() - counts / 2) / counts.sum())


class Values(Target):
    """Tuned by the correlation of prediction and target."""

    def scores(self, model: BaseEstimator, split: Split, form: Form) -> Scores:
        predicted = model.predict(form.of(split.test, split.names))
        # The training rows may be millions, and nothing needs their scores.
        return Scores(train=np.empty(0), test=checked_scores(predicted, len(split.test)))

    def cv_scores(self, model: BaseEstimator, scores: Scores, split: Split) -> dict[str, float]:
        if not np.ptp(scores.test):
            return {"cv_correlation": 0.0}
        return {"cv_correlation": float(np.corrcoef(scores.test, split.test_labels)[0, 1])}

    def predictions(
        self, model: BaseEstimator, scores: Scores, split: Split, point: GridPoint
    ) -> tuple[Columns, dict[str, float]]:
        return {"score": scores.test}, {}


TARGETS: dict[Kind, Target] = {"classifier": TwoClasses(), "regressor": Values()}
