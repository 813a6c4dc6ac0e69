"""Standard errors for test rows that are not independent. docs/statistics.md gives the reasoning."""

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from learnable.core.threads import side_by_side
from learnable.core.wording import counted
from learnable.stats.calendar import Calendar
from learnable.stats.closed_form import errors_of_sums
from learnable.stats.swings import with_slow_swings

MIN_TICKERS_A_CLASS = 10
MIN_DATE_BLOCKS = 3
MIN_DAYS = 60
MIN_DAYS_A_CLASS = 10
MIN_BOOTSTRAP_BLOCKS = 5
OVERLAPS_A_BLOCK = 2
_PARTS = 4
_SERIES_AT_ONCE = 16
_FEWEST_DEGREES = 2.0


class StandardError(NamedTuple):
    error: float
    degrees_of_freedom: float
    # If slow swings have widened the interval: the error without them.
    without_swings: float = np.nan


class Dependence(Protocol):
    """How test rows depend on each other."""

    # How much data the rows are, in words.
    amount: str
    # Why these rows allow no valid test, or "" if they do.
    shortage: str
    # For each row, the unit that its label belongs to: its ticker, or its day.
    units: np.ndarray
    # Whether the rows are days in order, of an outcome that a slow forecast could seem to know by hindsight.
    may_drift: bool
    # For each row, its block of dates, from 0.
    blocks: np.ndarray

    def standard_errors(self, influences: Sequence[np.ndarray]) -> list[StandardError]:
        """Returns the standard error of each estimate, from its rows' influences."""


class TickersAndDates:
    """Clusters by ticker and by block of dates at once."""

    may_drift = False

    def __init__(self, rows: pd.DataFrame, windows_a_block: int) -> None:
        """`rows` has `ticker`, `label` and `period`. A block spans at least one window's length."""
        self.units, tickers = pd.factorize(rows["ticker"])
        self.blocks = date_blocks(rows["period"].to_numpy(), windows_a_block)
        fewest = min(rows.loc[rows["label"] == label, "ticker"].nunique() for label in (0, 1))
        blocks = len(np.unique(self.blocks))
        self.amount = f"{counted(len(tickers), 'test ticker')} in {counted(blocks, 'block')} of dates"
        self.shortage = ""
        if fewest < MIN_TICKERS_A_CLASS:
            self.shortage = f"a test needs {MIN_TICKERS_A_CLASS} test tickers in each class, and one has {fewest}"
        elif blocks < MIN_DATE_BLOCKS:
            self.shortage = f"a test needs {MIN_DATE_BLOCKS} blocks of test dates, and there are {blocks}"

    def standard_errors(self, influences: Sequence[np.ndarray]) -> list[StandardError]:
        return [self._standard_error(influence) for influence in influences]

    def _standard_error(self, influence: np.ndarray) -> StandardError:
        by_row = float(influence @ influence)
        by_ticker, tickers = _cluster_variance(influence, self.units)
        by_date, blocks = _cluster_variance(influence, self.blocks)
        # A handful of blocks can agree by luck, so they never count for less than independent rows.
        date_part = max(by_date, by_row)
        # Each ticker also trains the models that test the others, which can double its effect.
        ticker_part = 2 * max(by_ticker - by_row, 0)
        variance = date_part + ticker_part
        if variance == 0:
            return StandardError(1 / tickers, blocks - 1)
        # Satterthwaite's formula.
        degrees = variance**2 / (date_part**2 / (blocks - 1) + ticker_part**2 / (tickers - 1))
        return StandardError(np.sqrt(variance), degrees)


