"""What a ranking's books would have earned, at prices that could be had."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.metrics import Estimate
from learnable.core.panel import bars_a_year
from learnable.features.signals import YEAR
from learnable.portfolio.fills import Fills
from learnable.portfolio.portfolio import Portfolio, trade_books
from learnable.portfolio.returns import forward_return
from learnable.stats.alpha import OF_A_RANKING, selection
from learnable.stats.cross_sections import correlations, ranks
from learnable.stats.dependence import Days
from learnable.tasks.ranking.by_date import book_returns, residuals
from learnable.tasks.ranking.tested_dates import TestedDates, mean_of_known

# Books are one bet if their weights are this well correlated a year later, and their stocks so move together that
# they vary this many times as much as they otherwise would.
STANDING = 0.5
MOVING_TOGETHER = 1.4
_DATES_COMPARED = 12
# An order grows or shrinks by at most this factor, however far the price has moved since it was sized.
_MOST_RESIZED = 2


class Left(NamedTuple):
    """The alpha of some books, and of the part of them that is left once traits of the stocks are taken out."""

    whole: Estimate
    left: Estimate
    dependence: Days


class Books:
    """What all the variants under one protocol share. Arrays are (tested dates, tickers)."""

    def __init__(self, dates: TestedDates, fills: Fills, cost_bps: float) -> None:
        self._dates = dates
        self._fills = fills
        self._bought = dates.rows + dates.label.delay
        self._costs = fills.costs(self._bought, cost_bps)
        self._returns = self._returns_after(days=0)
        self._earned = self._as_sized(self._returns, days=0)
        self._books_a_year = bars_a_year(dates.panel.times) / max(dates.label.horizon, dates.every)

    def _returns_after(self, days: int) -> np.ndarray:
        """Returns each stock's return if it is bought so many days late, and NaN if it has no label."""
        last_row = len(self._fills.at_close) - 1
        bought = np.minimum(self._bought + days, last_row)
        earned = forward_return(self._fills.at_close, bought, np.minimum(bought + self._dates.label.horizon, last_row))
        np.copyto(earned, np.nan, where=np.isnan(self._dates.returns))
        return earned

    def _as_sized(self, returns: np.ndarray, days: int) -> np.ndarray:
        """Returns what is earned on 1, if the number of shares is fixed by the close before the purchase.

        To fix it by the price that is paid would buy more whenever that is too low by error. The noisiest prices would
        then seem to earn the most, as Blume and Stambaugh showed.
        """
        bought = np.minimum(self._bought + days, len(self._fills.at_close) - 1)
        size = self._fills.at_close[bought].astype(np.float32)
        size /= self._dates.holdings.values[(bought - 1).clip(0)]
        np.copyto(size, 1, where=np.isnan(size))
        size.clip(1 / _MOST_RESIZED, _MOST_RESIZED, out=size)
        size *= returns
        return size

    @cached_property
    def blocked_share(self) -> float:
        """The share of the closes of entry that could not be had."""
        blocked = self._fills.is_blocked[self._bought]
        return float(blocked.mean(where=~np.isnan(self._earned)))

    def returns(self, weights: np.ndarray, scores: np.ndarray) -> dict[str, np.ndarray]:
        """Returns the columns that stats/alpha.py needs, bar the costs."""
        return self._with_a_year(book_returns(weights, scores, self._earned))

    def spread(self, weights: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Returns each date's spread between the two sides of these weights."""
        return book_returns(weights, scores, self._returns)["gross"]

    def _with_a_year(self, columns: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        return columns | {"books_a_year": np.full(len(columns["gross"]), self._books_a_year)}

    def trade(self, weights: np.ndarray, gross: np.ndarray, ranked: np.ndarray) -> Portfolio:
        """Returns the portfolio of the dates that could be `ranked`."""
        dates = self._dates
        # A book stands until its label is settled, so each replaces the one from `overlap` dates before. If that date
        # could not be ranked, it replaces the last one before it. The first books replace none, which is -1.
        replaces = ranked.searchsorted(ranked - dates.overlap, "right") - 1
        some = ranked if len(ranked) < len(weights) else slice(None)
        return trade_books(
            weights[some], gross[some], self._costs[some], dates.rows[some], replaces, dates.label.horizon
        )

    def is_one_bet(self, weights: np.ndarray, rows: pd.DataFrame) -> bool:
        """Returns whether the books stake year after year on the same stocks, and those rise and fall together."""
        if len(rows) < 2:
            return False
        ranked = self._dates.rows.searchsorted(rows["sample"])
        apart = max(min(YEAR // self._dates.every, len(ranked) // 2), 1)
        earlier = np.linspace(0, len(ranked) - apart - 1, _DATES_COMPARED).astype(int)
        standing = mean_of_known(correlations(weights[ranked[earlier]], weights[ranked[earlier + apart]]))
        return bool(
            standing > STANDING and selection(rows).returns.var() > MOVING_TOGETHER * rows["own_variance"].mean()
        )

    def a_day_later(self, weights: np.ndarray, scores: np.ndarray, rows: pd.DataFrame) -> Estimate:
        """Returns the alpha of these rows' books, if each were traded a day later."""
        later = book_returns(weights, scores, self._as_sized(self._returns_after(days=1), days=1))
        ranked = self._dates.rows.searchsorted(rows["sample"])
        return _alpha(rows.assign(**{name: values[ranked] for name, values in later.items()}))

    def without(self, weights: np.ndarray, scores: np.ndarray, traits: list[np.ndarray]) -> Left:
        """Returns the alpha on the sampled dates, with and without the part of the weights that the traits explain."""
        sampled = self._dates.sampled
        is_absent = np.isnan(scores[sampled]) | np.isnan(self._earned[sampled])
        whole = np.where(is_absent, np.nan, weights[sampled].astype(float))
        left = residuals(whole, [ranks(np.where(is_absent, np.nan, trait)) for trait in traits])
        is_ranked = np.where(np.nan_to_num(whole).any(axis=1), 0, np.nan)
        alphas = []
        for own in (whole, left):
            columns = self._with_a_year(book_returns(np.nan_to_num(own), whole, self._earned[sampled]))
            rows, dependence = self._dates.ranked_rows(columns | {"rank_ic": is_ranked}, sampled)
            alphas.append(_alpha(rows.assign(edge_a_unit=np.nan)))
        return Left(alphas[0], alphas[1], dependence)


def _alpha(rows: pd.DataFrame) -> Estimate:
    return OF_A_RANKING.before_costs.estimate(rows, np.arange(len(rows)))
