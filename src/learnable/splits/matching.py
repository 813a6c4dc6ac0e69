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
    """Keeps pairs of one window from each class, of the same dates and nearly the same last price.

    Pairs form within each training set and each test set. A fold with no pair in either is left out.
    """
    rng = np.random.default_rng(seed)
    labels, period = samples["label"].to_numpy(), samples["period"].to_numpy()
    log_price, caliper = np.log(samples["price"].to_numpy()), np.log1p(price_tolerance)
    # Equal prices are common; their order must not follow the ticker's name.
    tie_break = rng.random((period.max() + 1, samples["ticker"].nunique()))[
        period, pd.factorize(samples["ticker"], sort=True)[0]
    ]

    def paired(rows: np.ndarray) -> np.ndarray:
        rows = rows[np.argsort(tie_break[rows])]
        dates = [rows[period[rows] == p] for p in np.unique(period[rows])]
        return np.sort(np.concatenate([d[closest_pairs(log_price[d], labels[d], caliper)] for d in dates]))

    folds = [Fold(*map(paired, fold)) for fold in unseen(samples, ticker_folds, later_share, date_folds, seed)]
    return [fold for fold in folds if len(fold.train) and len(fold.test)]


def closest_pairs(values: np.ndarray, labels: np.ndarray, caliper: float) -> np.ndarray:
    """Positions of the rows that pair up across the classes: closest first, each row at most once."""
    free = np.argsort(values, kind="stable")
    paired = np.zeros(len(values), bool)
    while len(free) > 1:
        # The closest pair that remains is always two neighbours in sorted order.
        gap = np.where(np.diff(labels[free]) != 0, np.diff(values[free]), np.inf)
        around = np.concatenate([[np.inf], gap, [np.inf]])
        best = np.flatnonzero((gap <= caliper) & (gap < around[:-2]) & (gap <= around[2:]))
        if not len(best):
            break
        paired[free[best]] = paired[free[best + 1]] = True
        free = free[~paired[free]]
    return np.flatnonzero(paired)
