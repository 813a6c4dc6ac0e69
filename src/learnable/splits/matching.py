"""`unseen`, with share price taken away as a clue."""

import numpy as np
import pandas as pd

from learnable.splits.folds import Fold
from learnable.splits.tickers import unseen


def matched(
    samples: pd.DataFrame,
    ticker_folds: int,
    later_share: float,
    date_folds: int,
    price_tolerance: float,
    seed: int,
) -> list[Fold]:
    """Returns the folds of `unseen`, cut to pairs of one window from each class with like dates and last prices.

    Pairs form within each training set and each test set. A fold with no pair in either is left out.
    """
    labels = samples["label"].to_numpy()
    period = samples["period"].to_numpy()
    log_price = np.log(samples["price"].to_numpy())
    caliper = np.log1p(price_tolerance)
    # Equal prices are common; their order must not follow the ticker's name.
    ticker, names = pd.factorize(samples["ticker"], sort=True)
    lots = np.random.default_rng(seed).random((period.max() + 1, len(names)))
    tie_break = lots[period, ticker]

    def paired(rows: np.ndarray) -> np.ndarray:
        rows = rows[np.argsort(tie_break[rows])]
        kept = []
        for number in np.unique(period[rows]):
            same_dates = rows[period[rows] == number]
            kept.append(same_dates[closest_pairs(log_price[same_dates], labels[same_dates], caliper)])
        return np.sort(np.concatenate(kept))

    unmatched = unseen(samples, ticker_folds, later_share, date_folds, seed)
    folds = [Fold(paired(fold.train), paired(fold.test)) for fold in unmatched]
    return [fold for fold in folds if len(fold.train) and len(fold.test)]


def closest_pairs(values: np.ndarray, labels: np.ndarray, caliper: float) -> np.ndarray:
    """Returns the positions of the rows that pair up across the classes: closest first, each row at most once."""
    free = np.argsort(values, kind="stable")
    paired = np.zeros(len(values), bool)
    while len(free) > 1:
        # The closest pair that remains is always two neighbours in sorted order.
        gap = np.where(np.diff(labels[free]) != 0, np.diff(values[free]), np.inf)
        around = np.concatenate([[np.inf], gap, [np.inf]])
        best = np.flatnonzero((gap <= caliper) & (gap < around[:-2]) & (gap <= around[2:]))
        if not len(best):
            break
        paired[free[best]] = True
        paired[free[best + 1]] = True
        free = free[~paired[free]]
    return np.flatnonzero(paired)
