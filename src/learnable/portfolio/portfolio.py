"""Weights, what they earn and what trading them costs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learnable.stats.cross_sections import in_chunks

BASIS_POINT = 1e-4


@dataclass(frozen=True)
class Portfolio:
    """Each array has a row for each period. Returns, trades and costs are shares of the capital."""

    # (periods, assets). A negative weight is a short position.
    weights: np.ndarray
    gross: np.ndarray
    # All that is bought and sold at the period's start.
    traded: np.ndarray
    costs: np.ndarray
    # Whether what is earned is invested again. If not, every period starts with the same capital.
    compounds: bool

    @cached_property
    def net(self) -> np.ndarray:
        """The return after costs."""
        return self.gross - self.costs

    def equity(self) -> np.ndarray:
        """Returns what 1 has become at the end of each period."""
        if self.compounds:
            return np.cumprod(1 + self.net)
        return 1 + np.cumsum(self.net)

    def max_drawdown(self) -> float:
        """Returns the largest fall from an earlier peak, as a share of that peak."""
        equity = np.append(1, self.equity())
        return float((1 - equity / np.maximum.accumulate(equity)).max())

    def break_even_bps(self, over: "Portfolio | None" = None) -> float:
        """Returns the cost of a trade that would use up its gain, or its gain over another. 0 if it has none."""
        gain = self._gain()
        traded = self.traded.sum()
        if over is not None:
            gain -= over._gain()
            traded -= over.traded.sum()
        if not traded > 0:
            return np.nan
        cost = -np.expm1(-gain / traded) if self.compounds else gain / traded
        return float(max(cost, 0) / BASIS_POINT)

    def _gain(self) -> float:
        """Returns the gain before costs, in logs if it compounds."""
        return float((np.log1p(self.gross) if self.compounds else self.gross).sum())


def trade(
    weights: np.ndarray,
    gross: np.ndarray,
    cost: float | np.ndarray,
    compounds: bool,
    replaces: np.ndarray | None = None,
) -> Portfolio:
    """Returns the portfolio that holds these weights. It starts in cash, which earns nothing.

    weights: (periods, assets).
    gross: what they earn in each period, before costs.
    cost: of buying or selling 1, for all periods or for each.
    replaces: for each period, the earlier one whose weights it takes over, or -1. By default, the one just before.
    """
    if replaces is None:
        replaces = np.arange(len(weights)) - 1
    traded = np.empty(len(weights))
    for periods in in_chunks(weights):
        held_before = weights[replaces[periods]]
        held_before[replaces[periods] < 0] = 0
        traded[periods] = np.abs(weights[periods] - held_before).sum(axis=1)
    costs = cost * traded
    if compounds:
        # What is paid at the start of a period earns nothing in it.
        costs *= 1 + gross
    return Portfolio(weights, gross, traded, costs, compounds)
