"""Where test rows lie in time, for rows that are not evenly spaced."""

from typing import NamedTuple

import numpy as np


class Calendar(NamedTuple):
    """Where rows lie in time. It is cut into slots of equal length, of which each may hold any number of rows."""

    # Of each row, from 0 and in order.
    slots: np.ndarray
    days_a_slot: int = 1

    @property
    def length(self) -> int:
        """The number of slots."""
        return int(self.slots.max(initial=-1)) + 1

    def by_slot(self, values: np.ndarray) -> np.ndarray:
        """Returns (series, slots): the sums of values that are (series, rows)."""
        first_rows = np.flatnonzero(np.diff(self.slots, prepend=-1))
        if len(first_rows) == len(self.slots) == self.length:
            return values
        sums = np.zeros((len(values), self.length))
        sums[:, self.slots[first_rows]] = np.add.reduceat(values, first_rows, axis=1)
        return sums

    def evenness(self, overlap: int, block: int) -> float:
        """Returns the share of the blocks that count: 1 for evenly spaced rows, and less if some blocks are crowded."""
        if not self.length:
            return 1.0
        open_labels = _moving_sums(np.bincount(self.slots), overlap)
        # Labels that are open at once share their luck, so a block's variance grows with the square of their number.
        variances = _moving_sums(open_labels**2, block)
        return float(variances.mean() ** 2 / (variances**2).mean())


def _moving_sums(values: np.ndarray, window: int) -> np.ndarray:
    """Returns the sum of each value and those after it. As in the bootstrap, the first one follows the last."""
    totals = np.append(0.0, np.resize(values, len(values) + window - 1)).cumsum()
    return totals[window:] - totals[:-window]
