"""Recognises, by its values, a column that is the difference of two others, as a forecast's error is."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from learnable.auditing.equality import AGREE, FEWEST_ROWS, allowance, are_equal, rounding, roundings

_MOST_COLUMNS_PAIRED = 40
_MOST_OUTCOMES_PAIRED = 5
# Enough rows for a column that is no such difference to miss in more than a tenth of them all.
_ROWS_AT_ONCE = 64


def differences(values: pd.DataFrame, outcomes: list[str]) -> Iterator[tuple[str, str, str]]:
    """Yields each column that is the difference of two others, and those. Among many, one must be an outcome."""
    names = [str(name) for name in values]
    columns = np.ascontiguousarray(values.to_numpy(float).T)
    column_rounding = [rounding(column) for column in columns]
    candidates = _Candidates(np.abs(columns))
    for first, second in _pairs(names, outcomes):
        gaps = _gaps(columns[first], columns[second])
        slack = column_rounding[first] + column_rounding[second]
        for form, column in candidates.like(gaps, slack):
            if column not in (first, second) and are_equal(candidates.sizes[column], gaps[form], slack):
                yield names[column], names[first], names[second]


def _pairs(names: list[str], outcomes: list[str]) -> list[tuple[int, int]]:
    """Returns the positions of the pairs of columns to take differences of."""
    if len(names) <= _MOST_COLUMNS_PAIRED:
        return list(combinations(range(len(names)), 2))
    paired = [names.index(outcome) for outcome in outcomes[:_MOST_OUTCOMES_PAIRED]]
    return [(outcome, other) for outcome in paired for other in range(len(names)) if other != outcome]


def _gaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Returns a row for each form of the difference's size: plain, squared, and relative to either, also in percent."""
    gap = np.abs(first - second)
    with np.errstate(invalid="ignore", divide="ignore"):
        of_first = gap / np.abs(first)
        of_second = gap / np.abs(second)
    return np.array([gap, gap**2, of_first, of_second, 100 * of_first, 100 * of_second])


class _Candidates:
    """The sizes of all columns' values, arranged to rule out nearly every column as a difference at little cost."""

    def __init__(self, sizes: np.ndarray) -> None:
        # (columns, rows)
        self.sizes = sizes
        fullest_rows = np.argsort(np.isnan(sizes).sum(axis=0), kind="stable")
        self._first_rows = fullest_rows[:FEWEST_ROWS]
        self._first_sizes = np.ascontiguousarray(sizes[:, self._first_rows].T)
        # An infinite value is compared with nothing, as NaN is.
        finite = np.where(np.isfinite(sizes), sizes, np.nan)
        row_groups = np.split(fullest_rows, range(_ROWS_AT_ONCE, len(fullest_rows), _ROWS_AT_ONCE))
        self._row_groups = [(rows, np.ascontiguousarray(finite[:, rows])) for rows in row_groups]
        self._counts = np.isfinite(sizes).sum(axis=1)
        self._coarsest_first = -np.sort(-np.where(np.isfinite(sizes), roundings(finite), 0), axis=1)

    def like(self, gaps: np.ndarray, slack: float) -> Iterator[tuple[int, int]]:
        """Yields the position of a gap and of a column, for each column that may equal that gap."""
        row_count = self.sizes.shape[1]
        if row_count < FEWEST_ROWS:
            return
        first_gaps = gaps[:, self._first_rows, None]
        with np.errstate(invalid="ignore"):
            is_near = np.abs(self._first_sizes - first_gaps) <= 0.3 * first_gaps
        is_often_near = 2 * is_near.sum(axis=1, dtype=np.uint8) >= FEWEST_ROWS
        forms, columns = np.nonzero(is_often_near)

        gaps = np.where(np.isfinite(gaps), gaps, np.nan)
        allowed = self._most_allowed(gaps, forms, columns, slack)
        misses_left = (1 - AGREE) * self._counts[columns] + 1
        alive = np.arange(len(columns))
        for rows, sizes in self._row_groups:
            distances = np.abs(sizes[columns[alive]] - gaps[:, rows][forms[alive]])
            misses_left[alive] -= (distances > allowed[alive, None]).sum(axis=1)
            alive = alive[misses_left[alive] >= 0]
            if not len(alive):
                return
        yield from zip(forms[alive].tolist(), columns[alive].tolist(), strict=True)

    def _most_allowed(self, gaps: np.ndarray, forms: np.ndarray, columns: np.ndarray, slack: float) -> np.ndarray:
        """Returns, for each gap and column, no less than `are_equal` allows, whichever rows the two have in common."""
        gap_counts = np.isfinite(gaps).sum(axis=1)[forms]
        fewest_common = np.maximum(gap_counts + self._counts[columns] - gaps.shape[1], FEWEST_ROWS)
        # Over half of the common rows have a gap between 0 and this, so their median deviation is no larger.
        place = (gap_counts - (fewest_common + 1) // 2).clip(0)
        most_deviation = np.sort(gaps, axis=1)[forms, place]
        # The finest of so many values is no coarser than this.
        most_rounding = self._coarsest_first[columns, fewest_common - 1]
        return allowance(most_rounding + slack, most_deviation)
