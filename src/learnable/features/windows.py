"""What a charts feature may see."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from learnable.core.samples import Samples


def is_usable(prices: np.ndarray) -> np.ndarray:
    """Returns which rows of closes have every price, and some movement."""
    return prices.min(axis=1) < prices.max(axis=1)


class Cohort(NamedTuple):
    """The windows of one date. A built-in feature gets these, so it can see no other day."""

    prices: np.ndarray  # (windows, length) adjusted closes
    market: np.ndarray  # (tickers, length) closes of every ticker on the same days, labelled or not

    def log_returns(self) -> np.ndarray:
        return np.diff(np.log(self.prices), axis=1)


def windows_of(samples: Samples, length: int) -> np.ndarray:
    """Returns (samples, length): the adjusted closes up to each sample's row."""
    windows = sliding_window_view(samples.panel.closes, length, axis=0)
    return np.ascontiguousarray(windows[samples.rows - length + 1, samples.columns])


def by_cohort(function: Callable[[Cohort], pd.DataFrame], length: int, samples: Samples) -> pd.DataFrame:
    """Returns a built-in feature set, with a row for each sample. It is computed for one date's windows at a time."""
    rows = samples.rows
    closes = samples.panel.closes
    market = closes if samples.market is None else samples.market
    parts = []
    for row in np.unique(rows):
        same_date = np.flatnonzero(rows == row)
        days = slice(row - length + 1, row + 1)
        windows = np.ascontiguousarray(closes[days, samples.columns[same_date]].T)
        cohort = Cohort(windows, np.ascontiguousarray(market[days].T))
        parts.append(function(cohort).set_axis(same_date))
    return pd.concat(parts).sort_index().astype(float)
