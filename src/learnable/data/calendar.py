"""The days of a study of many tickers, which are those of the tickers that it studies."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from learnable.data.arrays import (
    are_whole_days,
    codes_of,
    count_codes,
    day_numbers,
    distinct_tickers,
    look_up,
    pick_rows,
    run_starts,
)
from learnable.data.frames import Loaded, count_by_ticker

# An unlabelled ticker with more of its days off the calendar than this belongs to another market.
STRAY_SHARE = 0.01
# Fewer tickers than this cannot outvote one another on which days are trading days.
MIN_VOTERS = 3
_WEEK = np.timedelta64(7, "D")


def numbered(dates: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Returns each time stamp's position among the distinct ones, and those in order. Any with a zone are in UTC."""
    if dates.empty:
        return np.zeros(0, np.int32), dates.to_numpy()
    stamps = dates.to_numpy(f"datetime64[{dates.dt.unit}]")
    if not are_whole_days(stamps):
        positions, distinct = pd.factorize(stamps, sort=True)
        return positions.astype(np.int32), distinct

    # Days are so few that a table of them all beats hashing.
    days = day_numbers(stamps)
    first_day = days.min()
    days -= first_day
    occurs = count_codes(days, days.max() + 1) > 0
    position_of_day = occurs.cumsum(dtype=np.int32) - 1
    distinct = (first_day + np.flatnonzero(occurs)).astype("datetime64[D]")
    return look_up(position_of_day, days), distinct.astype(stamps.dtype)


def trading_days(prices: pd.DataFrame) -> np.ndarray:
    """Returns the dates on which most of the tickers then listed have a row."""
    positions, dates = numbered(prices["date"])
    if not len(dates):
        return dates
    codes = codes_of(prices["ticker"].astype("category"))
    return dates[_are_trading_days(dates, positions, codes)]


def on_calendar(prices: pd.DataFrame, studied: Iterable[str], days: int) -> Loaded:
    """Returns the rows on the last `days` trading days, or on all of them for 0.

    The studied tickers decide which days those are, unless too few of them have prices.
    """
    if prices.empty:
        return Loaded(prices, [])
    tickers = prices["ticker"].astype("category")
    codes = codes_of(tickers)
    is_studied = tickers.cat.categories.isin(list(studied))
    positions, dates = numbered(prices["date"])

    voters = _voting_rows(tickers, is_studied)
    calendar = np.flatnonzero(_are_trading_days(dates, positions[voters], codes[voters]))
    if days:
        calendar = calendar[-days:]
    if not len(calendar):
        return Loaded(prices.iloc[:0], [])
    if len(calendar) == len(dates):
        return Loaded(prices, [])

    is_in_calendar = np.zeros(len(dates), bool)
    is_in_calendar[calendar] = True
    kept = look_up(is_in_calendar, positions)
    in_span = (positions >= calendar[0]) & (positions <= calendar[-1])
    del positions
    off_rows = np.flatnonzero(in_span & ~kept)

    is_stray = np.zeros(len(is_studied), bool)
    if not is_studied[codes[off_rows]].all():
        rows_off = count_codes(codes[off_rows], len(is_studied))
        rows_in_span = count_codes(codes[in_span], len(is_studied))
        is_stray = ~is_studied & (rows_off / rows_in_span.clip(1) > STRAY_SHARE)
        kept &= ~look_up(is_stray, codes)

    off = prices.iloc[off_rows]
    of_stray = is_stray[codes[off_rows]]
    notes = count_by_ticker(off[~of_stray], "day on which most studied tickers do not trade", "rows left out")
    notes += count_by_ticker(off[of_stray], "unlabelled ticker on another calendar", "ticker left out")
    return Loaded(pick_rows(prices, kept), notes)


def _voting_rows(tickers: pd.Series, is_studied: np.ndarray) -> np.ndarray | slice:
    """Returns the rows that decide the calendar. `is_studied` has a flag for each category."""
    every_row = slice(None)
    if is_studied.all():
        return every_row
    studied_with_prices = distinct_tickers(tickers).intersection(tickers.cat.categories[is_studied])
    if len(studied_with_prices) < MIN_VOTERS:
        return every_row
    return look_up(is_studied, codes_of(tickers))


def _are_trading_days(dates: np.ndarray, positions: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Returns whether most listed tickers have a row on each date. A row has a date's position and a ticker's code."""
    # A ticker's rows mostly lie together, which leaves few runs to group.
    starts = run_starts(codes)
    first_positions = pd.Series(np.minimum.reduceat(positions, starts)).groupby(codes[starts]).min()
    last_positions = pd.Series(np.maximum.reduceat(positions, starts)).groupby(codes[starts]).max()
    listings = np.sort(dates[first_positions])
    delistings = np.sort(dates[last_positions])
    # A ticker whose last row is on the file's last Friday is still listed on the Sunday.
    listings[listings <= listings[0] + _WEEK] = listings[0]
    delistings[delistings >= delistings[-1] - _WEEK] = delistings[-1]

    listed = np.searchsorted(listings, dates, "right") - np.searchsorted(delistings, dates)
    traded = count_codes(positions, len(dates))
    most_trade = 2 * traded > listed
    if len(listings) < MIN_VOTERS:
        return most_trade
    return most_trade & (traded > 1)
