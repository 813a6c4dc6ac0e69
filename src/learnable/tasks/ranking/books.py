"""What a ranking's books would have earned, at prices that could be had."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.config.books import SCORE
from learnable.core.errors import UserError
from learnable.core.metrics import Estimate
from learnable.core.panel import bars_a_year
from learnable.data.growth import days_of
from learnable.data.interest import us_bills
from learnable.features.signals import YEAR
from learnable.portfolio.fills import Fills
from learnable.portfolio.portfolio import Portfolio, trade_books
from learnable.portfolio.returns import forward_return
from learnable.portfolio.weights import by_rank, of_the_ends
from learnable.stats.alpha import FACTOR, INTEREST, OF_A_RANKING, selection
from learnable.stats.cross_sections import correlations, in_chunks, ranks
from learnable.stats.dependence import Days
from learnable.tasks.common.book_rules import BookRules
from learnable.tasks.ranking.by_date import book_returns, residuals, shares_of_market
from learnable.tasks.ranking.neutral import Traits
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

    def __init__(self, dates: TestedDates, fills: Fills, cost_bps: float, rules: BookRules, traits: Traits) -> None:
        self.rules = rules
        self.traits = traits
        self.bars_a_year = bars_a_year(dates.panel.times)
        self._dates = dates
        self._fills = fills
        self._bought = dates.rows + dates.label.delay
        self._sold = self._bought + dates.label.horizon
        self._costs = fills.costs(self._bought, cost_bps)
        self._returns = self._returns_after(days=0)
        self._earned = self._as_sized(self._returns, self._bought)
        self._books_a_year = self.bars_a_year / max(dates.label.horizon, dates.every)
        self._factors = self.factors_between(self._bought, self._sold)
        self.lacks_factors = np.isnan(np.array([np.zeros(len(dates.rows)), *self._factors.values()])).any(axis=0)
        if rules.factors and self.lacks_factors.all():
            problem = f"they run from {rules.factors.others.span()}, and cover none of the test dates."
            raise UserError(problem, setting="factors")

    def factors_between(self, starts: np.ndarray, ends: np.ndarray) -> dict[str, np.ndarray]:
        """Returns what cash and each factor earn between these rows of the panel. Nothing, if there are no factors."""
        factors = self.rules.factors
        if factors is None:
            return {}
        days = days_of(self._dates.panel.times)
        spans = (days[starts], days[ends])
        interest = factors.interest.accrued(*spans) if factors.interest else np.zeros(len(starts))
        named = {"market": factors.market.between(*spans)[:, 0] - interest} if factors.market else {}
        named |= zip(factors.others.names, factors.others.between(*spans).T, strict=True)
        return {INTEREST: interest} | {FACTOR + name: returns for name, returns in named.items()}

    def prepared(self, raw_scores: Callable[[], np.ndarray]) -> np.ndarray:
        """Returns the scores that are judged: neutral where that is asked for, on the dates that the factors cover."""
        scores = self.traits.neutral(raw_scores())
        scores[self.lacks_factors] = np.nan
        return scores

    @cached_property
    def _sizes(self) -> np.ndarray | None:
        """The field that sets the weights, if one does."""
        field = self.rules.book.field
        if field is None:
            return None
        sizes = pd.DataFrame(self.traits.named(field, "backtest.weights"))
        if (sizes < 0).any(axis=None) or not (sizes > 0).any(axis=None):
            raise UserError(f"weights must be above zero, and '{field}' is not.", setting="backtest.weights")
        sizes = sizes.where(sizes > 0)
        # To leave out a stock whose size is not known would leave out many that failed.
        return sizes.mask(sizes.isna(), sizes.median(axis="columns").fillna(1), axis="index").to_numpy()

    def weights(self, scores: np.ndarray) -> np.ndarray:
        """Returns the weights of the book that decides."""
        book = self.rules.book
        scores = np.where(np.isnan(self._earned), np.nan, scores)
        if book.is_by_rank:
            return by_rank(np.nan_to_num(ranks(scores)))
        sells_short = book.side != "long_only"
        present = np.count_nonzero(~np.isnan(scores), axis=1, keepdims=True)
        stocks = np.minimum(book.top, present / (1 + sells_short)) if book.top else present / self._dates.quantiles
        sizes: np.ndarray | float = 1.0 if self._sizes is None else self._sizes
        if book.weights == SCORE:
            sizes = np.nan_to_num(np.abs(scores - pd.DataFrame(scores).median(axis="columns").to_numpy()[:, None]))
        return of_the_ends(scores, stocks, sizes, sells_short)

    def market_weights(self, scores: np.ndarray) -> np.ndarray:
        """Returns each scored stock's share of the market."""
        return shares_of_market(np.isnan(scores) | np.isnan(self._earned), self._sizes)

    def _returns_after(self, days: int) -> np.ndarray:
        """Returns each stock's return if it is bought so many days late, and NaN if it has no label."""
        last_row = len(self._fills.at_close) - 1
        bought = np.minimum(self._bought + days, last_row)
        earned = forward_return(self._fills.at_close, bought, np.minimum(bought + self._dates.label.horizon, last_row))
        np.copyto(earned, np.nan, where=np.isnan(self._dates.returns))
        return earned

    def earned_between(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Returns what 1 in each stock earns between these rows of the panel."""
        return self._as_sized(forward_return(self._fills.at_close, starts, ends), starts)

    def _as_sized(self, returns: np.ndarray, bought: np.ndarray) -> np.ndarray:
        """Returns what is earned on 1, if the number of shares is fixed by the close before the purchase.

        To fix it by the price that is paid would buy more whenever that is too low by error. The noisiest prices would
        then seem to earn the most, as Blume and Stambaugh showed.
        """
        bought = np.minimum(bought, len(self._fills.at_close) - 1)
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
        return self._completed(book_returns(weights, scores, self._earned, self._sizes))

    def spread(self, weights: np.ndarray) -> np.ndarray:
        """Returns each date's spread between the two sides of these weights."""
        spread = np.empty(len(weights))
        for dates in in_chunks(weights):
            held = weights[dates]
            returns = self._returns[dates]
            known = np.nan_to_num(returns)
            spread[dates] = np.vecdot(held, known)
        return spread

    def _completed(
        self, columns: dict[str, np.ndarray], dates: np.ndarray | slice = slice(None)
    ) -> dict[str, np.ndarray]:
        """Returns the columns of some dates' books, with those that depend on no score."""
        factors = {name: returns[dates] for name, returns in self._factors.items()}
        return columns | factors | {"books_a_year": np.full(len(columns["gross"]), self._books_a_year)}

    def interest_due(self, rows: pd.DataFrame) -> float:
        """Returns what US bills would have earned in a year on the money that these books' beta leaves idle."""
        ranked = self._dates.rows.searchsorted(rows["sample"])
        days = days_of(self._dates.panel.times)
        rates = us_bills().accrued(days[self._bought[ranked]], days[self._sold[ranked]])
        return float(((rows["invested"] - selection(rows).beta) * rates).mean() * self._books_a_year)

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
        later = book_returns(
            weights, scores, self._as_sized(self._returns_after(days=1), self._bought + 1), self._sizes
        )
        ranked = self._dates.rows.searchsorted(rows["sample"])
        return _alpha(rows.assign(**{name: values[ranked] for name, values in later.items()}))

    def without(self, weights: np.ndarray, scores: np.ndarray, traits: list[np.ndarray]) -> Left:
        """Returns the alpha on the sampled dates, with and without the part of the weights that the traits explain."""
        sampled = self._dates.sampled
        is_absent = np.isnan(scores[sampled]) | np.isnan(self._earned[sampled])
        whole = np.where(is_absent, np.nan, weights[sampled].astype(float))
        left = residuals(whole, [ranks(np.where(is_absent, np.nan, trait)) for trait in traits])
        is_ranked = np.where(np.nan_to_num(whole).any(axis=1), 0, np.nan)
        sizes = None if self._sizes is None else self._sizes[sampled]
        alphas = []
        for own in (whole, left):
            columns = self._completed(book_returns(np.nan_to_num(own), whole, self._earned[sampled], sizes), sampled)
            rows = self._dates.ranked_rows(columns | {"rank_ic": is_ranked}, sampled)
            alphas.append(_alpha(rows.assign(edge_a_unit=np.nan)))
        return Left(alphas[0], alphas[1], self._dates.dependence(rows))


def _alpha(rows: pd.DataFrame) -> Estimate:
    return OF_A_RANKING.before_costs.estimate(rows, np.arange(len(rows)))
