"""Trades positions as they stand, and values them at each close."""

from typing import NamedTuple

import numpy as np

from learnable.portfolio.fills import Fills
from learnable.portfolio.portfolio import Portfolio

# What is left of the capital counts as at least this share, so that a ruinous day divides by no zero.
_LEAST_LEFT = 0.01


class Dealing(NamedTuple):
    """The terms of an order that is sized at one close. Each array is (closes but the last, tickers)."""

    # The return until the next close, and 0 where there is no price.
    moves: np.ndarray
    # How far above that first close the order is filled, as a share of it.
    slippage: np.ndarray
    # Of buying or selling 1.
    costs: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, fill_prices: np.ndarray, fills: Fills, cost_bps: float) -> Dealing:
        """`values` are a share's worth at each close, and `fill_prices` what each of those closes' orders get."""
        rows = np.arange(len(values) - 1)
        moves = np.nan_to_num(values[1:] / values[:-1] - 1)
        slippage = np.nan_to_num(fill_prices[rows] / values[:-1] - 1)
        return cls(moves, slippage, fills.costs(rows, cost_bps))

    def trade(self, weights: np.ndarray, first: int) -> Portfolio:
        """Returns the portfolio that orders these shares of its capital at each close from the `first` on.

        It starts in cash. Until an order is filled, the old position bears the move, which is what slippage counts.
        """
        periods = slice(first, first + len(weights))
        gains = weights * self.moves[periods]
        without_slippage = _by_period(gains)
        # Prices move the weights, so it takes a little trading even to keep them.
        drifted = (weights + gains) / np.maximum(1 + without_slippage, _LEAST_LEFT)[:, None]
        orders = weights.copy()
        orders[1:] -= drifted[:-1]
        gross = without_slippage - _by_period(orders * self.slippage[periods])
        sizes = np.abs(orders)
        return Portfolio(weights, gross, _by_period(sizes), _by_period(sizes * self.costs[periods]), compounds=True)


def _by_period(values: np.ndarray) -> np.ndarray:
    """Returns each row's sum. That of one series needs no work, which counts with thousands of tries."""
    return values[:, 0] if values.shape[1] == 1 else values.sum(axis=1)
