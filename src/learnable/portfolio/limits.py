"""Daily price limits. A price that has reached its limit has buyers and no sellers, or the reverse.

No file says what its limits are. They show as a year's largest moves being all of one size.
"""

from typing import NamedTuple

import numpy as np

from learnable.portfolio.steps import PriceSteps

_YEAR = 252
# Two moves are of one size if they differ by a tick and by this share.
_TOLERANCE = 0.01
# Moves of fewer ticks are often of one size by chance.
_FEWEST_TICKS = 10
# A market has limits if the ties with the largest moves outnumber twice those just below, by this many errors.
_CLEARLY = 5
_TICKERS_TESTED = 300


class Limits(NamedTuple):
    """Both are (times, tickers): the least rise and the least fall, from the last close, that count as locked."""

    rise: np.ndarray
    fall: np.ndarray

    def are_reached(self, moves: np.ndarray) -> np.ndarray:
        """Returns which of these simple returns are at a limit."""
        return (moves >= self.rise) | (-moves >= self.fall)


def find_limits(closes: np.ndarray, steps: PriceSteps) -> Limits | None:
    """Returns the limits of these adjusted closes, or None if the market has none."""
    some = slice(None, None, closes.shape[1] // _TICKERS_TESTED + 1)
    some_steps = PriceSteps(*(values[:, some] for values in steps))
    tied = below = 0
    for moves, edge, tolerance in _largest_moves(closes[:, some], some_steps):
        at_the_edge = np.count_nonzero(moves >= edge, axis=0)
        # The two largest are there in any market.
        tied += int((at_the_edge - 2).clip(0).sum())
        below += int(np.count_nonzero(moves >= edge - tolerance) - at_the_edge.sum())
    if tied - 2 * below <= _CLEARLY * np.sqrt(below + 1):
        return None
    edges = [np.broadcast_to(edge, moves.shape) for moves, edge, _ in _largest_moves(closes, steps)]
    return Limits(np.concatenate(edges[::2]), np.concatenate(edges[1::2]))


def moves_since_last_close(prices: np.ndarray, closes: np.ndarray) -> np.ndarray:
    """Returns the simple return to each price from the close of the row before."""
    moves = np.full(prices.shape, np.nan, np.float32)
    moves[1:] = prices[1:] / closes[:-1] - 1
    return moves


def _largest_moves(closes: np.ndarray, steps: PriceSteps) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Returns each year's rises and then its falls, with the size from which they tie for largest, and by how much."""
    all_moves = np.nan_to_num(moves_since_last_close(closes, closes))
    found = []
    for rows in np.array_split(np.arange(len(closes)), max(len(closes) // _YEAR, 1)):
        tick = steps.relative_ticks(rows).max(axis=0)
        for moves in (all_moves[rows], -all_moves[rows]):
            # The second largest, since a first day of trading or a rights issue may pass the limit.
            largest = np.sort(moves, axis=0)[-min(2, len(rows))]
            tolerance = _TOLERANCE * largest + tick
            edge = np.where(largest > _FEWEST_TICKS * tick, largest - tolerance, np.inf)
            found.append((moves, edge, tolerance))
    return found
