"""Finds days that someone filled in while the market was shut.

Real days can look filled too, and to drop those would select on the move that follows. So looks are only counted,
against what chance gives on the same series, and what goes is a whole weekday, a whole date or a whole series.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from learnable.core.errors import UserError, listing
from learnable.data.arrays import (
    FRIDAY,
    MONDAY,
    SATURDAY,
    SUNDAY,
    codes_of,
    count_codes,
    day_numbers,
    look_up,
    pick_rows,
    run_starts,
    weekdays,
)
from learnable.data.frames import SET_ASIDE, Loaded, count_by_ticker, series_rows
from learnable.data.lines import ROUNDING, Bars, is_on_a_line, ticks_off_lines, ticks_to_nearest_line
from learnable.data.ticks import tick_sizes

SIGNIFICANCE = 1e-4
# How far from chance towards always a weekend must show a look. A spline shows only as a curve, and not every time.
EXACT_EXCESS = 0.5
CURVED_EXCESS = 0.1
# A series that looks filled more often than this says nothing about any one date.
MAX_WITNESS_SHARE = 0.2
MIN_WITNESSES = 5
PANEL_SHARE = 0.8
# A move of this many ticks is too large for rounding to hide it.
CLEAR_MOVE = 3
# How often Friday must look filled, and how much more often than Sunday, to be the weekend in its place.
FRIDAY_SHARE = 0.9
FRIDAY_LEAD = 0.1
# In ticks: chance puts as many prices this far beside a line as on it.
_BESIDE = 2
# A move is near the largest from this share of this quantile on.
_NEAR = 0.8
_LARGEST_MOVES = 0.99
_BATCH_ROWS = 30_000


class _Looks(NamedTuple):
    """The ways in which a close can look filled in, with a flag for each day."""

    repeats_last: np.ndarray
    on_line: np.ndarray
    copies_next: np.ndarray
    # It lies between the last close and the next.
    on_the_way: np.ndarray


def drop_filled_days(prices: pd.DataFrame) -> Loaded:
    """Returns the prices less filled weekends, filled holidays and interpolated series. They are `check_prices`'s."""
    days = day_numbers(prices["date"].to_numpy())
    codes = codes_of(prices["ticker"])
    fields = _price_fields(prices)
    series = series_rows(prices)

    def bars_of(batch: slice) -> Bars:
        values = np.array([field[batch] for field in fields], float)
        return Bars(days[batch], values, tick_sizes(fields[0][batch], codes[batch]), codes[batch])

    weekend = np.zeros(len(prices), bool)
    looks_filled = np.zeros(len(prices), bool)
    interpolated = np.zeros(len(prices), bool)
    for batch in _batches(series):
        bars = bars_of(batch)
        weekend[batch] = _filled_weekends(bars)
        is_open = ~weekend[batch]
        bars = bars.take(is_open)
        distance = ticks_to_nearest_line(bars)
        # The other two looks are true of real days too often, such as the eve of a copied holiday.
        looks_filled[batch][is_open] = _repeats_last(bars) | (distance < ROUNDING)
        interpolated[batch] = np.isin(codes[batch], _interpolated_series(bars, distance), kind="sort")

    holiday = _filled_dates(days, looks_filled, ~weekend, series)
    kept = ~(weekend | holiday)
    for batch in _batches(series):
        # Without the holidays, the days beside them have other neighbours.
        if holiday[batch].any():
            bars = bars_of(batch).take(kept[batch])
            interpolated[batch] = np.isin(codes[batch], _interpolated_series(bars, ticks_to_nearest_line(bars)))

    if len(prices) and interpolated.all():
        raise UserError(
            f"some days of {listing(prices['ticker'].unique())} were filled in by interpolation: far more lie on the "
            "line between their neighbours than chance gives. Such a day gives away the next price.",
            "Export the prices again with trading days only, and nothing filled in.",
            setting="prices",
        )
    notes = count_by_ticker(prices[weekend], "weekend filled in", "rows left out")
    notes += count_by_ticker(prices[holiday], "date filled in across the tickers", "rows left out")
    notes += count_by_ticker(prices[interpolated], "days filled in by interpolation", SET_ASIDE)
    if notes:
        prices = pick_rows(prices, kept & ~interpolated)
    return Loaded(prices, notes)


