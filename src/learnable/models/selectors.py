"""The built-in feature selectors. One that asks for more columns than there are keeps them all."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from learnable.splits.folds import Fold
from learnable.stats.ranks import auc

RFECV_SPLITS = 5


class Training(NamedTuple):
    """What a selector may know before it is fitted."""

    rows: int
    binary: np.ndarray  # one flag a column
    inner_splits: Any  # called with a number of splits; gives list[Fold]
    seed: int


def keep_all(training: Training) -> Any:
    return "passthrough"


def kbest(training: Training, count: int) -> Any:
    from sklearn.feature_selection import SelectKBest, mutual_info_classif

    score = partial(mutual_info_classif, discrete_features=training.binary, random_state=training.seed)
    return SelectKBest(score, k=min(count, len(training.binary)))


def pca(training: Training, count: int) -> Any:
    from sklearn.decomposition import PCA

    return PCA(min(count, len(training.binary), training.rows), random_state=training.seed)


def rfecv(training: Training) -> Any:
    from sklearn.feature_selection import RFECV
    from sklearn.svm import LinearSVC

    splits: list[Fold] = training.inner_splits(RFECV_SPLITS)
    if len(training.binary) < 2 or not splits:
        return "passthrough"
    ranker = LinearSVC(class_weight="balanced", random_state=training.seed)
    return RFECV(ranker, cv=splits, scoring=_linear_auc)


def _linear_auc(model: Any, features: np.ndarray, labels: np.ndarray) -> float:
    return auc(labels, features @ model.coef_[0] + model.intercept_[0])
