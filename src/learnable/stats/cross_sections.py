"""Statistics within each row of a (dates, tickers) array, in which NaN marks an absent ticker."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

# Small enough to stay in the processor's cache.
_CELLS_AT_ONCE = 30_000


def in_chunks(values: np.ndarray) -> Iterator[slice]:
    step = _CELLS_AT_ONCE // max(values.shape[1], 1) + 1
    return (slice(start, start + step) for start in range(0, len(values), step))


class Sorted(NamedTuple):
    """Each row in rising order, absent tickers last. A value and its ties fill the places from `low` up to `high`."""

    # Into the flattened rows.
    order: np.ndarray
    low: np.ndarray
    high: np.ndarray
    # (rows, 1): how many are present.
    present: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> "Sorted":
        absent, (rows, width) = np.isnan(values), values.shape
        # NumPy's fast sort gives up on NaN.
        filled = np.where(absent, np.inf, values)
        order = filled.argsort(axis=1) + np.arange(rows)[:, None] * width
        ordered, places = filled.take(order), np.arange(width, dtype=np.int32)
        count = width - absent.sum(axis=1, keepdims=True)
        tied = (ordered[:, 1:] == ordered[:, :-1]) & (places[1:] < count)
        low, high = np.tile(places, (rows, 1)), np.tile(places + 1, (rows, 1))
        if len(second := np.flatnonzero(tied)):
            # Runs of ties, by their places in the flattened rows.
            second += second // (width - 1) + 1
            starts = np.flatnonzero(np.diff(second, prepend=-2) > 1)
            first, size = second[starts] - 1, np.diff(starts, append=len(second))
            for cells, repeats in ((first, 1), (second, size)):
                low.ravel()[cells] = np.repeat(first % width, repeats)
                high.ravel()[cells] = np.repeat(first % width + size + 1, repeats)
        return cls(order, low, high, count)

    def unsort(self, ordered: np.ndarray) -> np.ndarray:
        values = np.empty(ordered.shape, ordered.dtype)
        values.ravel()[self.order] = ordered
        return values

    def ranks(self) -> np.ndarray:
        """In sorted order, from -0.5 to 0.5. Ties share their mean, and an absent ticker has 0."""
        return ((self.low + self.high) / np.maximum(2 * self.present, 1) - 0.5) * (self.low < self.present)

    def totals_below(self, ordered: np.ndarray, places: np.ndarray) -> np.ndarray:
        """The sum of `ordered` up to each row's fractional `places`. Ties share alike in what lies across a place."""
        rows, sums = np.arange(len(ordered))[:, None], np.pad(ordered.cumsum(axis=1), ((0, 0), (1, 0)))
        at = np.clip(places.astype(int), 0, np.maximum(self.present - 1, 0))
        low, high = self.low[rows, at], self.high[rows, at]
        return sums[rows, low] + (sums[rows, high] - sums[rows, low]) * (places - low) / (high - low)

    def long_short(self, quantiles: int) -> np.ndarray:
        """Weights that add up to 1 in the top quantile and to -1 in the bottom one."""
        size, ties = np.maximum(self.present, 1) / quantiles, self.high - self.low
        top, bottom = ((self.high - (self.present - size)) / ties).clip(0, 1), ((size - self.low) / ties).clip(0, 1)
        return self.unsort((top - bottom) * (self.low < self.present) / size)


def ranks(values: np.ndarray) -> np.ndarray:
    """From -0.5 to 0.5 within each row, and NaN where absent."""
    ranked = np.empty(values.shape, values.dtype)
    for rows in in_chunks(values):
        order = Sorted.of(values[rows])
        ranked[rows] = order.unsort(order.ranks())
    ranked[np.isnan(values)] = np.nan
    return ranked


def correlations(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Pearson's, over the tickers present in both. NaN where either does not vary."""
    both = ~(np.isnan(first) | np.isnan(second))
    first, second = (np.where(both, values, 0) for values in (first, second))
    count = np.maximum(both.sum(axis=1), 1)

    def covariance(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.vecdot(a, b) - a.sum(axis=1) * b.sum(axis=1) / count

    scale = covariance(first, first) * covariance(second, second)
    return covariance(first, second) / np.sqrt(np.where(scale > 1e-18, scale, np.nan))


def rank_within(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For (rows, columns) values whose groups are runs of rows: the ranks of each column within each group."""
    ranked, starts = np.empty(values.shape, np.float32), [0, *np.flatnonzero(groups[1:] != groups[:-1]) + 1]
    for start, stop in zip(starts, [*starts[1:], len(groups)], strict=True):
        ranked[start:stop] = ranks(np.ascontiguousarray(values[start:stop].T)).T
    return ranked