def _price_fields(prices: pd.DataFrame) -> list[np.ndarray]:
    """Returns the close as it was traded, where that is known, and then any open, high and low."""
    close = prices["close"].fillna(prices["adj_close"]) if "close" in prices else prices["adj_close"]
    others = [prices[field].to_numpy() for field in ("open", "high", "low") if field in prices]
    return [close.to_numpy(), *others]


def _batches(series: list[slice]) -> Iterator[slice]:
    """Yields the rows of several whole series at a time: enough to spare calls, and few enough for the cache."""
    start = 0
    for rows in series:
        if rows.stop - start >= _BATCH_ROWS or rows is series[-1]:
            yield slice(start, rows.stop)
            start = rows.stop


def _repeats_last(bars: Bars) -> np.ndarray:
    """Returns whether each close equals that of the day before."""
    closes = bars.prices[0]
    repeats = np.zeros(len(closes), bool)
    repeats[1:] = (closes[1:] == closes[:-1]) & (bars.codes[1:] == bars.codes[:-1])
    return repeats


def _looks(series: Bars) -> _Looks:
    """Returns how each close of one series looks."""
    repeats_last = _repeats_last(series)
    moves = np.diff(series.prices[0])
    on_the_way = np.zeros(len(series.days), bool)
    on_the_way[1:-1] = moves[:-1] * moves[1:] > 0
    return _Looks(
        repeats_last=repeats_last,
        on_line=ticks_to_nearest_line(series) < ROUNDING,
        copies_next=np.append(repeats_last[1:], False),
        on_the_way=on_the_way,
    )


def _filled_weekends(bars: Bars) -> np.ndarray:
    """Returns the rows on the weekdays that are filled in throughout their series."""
    weekday = weekdays(bars.days)
    filled = np.zeros(len(weekday), bool)
    is_weekend = weekday >= SATURDAY
    for start, stop in pairwise([*run_starts(bars.codes), len(weekday)]):
        rows = slice(start, stop)
        if is_weekend[rows].any():
            shut = _shut_weekdays(_looks(bars.take(rows)), weekday[rows])
            filled[rows] = np.isin(weekday[rows], shut)
    return filled


def _shut_weekdays(looks: _Looks, weekday: np.ndarray) -> list[int]:
    """Returns the weekdays on which one series looks filled far more often than it does in midweek."""
    midweek = (weekday > MONDAY) & (weekday < FRIDAY)

    def is_common(look: np.ndarray, days: list[int], excess: float) -> bool:
        chance = (look[midweek].sum() + 1) / (midweek.sum() + 2)
        rows = np.isin(weekday, days)
        count = rows.sum()
        hits = look[rows].sum()
        needed = chance + (1 - chance) * excess
        return bool(hits > count * needed and bdtrc(hits - 1, count, chance) < SIGNIFICANCE)

    def is_filled_exactly(day: int) -> bool:
        exact_looks = (looks.repeats_last, looks.on_line, looks.copies_next)
        return any(is_common(look, [day], EXACT_EXCESS) for look in exact_looks)

    if (weekday == SUNDAY).any():
        weekend = _weekend_days(looks, weekday)
        if is_common(looks.on_the_way, weekend, CURVED_EXCESS) or all(map(is_filled_exactly, weekend)):
            return weekend
    return [day for day in (SATURDAY, SUNDAY) if is_filled_exactly(day)]


def _weekend_days(looks: _Looks, weekday: np.ndarray) -> list[int]:
    """Returns the likelier weekend. Some markets rest on Friday, but filling smooths the real days beside it too."""
    looks_filled = looks.repeats_last | looks.on_line | looks.on_the_way
    friday = _share(looks_filled[weekday == FRIDAY])
    sunday = _share(looks_filled[weekday == SUNDAY])
    if friday > max(sunday + FRIDAY_LEAD, FRIDAY_SHARE):
        return [FRIDAY, SATURDAY]
    return [SATURDAY, SUNDAY]


def _share(flags: np.ndarray) -> float:
    return float(flags.sum() / max(len(flags), 1))


