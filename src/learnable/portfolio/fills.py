"""The prices at which orders could really be filled.

An order waits for the next price that could be had, so what cannot be sold is held. A ticker's tick and limits are
found from a whole stretch of its prices, but no rule looks at which way it goes next, and buyers wait as sellers do.
"""

from dataclasses import dataclass

import numpy as np

from learnable.core.panel import Panel
from learnable.portfolio.limits import Limits, find_limits, moves_since_last_close
from learnable.portfolio.portfolio import BASIS_POINT
from learnable.portfolio.returns import Holdings
from learnable.portfolio.steps import ROWS_A_STRETCH, PriceSteps

# A stock with no price for longer has left, and is sold at the last one known.
LONGEST_HALT = 21


@dataclass(frozen=True, eq=False)
class Fills:
    """Each array is (times, tickers)."""

    # The adjusted price that an order gets, if it is placed for the close of that row.
    at_close: np.ndarray
    # Where there is a close that could not be had.
    is_blocked: np.ndarray
    steps: PriceSteps

    def costs(self, rows: np.ndarray, cost_bps: float) -> np.ndarray:
        """Returns (rows, tickers): the cost of buying or selling 1, which is at least half a tick."""
        return np.maximum(self.steps.relative_ticks(rows) / 2, cost_bps * BASIS_POINT)


def closing_fills(holdings: Holdings) -> Fills:
    """Returns the fills of a market that is traded at its closes."""
    panel = holdings.panel
    steps = PriceSteps.of(traded_closes(panel))
    is_blocked = stale_closes(panel, steps) | locked_closes(panel, steps, find_limits(panel.closes, steps))
    is_missing = np.isnan(panel.closes)
    must_wait = is_blocked | (is_missing & _comes_soon(~is_missing, LONGEST_HALT))
    return Fills(_after_waiting(holdings.values.copy(), must_wait), is_blocked, steps)


def traded_closes(panel: Panel) -> np.ndarray:
    """Returns the closes as they were traded, and the adjusted ones where there are no others."""
    closes = panel.fields.get("close", panel.closes)
    lacks_one = np.isnan(closes) & ~np.isnan(panel.closes)
    return np.where(lacks_one, panel.closes, closes) if lacks_one.any() else closes


def _is_repeated(closes: np.ndarray) -> np.ndarray:
    is_repeated = np.zeros(closes.shape, bool)
    np.equal(closes[1:], closes[:-1], out=is_repeated[1:])
    return is_repeated


def stale_closes(panel: Panel, steps: PriceSteps) -> np.ndarray:
    """Returns where nothing traded: the close only repeats the last, or the volume is 0 where it lately was not.

    A coarse price stands still even as it trades. To wait for its next step would pick the rounding error, so its
    repeats count.
    """
    is_stale = _is_repeated(steps.closes) & ~steps.coarse_cells()
    if "volume" in panel.fields:
        volume = panel.fields["volume"]
        is_stale |= (volume == 0) & _comes_soon((volume > 0)[::-1], ROWS_A_STRETCH)[::-1]
    return is_stale


def locked_closes(panel: Panel, steps: PriceSteps, limits: Limits | None) -> np.ndarray:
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
