"""The built-in feature selectors. One that asks for more columns than there are keeps them all.

Each imports scikit-learn itself, so that planning a study does not wait for it.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from learnable.splits.folds import Fold
from learnable.stats.ranks import auc

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator
    from sklearn.svm import LinearSVC

RFECV_SPLITS = 5


class Training(NamedTuple):
    """What a selector may know before it is fitted."""

    rows: int
    # For each column, whether it holds only 0 and 1.
    binary: np.ndarray
    # Splits the training rows, given the number of splits.
    inner_splits: Callable[[int], list[Fold]]
    seed: int

    @property
    def columns(self) -> int:
        return len(self.binary)


def keep_all(training: Training) -> None:
    """Returns None, which stands for no selector."""
    return None


def kbest(training: Training, count: int) -> BaseEstimator:
    """Returns a selector of the `count` columns with the most mutual information with the label."""
    from sklearn.feature_selection import SelectKBest, mutual_info_classif

    score = partial(mutual_info_classif, discrete_features=training.binary, random_state=training.seed)
    return SelectKBest(score, k=min(count, training.columns))


def pca(training: Training, count: int) -> BaseEstimator:
    """Returns a projection on the first `count` principal components."""
    from sklearn.decomposition import PCA

    return PCA(min(count, training.columns, training.rows), random_state=training.seed)


def rfecv(training: Training) -> BaseEstimator | None:
    """Returns recursive elimination by a linear SVM, or None if there is only one column or no split to score on."""
    from sklearn.feature_selection import RFECV

    from learnable.models.balancing import BalancedLinearSVC

    splits = training.inner_splits(RFECV_SPLITS)
    if training.columns < 2 or not splits:
        return None
    return RFECV(BalancedLinearSVC(random_state=training.seed), cv=splits, scoring=_linear_auc)


def _linear_auc(model: LinearSVC, features: np.ndarray, labels: np.ndarray) -> float:
    """Returns what `scoring="roc_auc"` would, without its checks, which cost more than the fit."""
    return auc(labels, features @ model.coef_[0] + model.intercept_[0])
