"""Finds days that someone filled in while the market was shut.

Real days can look filled too, and to drop those would select on the move that follows. So looks are only counted,
against what chance gives on the same series, and what goes is a whole weekday, a whole date or a whole series.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from learnable.core.errors import UserError, listing
from learnable.data.frames import SET_ASIDE, Loaded, count_by_ticker, series_rows
from learnable.data.ticks import tick_sizes

SIGNIFICANCE = 1e-4
# For each of `_looks`, how far from chance towards always. A spline shows only in the last, and not every time.
WEEKEND_EXCESS = np.array([0.5, 0.5, 0.5, 0.1])
# A series that looks filled more often than this says nothing about any one date.
MAX_WITNESS_SHARE = 0.2
MIN_WITNESSES = 5
PANEL_SHARE = 0.8
# A move of this many ticks is too large for rounding to hide it.
CLEAR_MOVE = 3
FRIDAY, SATURDAY, SUNDAY = 4, 5, 6
# How often Friday must look filled, and how much more often than Sunday, to be the weekend in its place.
FRIDAY_SHARE, FRIDAY_LEAD = 0.9, 0.1


# In ticks.
_ROUNDING, _BESIDE = 0.9, 2
_ROWS_AT_ONCE = 8000


class _Series(NamedTuple):
    """One, or several end to end."""

    days: np.ndarray  # since 1970
    bars: np.ndarray  # (fields, days), with the close first
    ticks: np.ndarray
    owners: np.ndarray

    def take(self, rows: np.ndarray) -> "_Series":
        if rows.dtype == bool and rows.all():
            return self
        return _Series(self.days[rows], self.bars[:, rows], self.ticks[rows], self.owners[rows])

    def closes(self) -> "_Series":
        return self._replace(bars=self.bars[:1])


def drop_filled_days(prices: pd.DataFrame) -> Loaded:
    """`prices` has been through `check_prices`."""
    days = prices["date"].to_numpy().astype("datetime64[D]").astype(np.int32)
    close = prices["close"].fillna(prices["adj_close"]) if "close" in prices else prices["adj_close"]
    fields = [close.to_numpy(), *(prices[field].to_numpy() for field in ("open", "high", "low") if field in prices)]
    spans = series_rows(prices)
    ticks = np.zeros(len(prices))
    owners = prices["ticker"].cat.codes.to_numpy()
    starts = {rows.start // _ROWS_AT_ONCE: rows.start for rows in reversed(spans)}
    batches = [slice(*ends) for ends in pairwise([*sorted(starts.values()), len(prices)])]

    def series(rows: slice) -> _Series:
        return _Series(days[rows], np.array([field[rows] for field in fields], float), ticks[rows], owners[rows])

    weekend, looks_filled, near, interpolated = np.zeros((4, len(prices)), bool)
    is_weekend = (days + 3) % 7 >= SATURDAY
    for rows in spans:
        ticks[rows] = tick_sizes(fields[0][rows])
        if is_weekend[rows].any():
            weekend[rows] = _filled_weekends(series(rows).closes())
    for rows in batches:
        closes = series(rows).closes().take(~weekend[rows])
        distance = _distance(closes)
        # The other two looks are true of real days too often, such as the eve of a copied holiday.
        looks_filled[rows][~weekend[rows]] = _looks(closes, distance)[:2].any(axis=0)
        near[rows][~weekend[rows]] = distance < _BESIDE + _ROUNDING
    holiday = _filled_dates(days, looks_filled, ~weekend, spans)
    kept = ~(weekend | holiday)
    for rows in batches:
        left = series(rows).take(kept[rows])
        days_near = _distance(left.closes()) < _BESIDE + _ROUNDING if holiday[rows].any() else near[rows][kept[rows]]
        interpolated[rows] = np.isin(owners[rows], _interpolated(left, np.flatnonzero(days_near)))
    if len(prices) and interpolated.all():
        raise UserError(
            f"some days of {listing(prices['ticker'].unique())} were filled in by interpolation: far more lie on the "
            "line between their neighbours than chance gives. Such a day gives away the next price.",
            "Export the prices again with trading days only, and nothing filled in.",
            setting="prices",
        )
    notes = []
    for check, dropped, action in (
        ("weekend filled in", weekend, "rows left out"),
        ("date filled in across the tickers", holiday, "rows left out"),
        ("days filled in by interpolation", interpolated, SET_ASIDE),
    ):
        notes += count_by_ticker(prices[dropped], check, action)
    return Loaded(prices[kept & ~interpolated].reset_index(drop=True) if notes else prices, notes)


def _off_line(series: _Series, sign: int = 1) -> np.ndarray:
    """(lines, fields, inner days): how many ticks each price lies off the lines between its neighbours.

    Lines are drawn by row or by date, in prices or in their logs. A `sign` of -1 turns the next move around.
    """
    days, bars = series.days, series.bars
    by_date = (days[1:-1] - days[:-2]) / np.maximum(days[2:] - days[:-2], 1)
    in_ticks = np.where(series.owners[2:] == series.owners[:-2], 1 / np.maximum(series.ticks[1:-1], 1e-100), np.nan)
    lines = np.empty((2, 2, len(bars), len(by_date)))
    for pair, values, scale in zip(lines, (bars, np.log(bars)), (in_ticks, bars[:, 1:-1] * in_ticks), strict=True):
        moves = np.diff(values)
        both = moves[:, :-1] + sign * moves[:, 1:]
        for line, weight in zip(pair, (0.5, by_date), strict=True):
            np.multiply(moves[:, :-1] - weight * both, scale, out=line)
    return lines.reshape(4, *lines.shape[2:])


def _within_rounding(off_line: np.ndarray) -> np.ndarray:
    """The close is on one of the lines, and so is each other price that the day has."""
    distance = np.abs(off_line)
    return ((distance[:, 0] < _ROUNDING) & ~(distance[:, 1:] >= _ROUNDING).any(axis=1)).any(axis=0)


def _distance(closes: _Series) -> np.ndarray:
    """For each day, the ticks from its close to the nearest line."""
    distance = np.full(len(closes.days), np.nan)
    distance[1:-1] = np.abs(_off_line(closes)).min(axis=(0, 1))
    return distance


def _looks(closes: _Series, distance: np.ndarray) -> np.ndarray:
    """(4, days): whether each close repeats the last, is on the line to the next, copies it, or is on the way to it."""
    looks, moves = np.zeros((4, len(closes.days)), bool), np.diff(closes.bars[0])
    moves[np.diff(closes.owners) != 0] = np.nan
    looks[0, 1:] = looks[2, :-1] = moves == 0
    looks[1] = distance < _ROUNDING
    looks[3, 1:-1] = moves[:-1] * moves[1:] > 0
    return looks


def _filled_weekends(closes: _Series) -> np.ndarray:
    weekday = (closes.days + 3) % 7
    looks = _looks(closes, _distance(closes))
    midweek = looks[:, (weekday > 0) & (weekday < FRIDAY)]
    chance = (midweek.sum(axis=1) + 1) / (midweek.shape[1] + 2)
    needed = chance + (1 - chance) * WEEKEND_EXCESS

    def is_filled(days: list[int], kinds: slice) -> bool:
        rows = np.isin(weekday, days)
        hits, count = looks[:, rows].sum(axis=1), rows.sum()
        beyond = (hits > count * needed) & (bdtrc(hits - 1, count, chance) < SIGNIFICANCE)
        return bool(beyond[kinds].any())

    exact, curved = slice(3), slice(3, None)
    shut = [day for day in (SATURDAY, SUNDAY) if is_filled([day], exact)]
    if (weekday == SUNDAY).any():
        # Some markets rest on Friday and Saturday. But filling smooths the real days beside it too.
        friday, sunday = (_share(looks[[0, 1, 3]][:, weekday == day].max(axis=0)) for day in (FRIDAY, SUNDAY))
        weekend = [FRIDAY, SATURDAY] if friday > max(sunday + FRIDAY_LEAD, FRIDAY_SHARE) else [SATURDAY, SUNDAY]
        if is_filled(weekend, curved) or all(is_filled([day], exact) for day in weekend):
            shut = weekend
    return np.isin(weekday, shut)


def _share(flags: np.ndarray) -> float:
    return float(flags.sum() / max(len(flags), 1))


def _filled_dates(days: np.ndarray, looks_filled: np.ndarray, kept: np.ndarray, spans: list[slice]) -> np.ndarray:
    """Rows on the dates when nearly all series look filled, in each series that shares those holidays."""
    filled, witness = np.zeros((2, len(days)), bool)
    if len(spans) < MIN_WITNESSES:
        return filled
    for rows in spans:
        witness[rows] = kept[rows] & (looks_filled[rows].sum() < MAX_WITNESS_SHARE * kept[rows].sum())
    date = days - days.min()
    present, hits = (np.bincount(date[rows], minlength=date.max() + 1) for rows in (witness, witness & looks_filled))
    shut = ((hits >= MIN_WITNESSES) & (hits >= PANEL_SHARE * present))[date] & kept
    for rows in spans if shut.any() else []:
        filled[rows] = shut[rows] & (looks_filled[rows][shut[rows]].sum() >= PANEL_SHARE * shut[rows].sum())
    return filled


def _interpolated(series: _Series, near: np.ndarray) -> np.ndarray:
    """The series that have interpolated days, given the days whose closes are on or beside a line.

    Chance is the count of two like coincidences: a move exactly undone, and a price just beside the line.
    """
    # Each such day with its neighbours, as a series of its own.
    threes = series.take((near[:, None] + np.arange(-1, 2)).ravel())
    owners, threes = threes.owners[::3], threes._replace(owners=np.arange(len(near)).repeat(3))
    moving = (np.abs(threes.bars[:, 2::3] - threes.bars[:, ::3]) > 2 * CLEAR_MOVE * threes.ticks[1::3]).any(axis=0)
    clear = moving & _stepping(threes)[::3]
    off_line, found = _off_line(threes)[..., ::3][..., clear], []
    for fields in {1, len(series.bars)}:
        hits, below, above = (
            np.bincount(owners[clear], _within_rounding(off_line[:, :fields] + shift)).astype(int)
            for shift in (0, -_BESIDE, _BESIDE)
        )
        beside = (below + above) // 2
        for owner in np.flatnonzero(_is_beyond(hits, beside)):
            own = series.take(series.owners == owner)
            mirrored = (_within_rounding(_off_line(own, -1)[:, :fields]) & _stepping(own)).sum()
            found += [owner] * bool(_is_beyond(hits[owner], max(mirrored, beside[owner])))
    return np.array(found, int)


def _stepping(series: _Series) -> np.ndarray:
    return (np.abs(np.diff(series.bars)[:, :-1]) > CLEAR_MOVE * series.ticks[1:-1]).any(axis=0)


def _is_beyond(hits: np.ndarray, chance: np.ndarray) -> np.ndarray:
    return (hits > 2 * chance) & (bdtrc(hits - 1, hits + chance, 0.5) < SIGNIFICANCE)
