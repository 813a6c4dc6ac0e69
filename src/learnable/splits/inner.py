"""Splits of a training set, for tuning. They hold positions within that set."""

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.core.wording import counted
from learnable.splits.folds import Fold, purged_walk_forward
from learnable.stats.ranks import has_both_classes

MIN_DAYS_A_SPLIT = 5
TICKER_SPLITS = 3
# The last share of a ranking's training samples, on which a grid is searched.
TUNING_SHARE = 0.25


def forward_chaining(days: pd.DataFrame, splits: int, gap: int) -> list[Fold]:
    """Returns the splits of scikit-learn's `TimeSeriesSplit`, purged. There are none if the days are too few."""
    test_size = len(days) // (splits + 1)
    first_test = len(days) - splits * test_size
    if test_size == 0 or first_test <= gap:
        return []
    folds = purged_walk_forward(days, range(first_test, len(days) + 1, test_size), gap)
    return _scorable(days["label"].to_numpy(), folds)


def tuning_splits(days: pd.DataFrame, splits: int, gap: int) -> list[Fold]:
    """Returns the forward-chaining splits of one series, and refuses too few days."""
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


def by_ticker(labels: np.ndarray, tickers: np.ndarray) -> list[Fold]:
    """Returns splits that each hold out whole tickers. There are none if the tickers are too few."""
    from sklearn.model_selection import StratifiedGroupKFold

    if len(np.unique(tickers)) < TICKER_SPLITS or np.bincount(labels).min() < TICKER_SPLITS:
        return []
    splitter = StratifiedGroupKFold(TICKER_SPLITS)
    return _scorable(labels, [Fold(*split) for split in splitter.split(labels, labels, tickers)])


def last_dates(samples: pd.DataFrame) -> Fold:
    """Returns the one split that a ranking is tuned on: its last dates, after a fit on those before."""
    end = samples["end"].to_numpy()
    first_test = end.searchsorted(end[int((1 - TUNING_SHARE) * len(end))])
    (fold,) = purged_walk_forward(samples, [first_test, len(samples)])
    if not len(fold.train):
        problem = f"a fit trains on {counted(len(pd.unique(end)), 'date')}, too few to tune a grid on."
        raise UserError(problem, "Train on more: test fewer, or add dates.", setting="splits")
    return fold


def _scorable(labels: np.ndarray, folds: list[Fold]) -> list[Fold]:
    """Returns the splits with both classes on each side. The others have no AUC."""
    return [fold for fold in folds if all(has_both_classes(labels[part]) for part in fold)]
