"""Combines the rows of each window, in a number of passes that grows with the logarithm of its length.

A result comes from its own window's rows alone, always in the same order. So no later row changes its last digit, and
no rounding error is carried along, as it is in a running sum.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

# What is known of some spans of rows, such as their sums. Each array has a row for each span.
type Spans = list[np.ndarray]
# From older spans, the newer ones that follow them, and the rows in one of each. Gives the spans that they make.
type Merge = Callable[[Spans, Spans, int, int], Spans]


class Window(NamedTuple):
    """Windows over the rows of an array. The first begins on its first row, and the last ends on its last."""

    days: int
    # The rows from one window to the next.
    step: int
    # Whether missing values are skipped, as in qlib. If not, a window with one has no value.
    skips_gaps: bool = False

    def count(self, values: np.ndarray) -> int:
        """Returns how many windows the array holds."""
        return (len(values) - self.days) // self.step + 1

    def newest(self, values: np.ndarray) -> np.ndarray:
        """Returns the last row of each window."""
        return values[self.days - 1 :: self.step]

    def each_day(self, values: np.ndarray) -> Iterator[np.ndarray]:
        """Yields the first row of each window, then the second, and so on."""
        count = self.count(values)
        for day in range(self.days):
            yield values[day :: self.step][:count]

    def reduce(self, combine: np.ufunc, values: np.ndarray) -> np.ndarray:
        """Returns each window's values, combined into one. It may be a view of the values."""
        (combined,) = self.merge(lambda older, newer, *_: [combine(older[0], newer[0])], [values])
        return combined

    def merge(self, merge: Merge, rows: Spans) -> Spans:
        """Returns what is known of each window, from what is known of each row.

        With a step of 5, a window of 33 rows is its 3 oldest rows, then 2 blocks of five, and then 4 such blocks.
        """
        count = self.count(rows[0])
        blocks, covered = divmod(self.days, self.step)
        if not blocks:
            return self._in_turn(merge, rows, 0, covered, count)
        windows = self._in_turn(merge, rows, 0, covered, count) if covered else []
        spans = self._in_turn(merge, rows, covered, self.step, count + blocks - 1)
        for doublings in range(blocks.bit_length()):
            size = 2**doublings
            if doublings:
                half = size // 2
                days = half * self.step
                spans = merge([one[:-half] for one in spans], [one[half:] for one in spans], days, days)
            if blocks & size:
                newer = [one[blocks % size :][:count] for one in spans]
                windows = merge(windows, newer, covered, size * self.step) if windows else newer
                covered += size * self.step
        return windows

    def _in_turn(self, merge: Merge, rows: Spans, first: int, length: int, count: int) -> Spans:
        """Returns so many spans of `length` rows. One begins at the row `first`, and the others a step apart."""
        spans = [one[first :: self.step][:count] for one in rows]
        for day in range(1, length):
            spans = merge(spans, [one[first + day :: self.step][:count] for one in rows], day, 1)
        return spans
