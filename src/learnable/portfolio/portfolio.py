"""Weights, what they earn and what trading them costs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learnable.portfolio.track_record import drawdowns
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

    def during(self, periods: np.ndarray) -> Portfolio:
        """Returns the portfolio in only the periods that are flagged."""
        if periods.all():
            return self
        return Portfolio(
            self.weights[periods], self.gross[periods], self.traded[periods], self.costs[periods], self.compounds
        )

    def equity(self) -> np.ndarray:
        """Returns what 1 has become at the end of each period."""
        if self.compounds:
            return np.cumprod(1 + self.net)
        return 1 + np.cumsum(self.net)

    def max_drawdown(self) -> float:
        """Returns the largest fall from an earlier peak, as a share of that peak."""
        return float(drawdowns(self.equity()).max(initial=0))

    def break_even_bps(self, over: Portfolio | None = None) -> float:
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
        if (self.gross <= -1).any() and self.compounds:
            return -np.inf
        return float((np.log1p(self.gross) if self.compounds else self.gross).sum())


def trade(weights: np.ndarray, gross: np.ndarray, cost: np.ndarray) -> Portfolio:
    """Returns the portfolio that holds these weights in turn, and invests what it earns. It starts in cash.

    weights: (periods, assets).
    gross: what they earn in each period, before costs.
    cost: of buying or selling 1 of each asset, in the shape of the weights.
    """
    traded, costs = _trades(weights, cost, np.arange(len(weights)) - 1, np.zeros(len(weights), bool))
    # What is paid at the start of a period earns nothing in it.
    return Portfolio(weights, gross, traded, costs * (1 + gross), compounds=True)


def trade_books(
    weights: np.ndarray, gross: np.ndarray, cost: np.ndarray, days: np.ndarray, replaces: np.ndarray, horizon: int
) -> Portfolio:
    """Returns the portfolio of books that may overlap. Each has the same capital, and stands for `horizon` days.

    days: the trading day on which each is opened.
    replaces: for each book, the earlier one whose positions it takes over, or -1.
    """
    days_in_cash = days - days[replaces] - horizon
    traded, costs = _trades(weights, cost, replaces, is_sold_first=days_in_cash >= horizon)
    return Portfolio(weights, gross, traded, costs, compounds=False)


def _trades(
    weights: np.ndarray, cost: np.ndarray, replaces: np.ndarray, is_sold_first: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Returns all that is bought and sold in each period, and what that costs."""
    traded = np.empty(len(weights))
    costs = np.empty(len(weights))
    for periods in in_chunks(weights):
        held_before = weights.take(replaces[periods], axis=0)
        held_before[replaces[periods] < 0] = 0
        changes = np.abs(weights[periods] - held_before)
        sold = is_sold_first[periods]
        if sold.any():
            changes[sold] = np.abs(weights[periods][sold]) + np.abs(held_before[sold])
        traded[periods] = changes.sum(axis=1)
        costs[periods] = np.einsum("ij,ij->i", changes, cost[periods])
    return traded, costs
