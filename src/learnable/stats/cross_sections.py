"""Statistics within each row of a (dates, tickers) array, in which NaN marks an absent ticker."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from learnable.core.threads import side_by_side

# Small enough to stay in the processor's cache.
_CELLS_AT_ONCE = 30_000
# Of the 52 that hold the digits of a float.
_SPARE_BITS = 6


def in_chunks(values: np.ndarray) -> Iterator[slice]:
    """Yields the rows, a few at a time."""
    step = _CELLS_AT_ONCE // max(values.shape[1], 1) + 1
    for start in range(0, len(values), step):
        yield slice(start, start + step)


class Sorted(NamedTuple):
    """Each row in rising order, absent tickers last. A value and its ties fill the places from `low` up to `high`."""

    # Positions in the flattened rows.
    order: np.ndarray
    low: np.ndarray
    high: np.ndarray
    # (rows, 1): how many tickers are present.
    present: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> Sorted:
        """Returns the order of each row."""
        rows, width = values.shape
        absent = np.isnan(values)
        # NumPy's fast sort gives up on NaN, so it becomes infinity.
        order, ordered = _in_order(np.fmin(values, np.inf, dtype=float))
        present = width - np.count_nonzero(absent, axis=1, keepdims=True)
        places = np.arange(width, dtype=np.int32)
        low = np.tile(places, (rows, 1))
        high = low + 1
        ties_with_last = (ordered[:, 1:] == ordered[:, :-1]) & (places[1:] < present)
        _widen_to_ties(low, high, ties_with_last)
        return cls(order, low, high, present)

    def unsort(self, ordered: np.ndarray) -> np.ndarray:
        """Returns values that are in sorted order, put back in the order of the tickers."""
        values = np.empty(ordered.shape, ordered.dtype)
        values.ravel()[self.order] = ordered
        return values

    def ranks(self) -> np.ndarray:
        """Returns the ranks in sorted order, from -0.5 to 0.5. Ties share their mean, and an absent ticker has 0."""
        ranked = (self.low + self.high) / np.maximum(2 * self.present, 1)
        ranked -= 0.5
        ranked *= self.low < self.present
        return ranked

    def totals_below(self, ordered: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Returns the sum of `ordered` up to each row's fractional `places`. Ties across a place share alike."""
        rows = np.arange(len(ordered))[:, None]
        sums = np.zeros((len(ordered), ordered.shape[1] + 1))
        ordered.cumsum(axis=1, out=sums[:, 1:])
        at = np.clip(places.astype(int), 0, np.maximum(self.present - 1, 0))
        low = self.low[rows, at]
        high = self.high[rows, at]
        return sums[rows, low] + (sums[rows, high] - sums[rows, low]) * (places - low) / (high - low)


def _in_order(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the order of each row, as positions in the flattened rows, and the values in that order.

    A value and its column are sorted as one integer, which is twice as fast as `argsort`. The column takes the place
    of the value's last digits, so the order is checked, in case those mattered.
    """
    rows, width = values.shape
    row_starts = np.arange(rows)[:, None] * width
    column_bits = 2 ** width.bit_length() - 1
    bits = values.view(np.int64)
    # As integers, negative floats run the wrong way.
    keys = bits >> 63
    keys &= 2**63 - 1
    keys ^= bits
    keys &= ~column_bits
    keys |= np.arange(width)
    keys.sort(axis=1)
    keys &= column_bits
    keys += row_starts
    ordered = values.take(keys)
    wrong = np.flatnonzero((ordered[:, 1:] < ordered[:, :-1]).any(axis=1))
    if len(wrong):
        keys[wrong] = values[wrong].argsort(axis=1) + row_starts[wrong]
        ordered[wrong] = values.take(keys[wrong])
    return keys, ordered


def _widen_to_ties(low: np.ndarray, high: np.ndarray, ties_with_last: np.ndarray) -> None:
    """Gives each cell in a run of ties the places of its whole run. `ties_with_last` lacks the first column."""
    followers = np.flatnonzero(ties_with_last)
    if not len(followers):
        return
    width = low.shape[1]
    # From positions in `ties_with_last` to positions in the flattened rows.
    followers += followers // (width - 1) + 1
    run_starts = np.flatnonzero(np.diff(followers, prepend=-2) > 1)
    leaders = followers[run_starts] - 1
    follower_counts = np.diff(run_starts, append=len(followers))
    run_low = leaders % width
    run_high = run_low + follower_counts + 1
    high.ravel()[leaders] = run_high
    low.ravel()[followers] = run_low.repeat(follower_counts)
    high.ravel()[followers] = run_high.repeat(follower_counts)


def ranks(values: np.ndarray) -> np.ndarray:
    """Returns the ranks within each row, from -0.5 to 0.5, and NaN where a ticker is absent."""
    ranked = np.empty(values.shape, values.dtype)

    def fill(rows: slice) -> None:
        order = Sorted.of(values[rows])
        ranked[rows] = order.unsort(order.ranks())

    side_by_side(fill, in_chunks(values), values.size)
    ranked[np.isnan(values)] = np.nan
    return ranked


def correlations(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Returns each row's Pearson correlation, over the tickers present in both. NaN where either does not vary."""
    both = ~(np.isnan(first) | np.isnan(second))
    first = np.where(both, first, 0)
    second = np.where(both, second, 0)
    count = np.maximum(np.count_nonzero(both, axis=1), 1)
    first_sum = first.sum(axis=1)
    second_sum = second.sum(axis=1)
    covariance = np.vecdot(first, second) - first_sum * second_sum / count
    first_variance = np.vecdot(first, first) - first_sum**2 / count
    second_variance = np.vecdot(second, second) - second_sum**2 / count
    scale = first_variance * second_variance
    return covariance / np.sqrt(np.where(scale > 1e-18, scale, np.nan))


def rank_within(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Returns the ranks of each column within each group. `values` is (rows, columns), and a group is a run of rows."""
    ranked = np.empty(values.shape, np.float32)
    starts = [0, *np.flatnonzero(groups[1:] != groups[:-1]) + 1]
    runs = [slice(start, stop) for start, stop in pairwise([*starts, len(groups)])]

    def fill(run: slice) -> None:
        ranked[run] = ranks(np.ascontiguousarray(values[run].T)).T

    side_by_side(fill, runs, values.size)
    return ranked


def group_sums(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Returns, for each cell, the sum of its group on its row. `groups` counts from 0, and NaN adds nothing."""
    first_of_row = np.arange(len(values))[:, None] * (int(groups.max()) + 1)
    cells = np.broadcast_to(groups.astype(np.intp) + first_of_row, values.shape)
    sums: np.ndarray = np.bincount(cells.ravel(), np.where(np.isnan(values), 0, values).ravel())
    return sums[cells]


def without_last_digits(values: np.ndarray) -> np.ndarray:
    """Returns the values rounded to about 14 digits, so that those which differ only by rounding errors tie."""
    bits = values.view(np.int64) + 2 ** (_SPARE_BITS - 1)
    bits &= -(2**_SPARE_BITS)
    return bits.view(np.float64)
