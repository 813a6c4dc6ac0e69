"""The portfolio that decides a series' verdict: long or short on each test day, by the rank of that day's score."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.panel import bars_a_year
from learnable.portfolio.opens import SeriesFills
from learnable.portfolio.portfolio import trade_books
from learnable.portfolio.returns import forward_return
from learnable.stats.dependence import days_apart
from learnable.tasks.direction.settings import Backtest

# At its median, the density of returns is about this over their interquartile range, with fat tails or without.
_DENSITY_AT_THE_MEDIAN = 0.55


class Books(NamedTuple):
    """What all the variants with the same test days share. Each array has a value for each of those days."""

    # Positions among the series' own bars.
    made: np.ndarray
    horizon: int
    days_between: int
    books_a_year: float
    # The series' return until the label is settled: at the study's fill, from the next open, and from the first price
    # that has surely moved on from the close.
    market: np.ndarray
    earned: np.ndarray
    later: np.ndarray
    costs: np.ndarray
    # The interquartile range of `market`.
    middle_half: float

    @classmethod
    def of(
        cls, rows: pd.DataFrame, days: pd.DatetimeIndex, fills: SeriesFills, horizon: int, backtest: Backtest
    ) -> Books:
        """Returns the books of these test rows. `days` are those of the series' bars."""
        made = days.searchsorted(rows["end"])
        settled = days.searchsorted(rows["label_end"])
        days_between = days_apart(rows)
        earned = forward_return(fills.prices("next_open")[:, 0], made, settled)
        later = earned
        if fills.opens_near_the_close(made):
            next_closes = np.append(fills.at_close[1:], fills.at_close[-1])
            later = forward_return(next_closes, made, settled)
        market = forward_return(fills.prices(backtest.fill)[:, 0], made, settled)
        return cls(
            made=made,
            horizon=horizon,
            days_between=days_between,
            books_a_year=bars_a_year(days) / max(horizon, days_between),
            market=market,
            earned=earned,
            later=later,
            costs=fills.costs(made, backtest.cost_bps),
            middle_half=np.ptp(np.quantile(market, [0.25, 0.75])),
        )

    def shared_columns(self) -> dict[str, np.ndarray | float]:
        """Returns those of the columns that stats/alpha.py needs which depend on no score."""
        return {"market": self.market, "earned": self.earned, "later": self.later, "books_a_year": self.books_a_year}

    def traded(self, position: np.ndarray) -> dict[str, np.ndarray | float]:
        """Returns the others, for these positions."""
        overlap = math.ceil(self.horizon / self.days_between)
        replaces = (np.arange(len(position)) - overlap).clip(-1)
        portfolio = trade_books(
            position[:, None], position * self.market, self.costs, self.made, replaces, self.horizon
        )
        return {
            "position": position,
            "gross": portfolio.gross,
            "cost": portfolio.costs,
            "edge_a_unit": self._edge_a_unit(position),
        }

    def _edge_a_unit(self, position: np.ndarray) -> float:
        """Returns the gain in hit rate that goes with a book's earning 1, if returns rise in step with the position.

        A small shift of the returns turns as many into rises as their density at zero says.
        """
        if not self.middle_half or not position.any():
            return np.nan
        shift = np.abs(position).mean() / (position**2).mean()
        return _DENSITY_AT_THE_MEDIAN / self.middle_half * shift
