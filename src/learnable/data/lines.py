"""How far each day's prices lie from the straight lines between its neighbours, where interpolation would put them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

# In ticks: a price this near to a line is on it, but for rounding.
ROUNDING = 0.9


class Bars(NamedTuple):
    """The daily bars of one series, or of several end to end."""

    # Counted from 1970.
    days: np.ndarray
    # (fields, days), with the close first.
    prices: np.ndarray
    ticks: np.ndarray
    # Each day's ticker.
    codes: np.ndarray

    def take(self, rows: np.ndarray | slice) -> Bars:
        """Returns the days that a mask or a slice picks."""
        if isinstance(rows, np.ndarray) and rows.all():
            return self
        return Bars(self.days[rows], self.prices[:, rows], self.ticks[rows], self.codes[rows])

    def closes(self) -> Bars:
        """Returns the bars with no price but the close."""
        return self._replace(prices=self.prices[:1])


def ticks_off_lines(bars: Bars, rows: np.ndarray | None = None, mirrored: bool = False) -> Iterator[np.ndarray]:
    """Yields, for each of four lines, a (fields, rows) array of how many ticks each price lies above it.

    Lines are drawn by row or by date, in prices or in their logs. The rows are by default all but the first and last.
    `mirrored` turns the next move around, so that a day is on the line if its move is exactly undone.
    """
    before, today, after = _with_neighbours(bars.days, rows)
    share_by_date = (today - before) / np.maximum(after - before, 1)

    before, _, after = _with_neighbours(bars.codes, rows)
    _, ticks, _ = _with_neighbours(bars.ticks, rows)
    ticks_a_unit = 1 / np.maximum(ticks, 1e-100)
    # No line runs from one series into the next.
    ticks_a_unit[before != after] = np.nan

    prices = _with_neighbours(bars.prices, rows)
    logs = _with_neighbours(np.log(bars.prices), rows)
    for (before, today, after), scale in ((prices, ticks_a_unit), (logs, prices[1] * ticks_a_unit)):
        move = today - before
        next_move = today - after if mirrored else after - today
        both_moves = move + next_move
        for share in (0.5, share_by_date):
            yield (move - share * both_moves) * scale


def ticks_to_nearest_line(bars: Bars) -> np.ndarray:
    """Returns how far each close is from the nearest line, or NaN for the first and last of a series."""
    distance = np.full(len(bars.days), np.nan)
    inner = distance[1:-1]
    inner[:] = np.inf
    for off_line in ticks_off_lines(bars.closes()):
        ticks = abs(off_line[0])
        np.minimum(inner, ticks, out=inner)
    return distance


def is_on_a_line(off_lines: np.ndarray) -> np.ndarray:
    """Returns whether a day's close is on a line, with each other price that it has. Takes (lines, fields, days)."""
    distance = np.abs(off_lines)
    close_is_on = distance[:, 0] < ROUNDING
    another_is_off = (distance[:, 1:] >= ROUNDING).any(axis=1)
    return (close_is_on & ~another_is_off).any(axis=0)


def _with_neighbours(values: np.ndarray, rows: np.ndarray | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns the values of the days before the rows, of the rows, and of the days after."""
    if rows is None:
        return values[..., :-2], values[..., 1:-1], values[..., 2:]
    return values.take(rows - 1, axis=-1), values.take(rows, axis=-1), values.take(rows + 1, axis=-1)
