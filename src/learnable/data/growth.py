"""Series that grow, such as a benchmark or a factor, and what they return between any two days."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.panel import Panel
from learnable.data.arrays import day_numbers

CALENDAR_YEAR = 365.25
# In days: a level is of no use for longer, and a period may end this far from its calendar's end.
_STALE_AFTER = 7
LONG_WEEKEND = 4
_LONGEST_HOLIDAY = 12
_SHORTEST_MONTH = 28
# A return of -100% has no logarithm.
_LEAST_GROWTH = 1e-9


def days_of(times: pd.Series | pd.DatetimeIndex) -> np.ndarray:
    """Returns each time's day, counted from 1970."""
    return day_numbers(np.ascontiguousarray(times.to_numpy()))


def times_of(days: np.ndarray) -> pd.DatetimeIndex:
    """Returns days that are counted from 1970 as dates."""
    return pd.DatetimeIndex(days.astype("datetime64[D]").astype("datetime64[ms]"), name="date")


def usual_spacing(days: np.ndarray) -> float:
    """Returns the median number of days from one to the next."""
    return float(np.median(np.diff(days))) if len(days) > 1 else 1.0


def periods_a_year(starts: np.ndarray, ends: np.ndarray) -> float:
    """Returns how many such periods a year holds. It is counted, since some markets trade seven days a week."""
    return float(CALENDAR_YEAR / np.mean(ends - starts))


def as_period_ends(days: np.ndarray, of_returns: bool) -> np.ndarray:
    """Returns the days, moved to their months' ends if they stand for months. Then all monthly tables line up.

    A month may be dated by its last trading day. Its return may also be dated by its first, as pandas and Yahoo do.
    """
    if usual_spacing(days) < _SHORTEST_MONTH:
        return days
    times = times_of(days)
    is_near_the_end = (times.days_in_month - times.day <= LONG_WEEKEND).all()
    if is_near_the_end:
        return days_of(times + pd.offsets.MonthEnd(0))
    if of_returns and (times.day <= LONG_WEEKEND).all():
        months = round(usual_spacing(days) / (CALENDAR_YEAR / 12))
        return days_of(times + pd.offsets.MonthEnd(months))
    return days


def period_starts(ends: np.ndarray) -> np.ndarray:
    """Returns the day on which each return's period starts, which is where the one before ends.

    The first period is of the usual length, and so is one that follows a hole in the record.
    """
    spacing = usual_spacing(ends)
    usual_starts = ends - round(spacing)
    if spacing >= _SHORTEST_MONTH and times_of(ends).is_month_end.all():
        usual_starts = days_of(times_of(ends) - pd.offsets.MonthEnd(round(spacing / (CALENDAR_YEAR / 12))))
    starts = np.append(usual_starts[:1], ends[:-1])
    return np.where(ends - starts > max(_LONGEST_HOLIDAY, 1.5 * spacing), usual_starts, starts)


class Growth(NamedTuple):
    # In order, counted from 1970.
    days: np.ndarray
    # (days, series): the logarithm of what 1 has become.
    logs: np.ndarray
    names: list[str]

    @classmethod
    def of_returns(cls, days: np.ndarray, returns: np.ndarray, names: list[str]) -> Growth:
        """`returns` is (days, series), each over the period that ends on its day."""
        ends = as_period_ends(days, of_returns=True)
        return cls._from(np.append(period_starts(ends)[0], ends), returns, names)

    @classmethod
    def of_levels(cls, days: np.ndarray, levels: np.ndarray, names: list[str]) -> Growth:
        """`levels` is (days, series), all positive."""
        return cls(as_period_ends(days, of_returns=False), np.log(levels), names)

    @classmethod
    def of_tickers(cls, panel: Panel, values: np.ndarray) -> Growth:
        """Returns each ticker's. `values` are a share's worth on each day of the panel."""
        return cls._from(days_of(panel.times), np.nan_to_num(values[1:] / values[:-1] - 1), list(panel.tickers))

    @classmethod
    def of_market(cls, panel: Panel, values: np.ndarray, counts: np.ndarray) -> Growth:
        """Returns that of holding equal parts of the tickers. `counts` says where a ticker is one of them."""
        returns = values[1:] / values[:-1] - 1
        is_held = counts[:-1] & ~np.isnan(returns)
        mean = np.where(is_held, returns, 0).sum(axis=1) / is_held.sum(axis=1).clip(1)
        return cls._from(days_of(panel.times), mean[:, None], ["market"])

    @classmethod
    def _from(cls, days: np.ndarray, returns: np.ndarray, names: list[str]) -> Growth:
        logs = np.zeros((len(days), returns.shape[1]))
        np.log(np.maximum(1 + returns, _LEAST_GROWTH)).cumsum(axis=0, out=logs[1:])
        return cls(days, logs, names)

    def span(self) -> str:
        """Returns its first and last day, in words."""
        first, last = times_of(self.days[[0, -1]])
        return f"{first:%Y-%m-%d} to {last:%Y-%m-%d}"

    def rows_on(self, days: np.ndarray) -> np.ndarray:
        """Returns the row that was the newest on each day, or the first."""
        return (self.days.searchsorted(days, "right") - 1).clip(0)

    def between(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Returns (periods, series): the simple returns, and NaN for a period that it does not cover."""
        first = self.rows_on(starts)
        last = self.rows_on(ends)
        returns = np.expm1(self.logs[last] - self.logs[first])
        # A week or a month may end on a weekend, after the last row.
        next_weekday = np.busday_offset(np.datetime64(int(self.days[-1]) + 1, "D"), 0, roll="forward").astype(int)
        is_inside = (starts >= self.days[0]) & (ends < next_weekday) & (starts < self.days[-1])
        is_fresh = (starts - self.days[first] <= _STALE_AFTER) & (ends - self.days[last] <= _STALE_AFTER)
        returns[~(is_inside & is_fresh)] = np.nan
        return returns

    def accrued(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Returns the return of the first series, if it grows evenly between its days, as interest does."""
        logs = self.logs[:, 0]
        returns = np.expm1(np.interp(ends, self.days, logs) - np.interp(starts, self.days, logs))
        is_inside = (starts >= self.days[0] - LONG_WEEKEND) & (ends <= self.days[-1] + LONG_WEEKEND)
        return np.where(is_inside, returns, np.nan)
