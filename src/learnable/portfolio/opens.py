"""The fills of one series at its opens, and which opens can be trusted."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from learnable.core.panel import Panel
from learnable.portfolio.fills import Fills, locked_closes, stale_closes, traded_closes
from learnable.portfolio.limits import find_limits, moves_since_last_close
from learnable.portfolio.returns import Holdings
from learnable.portfolio.steps import ROWS_A_STRETCH, PriceSteps

# An open copies the last close if it lies within this share of a usual day's move.
_NO_MOVE = 0.01
# While more of the opens than this are copies, none is trusted.
_MOST_COPIES = 0.2
# Opens are little more than the last close if half of them lie within this share of a usual day's move.
_NEAR = 0.09


@dataclass(frozen=True, eq=False)
class SeriesFills(Fills):
    """Each array is (times, 1)."""

    # For an order that is placed just after that close.
    at_next_open: np.ndarray
    # Where there is an open, and it is not trusted.
    is_copied: np.ndarray
    # The way from the last close to each open, as a share of a usual day's move.
    gaps: np.ndarray

    def prices(self, fill: Literal["next_open", "close"]) -> np.ndarray:
        """Returns the prices of the orders that are made at each close."""
        return self.at_close if fill == "close" else self.at_next_open

    def opens_near_the_close(self, rows: np.ndarray) -> bool:
        """Returns whether the opens in use after these rows lie so near their close that they may share its bounce."""
        next_rows = np.minimum(rows + 1, len(self.gaps) - 1)
        gaps = self.gaps[next_rows][~self.is_copied[next_rows]]
        gaps = gaps[~np.isnan(gaps)]
        return bool(len(gaps) and np.median(gaps) < _NEAR)


def series_fills(series: Panel) -> SeriesFills:
    """Returns the fills of one series, which may also be traded at its opens. The panel has only its own bars."""
    closes = series.closes
    steps = PriceSteps.of(traded_closes(series))
    limits = find_limits(closes, steps)
    is_stale = stale_closes(series, steps)
    is_blocked = is_stale | locked_closes(series, steps, limits)

    opens = series.values("open") * (closes / series.values("close"))
    gaps = np.where(is_stale, np.nan, _opening_gaps(series, opens))
    is_copied = _are_copies(gaps) & ~np.isnan(opens)
    open_waits = np.isnan(opens) | is_copied | (is_blocked & (series.values("open") == series.values("close")))
    if limits:
        open_waits |= limits.are_reached(moves_since_last_close(opens, closes))

    # Each day's open and then its close, in the order in which they come.
    in_turn = np.hstack([opens, Holdings.of(series).values]).reshape(-1, 1)
    must_wait = np.hstack([open_waits, is_blocked | np.isnan(closes)]).reshape(-1, 1)
    must_wait[-1] = False
    filled = pd.DataFrame(in_turn).mask(must_wait).bfill().to_numpy()
    # The last day has no next one.
    at_next_open = np.vstack([filled[2::2], filled[-1:]])
    return SeriesFills(filled[1::2], is_blocked, steps, at_next_open, is_copied, gaps)


def _opening_gaps(series: Panel, opens: np.ndarray) -> np.ndarray:
    """Returns how far each open lies from the last close, adjusted or not, as a share of a usual day's move."""
    moves = pd.DataFrame(np.abs(moves_since_last_close(series.closes, series.closes)))
    usual_move = moves.rolling(ROWS_A_STRETCH, min_periods=1).mean().to_numpy()
    gaps = np.fmin(
        np.abs(moves_since_last_close(opens, series.closes)),
        np.abs(moves_since_last_close(series.values("open"), series.values("close"))),
    )
    return gaps / np.where(usual_move > 0, usual_move, np.nan)


def _are_copies(gaps: np.ndarray) -> np.ndarray:
    """Returns where the opens have of late been copies of the last close, as those of many indices and coins are.

    It goes by the days before. To pass over only the opens that equal the last close would pick the bounce.
    """
    is_a_copy = pd.DataFrame(np.where(np.isnan(gaps), np.nan, gaps <= _NO_MOVE))
    return (is_a_copy.rolling(ROWS_A_STRETCH, min_periods=1).mean().shift() > _MOST_COPIES).to_numpy()
