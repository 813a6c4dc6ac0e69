"""Splits of a training set, for tuning. They hold positions within that set."""

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, TimeSeriesSplit

from learnable.errors import UserError
from learnable.protocols.folds import Fold, has_both_classes

MIN_DAYS_A_SPLIT = 5
TICKER_SPLITS = 3


def forward_chaining(labels: np.ndarray, splits: int, gap: int) -> list[Fold]:
    """Leaves out splits with one class on either side, which have no AUC. May return none."""
    if len(labels) - gap - splits * (len(labels) // (splits + 1)) <= 0 or len(labels) <= splits:
        return []
    return _scorable(labels, [Fold(*split) for split in TimeSeriesSplit(splits, gap=gap).split(labels)])


def by_ticker(labels: np.ndarray, tickers: np.ndarray) -> list[Fold]:
    if len(np.unique(tickers)) < TICKER_SPLITS or np.bincount(labels).min() < TICKER_SPLITS:
        return []
    splitter = StratifiedGroupKFold(TICKER_SPLITS)
    return _scorable(labels, [Fold(*split) for split in splitter.split(labels, labels, tickers)])


def tuning_splits(labels: np.ndarray, splits: int, gap: int) -> list[Fold]:
    needed = (splits + 1) * MIN_DAYS_A_SPLIT + gap
    folds = forward_chaining(labels, splits, gap) if len(labels) >= needed else []
    if not folds:
        raise UserError(
            f"splits.cv_splits: {len(labels)} training days are too few for {splits} forward-chaining splits, "
            f"which need at least {needed} days and both classes. Widen start and end, or lower splits.cv_splits."
        )
    return folds


def _scorable(labels: np.ndarray, folds: list[Fold]) -> list[Fold]:
    return [fold for fold in folds if all(has_both_classes(labels[part]) for part in fold)]