def _filled_dates(days: np.ndarray, looks_filled: np.ndarray, kept: np.ndarray, series: list[slice]) -> np.ndarray:
    """Returns the rows on the dates when nearly all series look filled, in each series that shares those holidays."""
    filled = np.zeros(len(days), bool)
    if len(series) < MIN_WITNESSES:
        return filled
    is_witness = np.zeros(len(days), bool)
    for rows in series:
        if np.count_nonzero(looks_filled[rows]) < MAX_WITNESS_SHARE * np.count_nonzero(kept[rows]):
            is_witness[rows] = kept[rows]

    dates = days - days.min()
    date_count = dates.max() + 1
    witnesses = count_codes(dates[is_witness], date_count)
    hits = count_codes(dates[is_witness & looks_filled], date_count)
    is_holiday = (hits >= MIN_WITNESSES) & (hits >= PANEL_SHARE * witnesses)
    if not is_holiday.any():
        return filled

    on_holiday = look_up(is_holiday, dates) & kept
    for rows in series:
        holidays = on_holiday[rows]
        if np.count_nonzero(looks_filled[rows] & holidays) >= PANEL_SHARE * np.count_nonzero(holidays):
            filled[rows] = holidays
    return filled


def _interpolated_series(bars: Bars, distance: np.ndarray) -> np.ndarray:
    """Returns the codes of the series that have interpolated days. `distance` is `ticks_to_nearest_line`'s.

    Chance is the count of two like coincidences: a price just beside the line, and a move exactly undone.
    """
    is_near = distance[1:-1] < _BESIDE + ROUNDING
    two_day_moves = abs(bars.prices[:, 2:] - bars.prices[:, :-2])
    moves_on = (two_day_moves > 2 * CLEAR_MOVE * bars.ticks[1:-1]).any(axis=0)
    rows = np.flatnonzero(is_near & moves_on & _moved_clearly(bars)) + 1
    off_lines = np.array(list(ticks_off_lines(bars, rows)))

    def count_on_a_line(ticks: np.ndarray) -> np.ndarray:
        return np.bincount(bars.codes[rows], is_on_a_line(ticks)).astype(int)

    found = []
    # The close alone, and the whole bar.
    for fields in {1, len(bars.prices)}:
        ticks = off_lines[:, :fields]
        hits = count_on_a_line(ticks)
        beside = (count_on_a_line(ticks - _BESIDE) + count_on_a_line(ticks + _BESIDE)) // 2
        suspects = np.flatnonzero(hits)
        for code in suspects[_is_beyond_chance(hits[suspects], beside[suspects])]:
            series = bars.take(bars.codes == code)
            own_rows = rows[is_on_a_line(ticks) & (bars.codes[rows] == code)]
            # Two days running at a daily price limit lie on a line too.
            below_any_limit = np.count_nonzero(_move_sizes(bars.prices[0], own_rows) < _near_the_largest(series))
            if _is_beyond_chance(np.array(below_any_limit), np.maximum(_count_undone(series, fields), beside[code])):
                found.append(code)
    return np.array(found, int)


def _move_sizes(closes: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Returns the size of the log return into each of these rows."""
    return np.abs(np.log(closes[rows] / closes[rows - 1]))


def _near_the_largest(series: Bars) -> float:
    """Returns the size from which a move is among the series' largest. Filling in splits a move, so makes few such."""
    sizes = _move_sizes(series.prices[0], np.arange(1, len(series.days)))
    return _NEAR * float(np.nanquantile(sizes, _LARGEST_MOVES))


def _count_undone(series: Bars, fields: int) -> int:
    """Returns on how many days the first `fields` prices made a clear move that the next day exactly undid."""
    off_lines = np.array(list(ticks_off_lines(series, mirrored=True)))
    return int((is_on_a_line(off_lines[:, :fields]) & _moved_clearly(series)).sum())


def _moved_clearly(bars: Bars) -> np.ndarray:
    """Returns, for all days but the first and last, whether some price is clearly not that of the day before."""
    moves = abs(bars.prices[:, 1:-1] - bars.prices[:, :-2])
    return (moves > CLEAR_MOVE * bars.ticks[1:-1]).any(axis=0)


def _is_beyond_chance(hits: np.ndarray, chance: np.ndarray) -> np.ndarray:
    return (hits > 2 * chance) & (bdtrc(hits - 1, hits + chance, 0.5) < SIGNIFICANCE)
