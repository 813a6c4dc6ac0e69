"""Takes out of each date's scores what the stocks' groups, or other traits of theirs, explain."""

from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np

from learnable.config.books import GROUP
from learnable.core.errors import UserError, suggest
from learnable.core.threads import side_by_side
from learnable.data.files.vocabulary import is_a_market_cap
from learnable.features.signals import KNOWN_SIGNALS, QUARTER, YEAR
from learnable.portfolio.returns import Holdings
from learnable.stats.cross_sections import group_sums, in_chunks, ranks
from learnable.stats.rows import quotient
from learnable.tasks.common.book_rules import BookRules
from learnable.tasks.ranking.by_date import residuals

SIZE = "size"
BETA = "beta"
# Differences below this are rounding, and must not part stocks that tie.
_DECIMALS = 9


class Traits:
    """What is known of each stock on some rows of a panel. Each array is (those rows, tickers)."""

    def __init__(
        self, holdings: Holdings, rows: np.ndarray, rules: BookRules, signals: Mapping[str, Callable[[], np.ndarray]]
    ) -> None:
        """`signals` are the study's own, by name."""
        self._holdings = holdings
        self._rows = rows
        self._rules = rules
        self._signals = signals

    def named(self, name: str, setting: str) -> np.ndarray:
        """Returns a signal, a field, or the size or beta. The user's own names come before the built-in ones."""
        fields = self._holdings.panel.fields
        if name in self._signals:
            return self._signals[name]()
        if name.lower() in fields or name in fields:
            return fields[name if name in fields else name.lower()][self._rows]
        if name in KNOWN_SIGNALS:
            return KNOWN_SIGNALS[name].function(self._holdings.values, self._rows)
        if name == BETA:
            return self._betas()
        if name != SIZE and not is_a_market_cap(name):
            known = dict.fromkeys([GROUP, BETA, SIZE, *KNOWN_SIGNALS, *self._signals, *fields])
            raise UserError(f"no signal or field is called '{name}'.", suggest(name, known), setting=setting)
        if caps := next(filter(is_a_market_cap, fields), None):
            return fields[caps][self._rows]
        advice = "Give a column `market_cap`: in the prices, in a table under `extra`, or in an audit's scores."
        raise UserError("the size is the market cap, which is not known.", advice, setting=setting)

    def _betas(self) -> np.ndarray:
        """Returns each stock's slope on the mean of all, over the last year's daily returns."""
        closes = self._holdings.panel.closes
        returns = np.full(closes.shape, np.nan)
        returns[1:] = closes[1:] / closes[:-1] - 1
        is_known = ~np.isnan(returns)
        returns[~is_known] = 0
        market = quotient(returns.sum(axis=1), is_known.sum(axis=1))[:, None]

        def last_years(values: np.ndarray) -> np.ndarray:
            sums = values.cumsum(axis=0)
            return sums[self._rows] - sums[(self._rows - YEAR).clip(0)]

        days = last_years(is_known)
        market_sums = last_years(is_known * market)
        covariance = days * last_years(returns * market) - last_years(returns) * market_sums
        variance = days * last_years(is_known * market**2) - market_sums**2
        return np.where(days >= QUARTER, quotient(covariance, variance), np.nan)

    @cached_property
    def groups(self) -> np.ndarray | None:
        """Each stock's position among the names of the groups, if there are groups."""
        panel = self._holdings.panel
        return self._rules.groups.on(panel.times[self._rows], panel.tickers) if self._rules.groups else None

    @cached_property
    def _taken_out(self) -> list[np.ndarray]:
        return [self.named(name, "neutral_to") for name in self._rules.neutral_to if name != GROUP]

    def neutral(self, scores: np.ndarray) -> np.ndarray:
        """Returns each date's ranks, less their group's mean and their regression on the ranks of the other traits.

        A stock whose trait is not known has the middle rank in it.
        """
        if not self._rules.neutral_to:
            return scores
        traits = self._taken_out
        groups = self.groups if GROUP in self._rules.neutral_to else None
        left = np.empty(scores.shape)

        def fill(dates: slice) -> None:
            is_absent = np.isnan(scores[dates])
            own = ranks(scores[dates])
            others = [np.nan_to_num(ranks(np.where(is_absent, np.nan, trait[dates]))) for trait in traits]
            others = [np.where(is_absent, np.nan, other) for other in others]
            if groups is not None:
                own, *others = (_less_group_means(values, groups[dates]) for values in [own, *others])
            left[dates] = residuals(own, others).round(_DECIMALS)

        side_by_side(fill, in_chunks(scores), scores.size)
        return left


def _less_group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Returns each value less the mean of its group on its date."""
    return values - quotient(group_sums(values, groups), group_sums(~np.isnan(values), groups))
