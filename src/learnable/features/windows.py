"""What a charts feature may see."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np


def is_usable(prices: np.ndarray) -> np.ndarray:
    """Which rows of closes have every price, and some movement."""
    return prices.min(axis=1) < prices.max(axis=1)


class Cohort(NamedTuple):
    """The windows of one date. A built-in feature gets these, so it can see no other day."""

    prices: np.ndarray  # (windows, length) adjusted closes
    market: np.ndarray  # (tickers, length) closes of every ticker on the same days, labelled or not

    def log_returns(self) -> np.ndarray:
        return np.diff(np.log(self.prices), axis=1)


class Windows(NamedTuple):
    prices: np.ndarray  # (samples, length) adjusted closes
    start: np.ndarray  # (samples,) the position of the window's first day in the calendar
    market: np.ndarray  # (tickers, calendar)

    def cohorts(self) -> Iterator[tuple[np.ndarray, Cohort]]:
        """Each with the positions of its rows."""
        for start in np.unique(self.start):
            rows = np.flatnonzero(self.start == start)
            yield rows, Cohort(self.prices[rows], self.market[:, start : start + self.prices.shape[1]])
