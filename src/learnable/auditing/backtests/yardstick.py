"""What a backtest is measured against, and on which of its periods that is known."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.auditing.backtests.brought import Backtest
from learnable.core.notes import Note
from learnable.data.growth import LONG_WEEKEND, Growth, periods_a_year, times_of, usual_spacing
from learnable.stats.regression import Regression

MARKET = "market"
FEWEST_PERIODS = 3


@dataclass(eq=False)
class Span:
    """Periods on which everything is known. The tries that have the same ones share this."""

    starts: np.ndarray
    ends: np.ndarray
    # What cash earns in each, as far as that is taken out.
    interest: np.ndarray
    benchmark: np.ndarray | None
    benchmark_interest: np.ndarray
    # By name, after interest. The market comes first, if there is one.
    factors: dict[str, np.ndarray]

    @cached_property
    def times(self) -> pd.DatetimeIndex:
        return times_of(self.ends)

    @cached_property
    def rows(self) -> pd.DataFrame:
        """For the judge, a row for each period."""
        return pd.DataFrame({"sample": self.starts})

    @cached_property
    def periods_a_year(self) -> float:
        return periods_a_year(self.starts, self.ends)

    @property
    def years(self) -> float:
        return len(self.ends) / self.periods_a_year

    @cached_property
    def regressors(self) -> np.ndarray:
        """(periods, factors)"""
        return np.reshape(list(self.factors.values()), (len(self.factors), len(self.ends))).T

    @cached_property
    def regression(self) -> Regression:
        return Regression(self.regressors)

    def hedged(self, excess: np.ndarray, regression: Regression | None = None) -> np.ndarray:
        """Returns each period's return with the factors taken out, as a yearly rate. Their mean is the alpha."""
        regression = regression or self.regression
        return regression.hedged(regression.fit(excess)) * self.periods_a_year


class JudgedPart(NamedTuple):
    """A backtest on its span."""

    span: Span
    net: np.ndarray
    gross: np.ndarray
    invested: np.ndarray

    @property
    def interest(self) -> np.ndarray | float:
        """What the money at work would have earned as cash."""
        return self.invested * self.span.interest if self.span.interest.any() else 0.0


class _Alignment(NamedTuple):
    # The first of the backtest's periods in each longer one, if it is compounded to those.
    firsts: np.ndarray | None
    kept: np.ndarray | slice
    span: Span | None


@dataclass(eq=False)
class Yardstick:
    market: Growth | None
    factors: Growth | None
    # None where none is taken out: of the backtest, and of the market.
    interest: Growth | None
    market_interest: Growth | None
    # No period that starts before this day is judged.
    first_day: int | None
    # Follows "beat".
    in_words: str
    # What money really cost, as far as that is known.
    bills: Growth | None = None
    # What could have been held with no skill, where that is not the market already.
    held_alike: Growth | None = None
    # 1 if only the market may lack its dividends, -1 if only the backtest may, and else 0.
    dividend_side: int = 0
    # Whether it has factors, and nobody has said what the market is.
    lacks_a_market: bool = False
    assumed: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    _alignments: dict[bytes, list[tuple[np.ndarray, np.ndarray, _Alignment]]] = field(default_factory=dict)

    def tables(self) -> dict[str, Growth]:
        """Returns the tables that must cover a period, by what a message calls them."""
        named = {"the benchmark": self.market, "the factors": self.factors}
        return {name: growth for name, growth in named.items() if growth and growth.names}

    def judged_part(self, backtest: Backtest) -> JudgedPart | None:
        """Returns the periods that everything is known for, or None if they are too few to measure anything."""
        firsts, kept, span = self._alignment(backtest.starts, backtest.ends)
        if span is None:
            return None
        net, gross, invested = backtest.net, backtest.gross, backtest.invested
        if firsts is not None:
            net, gross = (np.multiply.reduceat(np.maximum(1 + own, 0), firsts) - 1 for own in (net, gross))
            invested = np.add.reduceat(invested, firsts) / np.diff(firsts, append=len(invested))
        return JudgedPart(span, net[kept], gross[kept], invested[kept])

    def _alignment(self, starts: np.ndarray, ends: np.ndarray) -> _Alignment:
        """Returns how these periods meet the other tables'. It is worked out once for all the tries that have them."""
        alike = self._alignments.setdefault(ends[:1].tobytes() + ends[-1:].tobytes(), [])
        for own_starts, own_ends, alignment in alike:
            if np.array_equal(own_starts, starts) and np.array_equal(own_ends, ends):
                return alignment
        alike.append((starts, ends, self._align(starts, ends)))
        return alike[-1][-1]

    def _align(self, starts: np.ndarray, ends: np.ndarray) -> _Alignment:
        if len(ends) < FEWEST_PERIODS:
            return _Alignment(None, slice(0), None)
        firsts = None
        is_known = np.ones(len(ends), bool)
        coarsest = max((growth.days for growth in self.tables().values()), key=usual_spacing, default=ends)
        if usual_spacing(coarsest) > 2 * max(np.median(ends - starts), 2):
            firsts, starts, ends, is_known = _longer_periods(starts, ends, coarsest)

        def earned(interest: Growth | None) -> np.ndarray:
            return interest.accrued(starts, ends) if interest else np.zeros(len(ends))

        interest = earned(self.interest)
        market_interest = earned(self.market_interest)
        benchmark = self.market.between(starts, ends)[:, 0] if self.market else None
        factors = {} if benchmark is None else {MARKET: benchmark - market_interest}
        if self.factors:
            # Beside a benchmark, a factor may have its very name.
            names = [f"{name} (factor)" if name == MARKET else name for name in self.factors.names]
            factors |= zip(names, self.factors.between(starts, ends).T, strict=True)
        is_known &= ~np.isnan(np.array([interest, *factors.values()])).any(axis=0)
        if self.first_day is not None:
            is_known &= starts >= self.first_day
        if is_known.sum() < FEWEST_PERIODS:
            return _Alignment(None, slice(0), None)
        # A slice spares each try its copies.
        kept = slice(None) if is_known.all() else is_known
        span = Span(
            starts=starts[kept],
            ends=ends[kept],
            interest=interest[kept],
            benchmark=None if benchmark is None else benchmark[kept],
            benchmark_interest=market_interest[kept],
            factors={name: returns[kept] for name, returns in factors.items()},
        )
        return _Alignment(firsts, kept, span)


def _longer_periods(
    starts: np.ndarray, ends: np.ndarray, days: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Returns the periods between these `days` in which the shorter ones end.

    For each: its first shorter period, its start, its end, and whether the shorter ones fill it.
    """
    longer = days.searchsorted(ends)
    firsts = np.flatnonzero(np.diff(longer, prepend=-1))
    lasts = np.append(firsts[1:], len(ends)) - 1
    numbers = longer[firsts].clip(1, len(days) - 1)
    slack = max(LONG_WEEKEND, np.median(ends - starts))
    is_whole = (np.abs(starts[firsts] - days[numbers - 1]) <= slack) & (np.abs(ends[lasts] - days[numbers]) <= slack)
    return firsts, days[numbers - 1], days[numbers], is_whole & (numbers == longer[firsts])
