"""Splits of a training set, for tuning. They hold positions within that set."""

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, TimeSeriesSplit

from learnable.core.errors import UserError
from learnable.splits.folds import Fold, has_both_classes

MIN_DAYS_A_SPLIT = 5
TICKER_SPLITS = 3


def forward_chaining(days: pd.DataFrame, splits: int, gap: int) -> list[Fold]:
    """Leaves out splits with one class on either side, which have no AUC. May return none."""
    labels, end, label_end = (days[column].to_numpy() for column in ("label", "end", "label_end"))
    if len(labels) - gap - splits * (len(labels) // (splits + 1)) <= 0 or len(labels) <= splits:
        return []
    chained = TimeSeriesSplit(splits, gap=gap).split(labels)
    return _scorable(labels, [Fold(train[label_end[train] < end[test[0]]], test) for train, test in chained])


def by_ticker(labels: np.ndarray, tickers: np.ndarray) -> list[Fold]:
    if len(np.unique(tickers)) < TICKER_SPLITS or np.bincount(labels).min() < TICKER_SPLITS:
        return []
    splitter = StratifiedGroupKFold(TICKER_SPLITS)
    return _scorable(labels, [Fold(*split) for split in splitter.split(labels, labels, tickers)])


def tuning_splits(days: pd.DataFrame, splits: int, gap: int) -> list[Fold]:
    needed = (splits + 1) * MIN_DAYS_A_SPLIT + gap
    folds = forward_chaining(days, splits, gap) if len(days) >= needed else []
    if not folds:
        raise UserError(
            f"{len(days)} training days are too few for {splits} forward-chaining splits, which need at least "
            f"{needed} days and both classes.",
            "Widen start and end, or lower splits.cv_splits.",
            setting="splits.cv_splits",
        )
    return folds


def _scorable(labels: np.ndarray, folds: list[Fold]) -> list[Fold]:
    return [fold for fold in folds if all(has_both_classes(labels[part]) for part in fold)]
