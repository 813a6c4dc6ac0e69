"""The days of a study of many tickers, which are those of the tickers that it studies."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from learnable.data.frames import Loaded, count_by_ticker

# An unlabelled ticker with more of its days off the calendar than this belongs to another market.
STRAY_SHARE = 0.01
MIN_VOTERS = 3
_WEEK = np.timedelta64(7, "D")


def numbered(dates: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Each date's position among the distinct ones, and those in order. A table of the days beats hashing them."""
    values = dates.to_numpy()
    if not len(values):
        return np.zeros(0, np.int32), values
    day = np.timedelta64(1, "D").astype(f"timedelta64[{dates.dt.unit}]")
    first = values.view(np.int64).min()
    days = (values.view(np.int64) - first) // day.view(np.int64)
    held = np.bincount(days) > 0
    return (held.cumsum(dtype=np.int32) - 1).take(days), first.view(values.dtype) + np.flatnonzero(held) * day


def trading_days(prices: pd.DataFrame) -> np.ndarray:
    """The dates on which most of the tickers then listed have a row."""
    days, dates = numbered(prices["date"])
    if not len(dates):
        return dates
    traded, lives = np.bincount(days), pd.Series(days).groupby(prices["ticker"].array, observed=True)
    first, last = np.sort(dates[lives.min()]), np.sort(dates[lives.max()])
    # A ticker whose last row is on the file's last Friday is still listed on the Sunday.
    first[first <= dates[0] + _WEEK], last[last >= dates[-1] - _WEEK] = dates[0], dates[-1]
    listed = np.searchsorted(first, dates, "right") - np.searchsorted(last, dates)
    return dates[(2 * traded > listed) & ((traded > 1) | (len(first) < MIN_VOTERS))]


def on_calendar(prices: pd.DataFrame, studied: Iterable[str], days: int) -> Loaded:
    """The rows on the last `days` trading days of the studied tickers, or of all if too few of those are here."""
    is_studied = prices["ticker"].isin(list(studied))
    voters = prices[["date", "ticker"]]
    if not is_studied.all() and prices["ticker"][is_studied].nunique() >= MIN_VOTERS:
        voters = voters[is_studied]
    calendar = trading_days(voters)[-days:]
    if not len(calendar):
        return Loaded(prices.iloc[:0], [])
    inside = prices["date"].between(calendar[0], calendar[-1])
    if not inside.all():
        prices, is_studied = prices[inside], is_studied[inside]
    off, stray = ~prices["date"].isin(calendar), ~is_studied
    if stray.any():
        stray &= off.groupby(prices["ticker"], observed=True).transform("mean") > STRAY_SHARE
    if not off.any() and not stray.any():
        return Loaded(prices, [])
    notes = count_by_ticker(prices[off & ~stray], "day on which most studied tickers do not trade", "rows left out")
    notes += count_by_ticker(prices[off & stray], "unlabelled ticker on another calendar", "ticker left out")
    return Loaded(prices[~off & ~stray], notes)
