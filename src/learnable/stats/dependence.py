"""Standard errors for test rows that are not independent. docs/statistics.md gives the reasoning."""

import math
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from learnable.config.sections import Statistics

MIN_TICKERS_A_CLASS = 10
MIN_DATE_BLOCKS = 3
MIN_DAYS = 60
MIN_DAYS_A_CLASS = 10
MIN_BOOTSTRAP_BLOCKS = 5
OVERLAPS_A_BLOCK = 2


class Spread(NamedTuple):
    error: float
    degrees: float


class Dependence(Protocol):
    # Why these rows allow no valid test, or "" if they do.
    shortage: str
    # For each row, the unit that its label belongs to: its ticker, or its day.
    units: np.ndarray
    # Whether the rows are days in order, of an outcome that a slow forecast could seem to know by hindsight.
    may_drift: bool
    # For each row, its block of dates, from 0.
    periods: np.ndarray

    def spread(self, influence: np.ndarray) -> Spread: ...


class TickersAndDates:
    """Clusters by ticker and by block of dates at once."""

    may_drift = False

    def __init__(self, rows: pd.DataFrame, windows_a_block: int) -> None:
        """`rows` has `ticker`, `label` and `period`. A block spans at least one window's length."""
        self.units = pd.factorize(rows["ticker"])[0]
        self.periods = date_blocks(rows["period"].to_numpy(), windows_a_block)
        fewest = min(rows.loc[rows["label"] == label, "ticker"].nunique() for label in (0, 1))
        blocks = len(np.unique(self.periods))
        self.shortage = ""
        if fewest < MIN_TICKERS_A_CLASS:
            self.shortage = f"a test needs {MIN_TICKERS_A_CLASS} test tickers in each class, and one has {fewest}"
        elif blocks < MIN_DATE_BLOCKS:
            self.shortage = f"a test needs {MIN_DATE_BLOCKS} blocks of test dates, and there are {blocks}"

    def spread(self, influence: np.ndarray) -> Spread:
        by_row = float(influence @ influence)
        by_ticker, tickers = _cluster_variance(influence, self.units)
        by_date, blocks = _cluster_variance(influence, self.periods)
        # A handful of blocks can agree by luck, so they never count for less than independent rows.
        date_part = max(by_date, by_row)
        # Each ticker also trains the models that test the others, which can double its effect.
        ticker_part = 2 * max(by_ticker - by_row, 0)
        variance = date_part + ticker_part
        if variance == 0:
            return Spread(1 / tickers, blocks - 1)
        degrees = variance**2 / (date_part**2 / (blocks - 1) + ticker_part**2 / (tickers - 1))
        return Spread(np.sqrt(variance), degrees)


def date_blocks(period: np.ndarray, windows_a_block: int) -> np.ndarray:
    """Consecutive periods in blocks. A short last block joins the one before."""
    if not len(period):
        return period
    offset = period - period.min()
    whole_blocks = max((offset.max() + 1) // windows_a_block, 1)
    return np.unique(np.minimum(offset // windows_a_block, whole_blocks - 1), return_inverse=True)[1]


def _cluster_variance(influence: np.ndarray, cluster: np.ndarray) -> tuple[float, int]:
    """With the Bell-McCaffrey correction, which is G / (G - 1) for G clusters of equal size."""
    totals, share = np.bincount(cluster, influence), np.bincount(cluster) / len(cluster)
    return float((totals**2 / (1 - share)).sum()), len(totals)


class Days:
    """A stationary bootstrap of consecutive days. All variants of a series share its draws."""

    def __init__(
        self,
        days: int,
        block_days: int,
        resamples: int,
        seed: int,
        labels: np.ndarray | None = None,
        overlap: int = 1,
        may_drift: bool = True,
        at_least: int = MIN_DAYS,
    ) -> None:
        """Each row's outcome spans `overlap` rows."""
        fewest = days if labels is None else np.bincount(labels, minlength=2).min()
        block_days, a_class = max(block_days, OVERLAPS_A_BLOCK * overlap), max(MIN_DAYS_A_CLASS, 2 * overlap)
        needed = max(at_least, MIN_BOOTSTRAP_BLOCKS * block_days)
        self.shortage = ""
        if days < needed and overlap > 1:
            self.shortage = (
                f"labels overlap, so these {days} test days hold {days // overlap} independent periods, "
                f"and a test needs {-(-needed // overlap)}"
            )
        elif days < needed:
            self.shortage = f"a test needs {needed} test days, and there are {days}"
        elif fewest < a_class:
            self.shortage = f"a test needs {a_class} test days in each class, and one has {fewest}"
        self.periods, self.may_drift = np.arange(days) // block_days, may_drift
        self.units = np.arange(days)
        self.degrees = days / block_days - 1
        self.counts = _draws(days, block_days, resamples, seed) if days else np.empty((resamples, 0))

    @classmethod
    def spaced(
        cls,
        rows: pd.DataFrame,
        horizon: int,
        statistics: Statistics,
        seed: int,
        may_drift: bool,
        at_least: int = MIN_DAYS,
    ) -> "Days":
        """For rows that may lie several trading days apart, as a signal's do if it has values on only some."""
        block, overlap = (math.ceil(days / days_apart(rows)) for days in (statistics.block_days, horizon))
        labels = rows["label"].to_numpy() if "label" in rows else None
        return cls(len(rows), block, statistics.resamples, seed, labels, overlap, may_drift, at_least)

    def spread(self, influence: np.ndarray) -> Spread:
        error = float((self.counts @ influence).std(ddof=1))
        # Blocks drawn from a centred sample understate the variance by about two blocks' share of it.
        error *= np.sqrt((self.degrees + 1) / (self.degrees - 1))
        return Spread(error or 1 / len(influence), self.degrees)


def days_apart(rows: pd.DataFrame) -> int:
    """`sample` counts trading days. Where the rows are uneven, the closer ones decide, since theirs overlap most."""
    return int(np.quantile(np.diff(rows["sample"]), 0.4, method="lower")) if len(rows) > 1 else 1


@lru_cache(maxsize=8)
def _draws(days: int, block_days: int, resamples: int, seed: int) -> np.ndarray:
    """How often each resample draws each day."""
    from arch.bootstrap import StationaryBootstrap

    bootstrap = StationaryBootstrap(block_days, np.arange(days), seed=seed)
    return np.array([np.bincount(bootstrap.update_indices(), minlength=days) for _ in range(resamples)], float)
