"""The prices at which orders could really be filled.

An order waits for the next price that could be had, so what cannot be sold is held. A ticker's tick and limits are
found from a whole stretch of its prices, but no rule looks at which way it goes next, and buyers wait as sellers do.
"""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from learnable.core.panel import Panel
from learnable.portfolio.limits import Limits, find_limits, moves_since_last_close
from learnable.portfolio.portfolio import BASIS_POINT
from learnable.portfolio.returns import Holdings
from learnable.portfolio.steps import ROWS_A_STRETCH, PriceSteps

# A stock with no price for longer has left, and is sold at the last one known.
LONGEST_HALT = 21
# An open copies the last close if it lies within this share of a usual day's move.
_NO_MOVE = 0.01
# While more of the opens than this are copies, none is trusted.
_MOST_COPIES = 0.2
# Opens are little more than the last close if half of them lie within this share of a usual day's move.
_NEAR = 0.09


class Fills(NamedTuple):
    """Each array is (times, tickers)."""

    # The adjusted price that an order gets, if it is placed for the close of that row.
    at_close: np.ndarray
    # Where there is a close that could not be had.
    is_blocked: np.ndarray
    steps: PriceSteps
    # For an order that is placed just after that close, if the opens were asked for.
    at_next_open: np.ndarray | None = None
    # Where there is an open, and it is not trusted.
    is_copied: np.ndarray | None = None
    # The way from the last close to each open, as a share of a usual day's move.
    gaps: np.ndarray | None = None

    def prices(self, fill: Literal["next_open", "close"]) -> np.ndarray:
        """Returns the prices of the orders that are made at each close."""
        if fill == "close":
            return self.at_close
        assert self.at_next_open is not None
        return self.at_next_open

    def opens_near_the_close(self, rows: np.ndarray) -> bool:
        """Returns whether the opens in use after these rows lie so near their close that they may share its bounce."""
        assert self.gaps is not None and self.is_copied is not None
        next_rows = np.minimum(rows + 1, len(self.gaps) - 1)
        gaps = self.gaps[next_rows][~self.is_copied[next_rows]]
        gaps = gaps[~np.isnan(gaps)]
        return bool(len(gaps) and np.median(gaps) < _NEAR)

    def costs(self, rows: np.ndarray, cost_bps: float) -> np.ndarray:
        """Returns (rows, tickers): the cost of buying or selling 1, which is at least half a tick."""
        return np.maximum(self.steps.relative_ticks(rows) / 2, cost_bps * BASIS_POINT)


def closing_fills(holdings: Holdings) -> Fills:
    """Returns the fills of a market that is traded at its closes."""
    panel = holdings.panel
    steps = PriceSteps.of(_traded_closes(panel))
    is_blocked = _is_stale(panel, steps) | _is_locked(panel, steps, find_limits(panel.closes, steps))
    is_missing = np.isnan(panel.closes)
    must_wait = is_blocked | (is_missing & _comes_soon(~is_missing, LONGEST_HALT))
    return Fills(_after_waiting(holdings.values.copy(), must_wait), is_blocked, steps)


def series_fills(series: Panel) -> Fills:
    """Returns the fills of one series, which may also be traded at its opens. The panel has only its own bars."""
    closes = series.closes
    steps = PriceSteps.of(_traded_closes(series))
    limits = find_limits(closes, steps)
    is_stale = _is_stale(series, steps)
    is_blocked = is_stale | _is_locked(series, steps, limits)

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
    return Fills(filled[1::2], is_blocked, steps, at_next_open, is_copied, gaps)


def _traded_closes(panel: Panel) -> np.ndarray:
    closes = panel.fields.get("close", panel.closes)
    lacks_one = np.isnan(closes) & ~np.isnan(panel.closes)
    return np.where(lacks_one, panel.closes, closes) if lacks_one.any() else closes


def _is_repeated(closes: np.ndarray) -> np.ndarray:
    is_repeated = np.zeros(closes.shape, bool)
    np.equal(closes[1:], closes[:-1], out=is_repeated[1:])
    return is_repeated


def _is_stale(panel: Panel, steps: PriceSteps) -> np.ndarray:
    """Returns where nothing traded: the close only repeats the last, or the volume is 0 where it lately was not.

    A coarse price stands still even as it trades. To wait for its next step would pick the rounding error, so its
    repeats count.
    """
    is_stale = _is_repeated(steps.closes) & ~steps.coarse_cells()
    if "volume" in panel.fields:
        volume = panel.fields["volume"]
        is_stale |= (volume == 0) & _comes_soon((volume > 0)[::-1], ROWS_A_STRETCH)[::-1]
    return is_stale


def _is_locked(panel: Panel, steps: PriceSteps, limits: Limits | None) -> np.ndarray:
    """Returns where a close is at its limit, or has moved to a price from which it then could not move all day."""
    is_locked = np.zeros(panel.closes.shape, bool)
    if limits:
        is_locked |= limits.are_reached(moves_since_last_close(panel.closes, panel.closes))
    if {"high", "low"} <= panel.fields.keys():
        is_flat = panel.fields["high"] == panel.fields["low"]
        # A fund has one price a day, and so no range on any.
        usually_has_a_range = 2 * is_flat.sum(axis=0) < np.count_nonzero(~np.isnan(panel.fields["high"]), axis=0)
        is_locked |= is_flat & usually_has_a_range & ~_is_repeated(steps.closes) & ~steps.coarse_cells()
    return is_locked


def _comes_soon(flags: np.ndarray, rows: int) -> np.ndarray:
    """Returns where there is a flag, on that row or on one of so many after it."""
    found = flags.copy()
    reach = 0
    while reach < rows:
        step = min(reach + 1, rows - reach)
        found[:-step] |= found[step:]
        reach += step
    return found


def _after_waiting(prices: np.ndarray, must_wait: np.ndarray) -> np.ndarray:
    """Returns the prices, with the next one that could be had wherever an order must wait. It works in place."""
    for row in np.flatnonzero(must_wait[:-1].any(axis=1))[::-1]:
        np.copyto(prices[row], prices[row + 1], where=must_wait[row])
    return prices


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
