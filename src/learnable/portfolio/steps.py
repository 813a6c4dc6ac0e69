"""The tick of each price, and where it is so coarse that a price often stands still of itself."""

from typing import NamedTuple

import numpy as np

from learnable.core.threads import side_by_side
from learnable.data.ticks import last_decimal_place

# Ticks change seldom, so they are found for this many rows at a time.
ROWS_A_STRETCH = 63
# Prices that stand still this often show their true step, even where an adjustment has hidden the cents.
_UNCHANGED_SHARE = 0.05
# A price is coarse if this share of its moves, and this many of them, are a single step.
_SINGLE_STEP_SHARE = 0.2
_SINGLE_STEPS = 3
# An adjustment makes equal steps differ a little.
_SAME_STEP = 1.1
# The decimals are counted on one row in so many.
_ROWS_APART = 6


class PriceSteps(NamedTuple):
    # (times, tickers): the closes as they were traded.
    closes: np.ndarray
    # Both are (stretches, tickers).
    ticks: np.ndarray
    is_coarse: np.ndarray

    @classmethod
    def of(cls, closes: np.ndarray) -> PriceSteps:
        starts = range(0, len(closes), ROWS_A_STRETCH)
        # The last stretch reaches back, to be as long as the others.
        stretches = [closes[: start + ROWS_A_STRETCH][-ROWS_A_STRETCH:] for start in starts]
        ticks, is_coarse = zip(*side_by_side(_of_stretch, stretches, closes.size), strict=True)
        return cls(closes, np.array(ticks), np.array(is_coarse))

    def relative_ticks(self, rows: np.ndarray) -> np.ndarray:
        """Returns (rows, tickers): the tick as a share of the price, and 0 where there is no price."""
        shares = self.ticks[rows // ROWS_A_STRETCH]
        shares /= self.closes[rows]
        return np.fmax(shares, 0, out=shares)

    def coarse_cells(self) -> np.ndarray:
        """Returns (times, tickers): where the price usually moves by only a few ticks."""
        return self.is_coarse.repeat(ROWS_A_STRETCH, axis=0)[: len(self.closes)]


def _of_stretch(closes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns each ticker's tick, and whether its price is coarse."""
    steps = np.abs(np.diff(closes, axis=0))
    has_moved = steps > 0
    moves = np.count_nonzero(has_moved, axis=0)
    is_unchanged = steps == 0
    stands_still = np.count_nonzero(is_unchanged, axis=0) > _UNCHANGED_SHARE * moves
    steps[is_unchanged] = np.nan
    smallest = np.fmin.reduce(steps, axis=0, initial=np.inf)
    rounding = last_decimal_place(closes[::_ROWS_APART])
    single_steps = np.count_nonzero(steps <= _SAME_STEP * smallest, axis=0)
    is_a_true_step = (single_steps >= _SINGLE_STEPS) | (smallest <= _SAME_STEP * rounding)
    is_coarse = stands_still & is_a_true_step & (single_steps >= _SINGLE_STEP_SHARE * moves)
    ticks = np.where(stands_still, smallest, np.fmin(rounding, smallest))
    # A price that never moves does not show its tick.
    return np.where(moves > 0, ticks, 0).astype(np.float32), is_coarse
