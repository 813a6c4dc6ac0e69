"""Finds days that someone filled in while the market was shut.

Real days can look filled too, and to drop those would select on the move that follows. So looks are only counted,
against what chance gives on the same series, and what goes is a whole weekday, a whole date or a whole series.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from learnable.data.frames import SET_ASIDE, Loaded, count_by_ticker, series_rows
from learnable.data.ticks import tick_sizes
from learnable.errors import UserError, listing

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


class _Series(NamedTuple):
    days: np.ndarray  # since 1970
    bars: np.ndarray  # (fields, days), with the close first
    ticks: np.ndarray

    def take(self, rows: np.ndarray) -> "_Series":
        return _Series(self.days[rows], self.bars[:, rows], self.ticks[rows])

    def closes(self) -> "_Series":
        return self._replace(bars=self.bars[:1])


def drop_filled_days(prices: pd.DataFrame) -> Loaded:
    """`prices` has been through `check_prices`."""
    days = prices["date"].to_numpy().astype("datetime64[D]").astype(np.int32)
    closes = prices["close"].fillna(prices["adj_close"]) if "close" in prices else prices["adj_close"]
    fields = [closes.to_numpy(), *(prices[field].to_numpy() for field in ("open", "high", "low") if field in prices)]
    spans, ticks = series_rows(prices), np.zeros(len(prices))

    def series(rows: slice) -> _Series:
        return _Series(days[rows], np.array([field[rows] for field in fields], float), ticks[rows])

    weekend, looks_filled, interpolated = np.zeros((3, len(prices)), bool)
    for rows in spans:
        ticks[rows] = tick_sizes(fields[0][rows])
        whole = series(rows).closes()
        weekend[rows] = _filled_weekends(whole)
        # The other two looks are true of real days too often, such as the eve of a copied holiday.
        looks_filled[rows][~weekend[rows]] = _looks(whole.take(~weekend[rows]))[:2].any(axis=0)
    holiday = _filled_dates(days, looks_filled, ~weekend, spans)
    kept = ~(weekend | holiday)
    for rows in spans:
        interpolated[rows] = _has_interpolated_days(series(rows).take(kept[rows]))
    if len(prices) and interpolated.all():
        raise UserError(
            f"prices: some days of {listing(prices['ticker'].unique())} were filled in by interpolation: far more "
            "lie on the line between their neighbours than chance gives. Such a day gives away the next price. "
            "Export the prices again with trading days only, and nothing filled in."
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
    gaps = np.diff(series.days)
    by_date = gaps[:-1] / (gaps[:-1] + gaps[1:])
    scales = ((np.diff(series.bars), 1.0), (np.diff(np.log(series.bars)), series.bars[:, 1:-1]))
    lines = [
        ((1 - weight) * moves[:, :-1] - sign * weight * moves[:, 1:]) * scale
        for moves, scale in scales
        for weight in (0.5, by_date)
    ]
    return np.array(lines) / np.maximum(series.ticks[1:-1], 1e-300)


def _within_rounding(off_line: np.ndarray) -> np.ndarray:
    """The close is on one of the lines, and so is each other price that the day has."""
    distance = np.abs(off_line)
    return ((distance[:, 0] < 0.9) & ~(distance >= 0.9).any(axis=1)).any(axis=0)


def _looks(closes: _Series) -> np.ndarray:
    """(4, days): whether each close repeats the last, is on the line to the next, copies it, or is on the way to it."""
    looks, moves = np.zeros((4, len(closes.days)), bool), np.diff(closes.bars[0])
    looks[0, 1:] = looks[2, :-1] = moves == 0
    looks[1, 1:-1] = _within_rounding(_off_line(closes))
    looks[3, 1:-1] = moves[:-1] * moves[1:] > 0
    return looks


def _filled_weekends(closes: _Series) -> np.ndarray:
    weekday = (closes.days + 3) % 7
    if not (weekday >= SATURDAY).any():
        return np.zeros(len(weekday), bool)
    looks = _looks(closes)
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
    for rows in spans:
        filled[rows] = shut[rows] & (looks_filled[rows][shut[rows]].sum() >= PANEL_SHARE * shut[rows].sum())
    return filled


def _has_interpolated_days(series: _Series) -> bool:
    """Chance is the count of two like coincidences: a move exactly undone, and a price just beside the line."""
    moving = (np.abs(series.bars[:, 2:] - series.bars[:, :-2]) > 2 * CLEAR_MOVE * series.ticks[1:-1]).any(axis=0)
    stepping = (np.abs(np.diff(series.bars)[:, :-1]) > CLEAR_MOVE * series.ticks[1:-1]).any(axis=0)
    off_line = _off_line(series)
    for fields in {1, len(series.bars)}:
        on_line = (_within_rounding(off_line[:, :fields] + shift) & moving & stepping for shift in (0, -2, 2))
        hits = next(on_line).sum()
        if 0.5**hits >= SIGNIFICANCE:
            continue
        mirrored = _within_rounding(_off_line(series, -1)[:, :fields]) & stepping
        chance = int(max(mirrored.sum(), np.mean([beside.sum() for beside in on_line])))
        if hits > 2 * chance and bdtrc(hits - 1, hits + chance, 0.5) < SIGNIFICANCE:
            return True
    return False