def date_blocks(period: np.ndarray, windows_a_block: int) -> np.ndarray:
    """Returns the block of each period, from 0. A short last block joins the one before."""
    if not len(period):
        return period
    offset = period - period.min()
    whole_blocks = max((offset.max() + 1) // windows_a_block, 1)
    block = np.minimum(offset // windows_a_block, whole_blocks - 1)
    return np.unique(block, return_inverse=True)[1]


def _cluster_variance(influence: np.ndarray, cluster: np.ndarray) -> tuple[float, int]:
    """Returns the variance and the number of clusters.

    It has the Bell-McCaffrey correction, which is G / (G - 1) for G clusters of equal size.
    """
    totals = np.bincount(cluster, influence)
    shares = np.bincount(cluster) / len(cluster)
    return float((totals**2 / (1 - shares)).sum()), len(totals)


class Bootstrap(NamedTuple):
    """The settings of a stationary bootstrap."""

    block_days: int
    # With 0, the errors are those of endless resamples, in closed form.
    resamples: int
    seed: int

    def in_closed_form(self) -> Bootstrap:
        """Returns the settings for many tries. Each may have its own days, and draws for each would take minutes."""
        return self._replace(resamples=0)


class Days:
    """A stationary bootstrap of blocks of the calendar. Tests of as many days share their draws."""

    def __init__(
        self,
        days: int,
        bootstrap: Bootstrap,
        labels: np.ndarray | None = None,
        overlap: int = 1,
        may_drift: bool = True,
        at_least: int = MIN_DAYS,
        calendar: Calendar | None = None,
        is_one_bet: bool = False,
    ) -> None:
        """There are `days` rows, and a test needs `at_least` so many. By default they are consecutive days.

        overlap: the slots of the calendar that each row's outcome spans. The bootstrap's blocks count slots too.
        is_one_bet: whether all the rows stake the same bet, whose luck may last for years.
        """
        block = max(bootstrap.block_days, OVERLAPS_A_BLOCK * overlap)
        self._calendar = calendar or Calendar(np.arange(days))
        self._bootstrap = bootstrap._replace(block_days=block)
        self._is_one_bet = is_one_bet
        whole_blocks = self._calendar.length / block * self._calendar.evenness(overlap, block)
        self._degrees = max(whole_blocks - 1, _FEWEST_DEGREES)
        self.amount = counted(days, "test date")
        self.shortage = _shortage(days, max(at_least, MIN_BOOTSTRAP_BLOCKS * block), overlap, labels)
        self.units = np.arange(days)
        self.blocks = self.units // block
        self.may_drift = may_drift

    @classmethod
    def spaced(
        cls,
        rows: pd.DataFrame,
        horizon: int,
        bootstrap: Bootstrap,
        may_drift: bool,
        at_least: int = MIN_DAYS,
        is_one_bet: bool = False,
    ) -> Days:
        """Returns the dependence of rows that may lie several trading days apart, or come in bursts."""
        apart = days_apart(rows)
        days = rows["sample"].to_numpy()
        calendar = Calendar((days - days[:1]) // apart, apart)
        in_slots = bootstrap._replace(block_days=math.ceil(bootstrap.block_days / apart))
        labels = rows["label"].to_numpy() if "label" in rows else None
        return cls(len(rows), in_slots, labels, math.ceil(horizon / apart), may_drift, at_least, calendar, is_one_bet)

    def resampled_sums(self, series: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
        """Returns (series, resamples): the sum of each series over the days that each resample draws."""
        values = self._calendar.by_slot(np.asarray(series))
        draws = _draws(self._calendar.length, self._bootstrap)
        # The parts are the same with any number of cores, and so are the sums, to the last bit.
        parts = np.array_split(draws.T, _PARTS, axis=1)
        return np.hstack(side_by_side(partial(np.matmul, values), parts, values.size))

    def _block_errors(self, influences: np.ndarray) -> np.ndarray:
        """Returns how much the sum of each series varies between the resamples."""
        if not self._bootstrap.resamples:
            return errors_of_sums(self._calendar.by_slot(influences), self._bootstrap.block_days)
        return self.resampled_sums(influences).std(axis=1, ddof=1)

    def standard_errors(self, influences: Sequence[np.ndarray]) -> list[StandardError]:
        # In closed form, a few at a time stay in the processor's cache, and take no fresh memory.
        at_once = max(len(influences), 1) if self._bootstrap.resamples else _SERIES_AT_ONCE
        parts = (influences[first : first + at_once] for first in range(0, len(influences), at_once))
        return [error for part in parts for error in self._standard_errors(part)]

    def _standard_errors(self, influences: Sequence[np.ndarray]) -> list[StandardError]:
        stacked = np.asarray(influences)
        errors = self._block_errors(stacked)
        # Blocks drawn from a centred sample understate the variance by about two blocks' share of it.
        errors *= np.sqrt((self._degrees + 1) / (self._degrees - 1))
        errors[errors == 0] = 1 / len(self.units)
        trading_days = self._calendar.length * self._calendar.days_a_slot
        widened, degrees = with_slow_swings(errors, self._degrees, stacked, trading_days, self._is_one_bet)
        without_swings = np.where(degrees < self._degrees, errors, np.nan)
        return list(map(StandardError, widened.tolist(), degrees.tolist(), without_swings.tolist(), strict=True))


def _shortage(days: int, needed: int, overlap: int, labels: np.ndarray | None) -> str:
    if not days:
        return "it could be scored on no test day"
    if days < needed and overlap > 1:
        return (
            f"labels overlap, so these {days} test days hold {days // overlap} independent periods, "
            f"and a test needs {math.ceil(needed / overlap)}"
        )
    if days < needed:
        return f"a test needs {needed} test days, and there are {days}"
    fewest = days if labels is None else np.bincount(labels, minlength=2).min()
    needed_a_class = max(MIN_DAYS_A_CLASS, 2 * overlap)
    if fewest < needed_a_class:
        return f"a test needs {needed_a_class} test days in each class, and one has {fewest}"
    return ""


def days_apart(rows: pd.DataFrame) -> int:
    """Returns the usual trading days between rows, which their column `sample` counts.

    Where the rows are uneven, the closer ones decide, since theirs overlap most.
    """
    if len(rows) < 2:
        return 1
    return int(np.quantile(np.diff(rows["sample"].to_numpy()), 0.4, method="lower"))


@lru_cache(maxsize=8)
def _draws(days: int, bootstrap: Bootstrap) -> np.ndarray:
    """Returns (resamples, days): how often each resample draws each day."""
    # Politis and Romano's method. The draws are those of `arch`, which takes over a second to import.
    rng = np.random.default_rng(bootstrap.seed)
    positions = np.arange(days)
    counts = np.empty((bootstrap.resamples, days))
    for resample in counts:
        first_days = rng.integers(days, size=days)
        starts_a_block = rng.random(days) <= 1 / bootstrap.block_days
        starts_a_block[0] = True
        starts = np.flatnonzero(starts_a_block)
        lengths = np.diff(starts, append=days)
        drawn = positions + np.repeat(first_days[starts] - starts, lengths)
        # A block that runs past the last day goes on with the first.
        two_laps = np.bincount(drawn, minlength=2 * days)
        np.add(two_laps[:days], two_laps[days:], out=resample)
    return counts
