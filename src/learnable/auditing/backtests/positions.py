"""A backtest that comes as positions, which are traded here as they stand."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from learnable.auditing import checks
from learnable.auditing.backtests.brought import Backtest, Brought, Weights
from learnable.auditing.backtests.checks import outcome_of
from learnable.auditing.backtests.outcomes import BacktestOutcome
from learnable.auditing.backtests.priced import priced
from learnable.auditing.backtests.yardstick import Yardstick
from learnable.auditing.lead_lag import LaterReturn, lead_lag
from learnable.auditing.matching import Matched, match
from learnable.auditing.options import Options
from learnable.auditing.scores import Scores
from learnable.core.checks import SUSPECT, Check
from learnable.core.errors import UserError
from learnable.core.wording import counted, percent
from learnable.data.arrays import distinct_tickers
from learnable.data.frames import Loaded, of_table
from learnable.data.growth import days_of
from learnable.data.panels import ticker_columns
from learnable.portfolio.fills import Fills, closing_fills
from learnable.portfolio.opens import SeriesFills, series_fills
from learnable.portfolio.portfolio import BASIS_POINT, Portfolio
from learnable.portfolio.positions import Dealing
from learnable.stats.evidence import Candidate, Checker
from learnable.stats.regression import mean_of
from learnable.tasks.common.fill_findings import blocked_finding, copied_finding
from learnable.tasks.common.same_close import holds_at_the_next_price

BEST_DAYS = 10
# The share of its dates on which a slow rule changes its position, at most.
_SELDOM = 0.05
# Holes are under the first share of the gaps between dates. Under the second share of the days, they do not matter.
_FEW_HOLES = 0.25
_TRACE = 0.01
# Of days, tickers and columns together.
MOST_CELLS = 5_000_000_000


class Positions(Brought):
    is_traded_here = True

    def __init__(self, scores: Scores, asked: Options, prices: Loaded) -> None:
        """`scores` has each ticker's signed share of the capital."""
        self._priced = priced(prices, list(distinct_tickers(scores.table["ticker"])), asked)
        super().__init__(self._priced, of_table("scores", scores.notes))
        panel = self._priced.panel
        self._is_one_series = len(panel.tickers) == 1
        if panel.closes.size * len(scores.names) > MOST_CELLS:
            problem = f"its columns, by the prices' days and tickers, pass the limit of {MOST_CELLS:,} positions."
            raise UserError(problem, "Keep fewer, and count the rest among the other tries.")
        is_dated_when_held = asked.dated == "predicted"
        self._matched = match(scores, self._priced.prices, one_calendar=True, days_early=int(is_dated_when_held))
        _require_no_holes(self._matched)
        self._unmatched = len(scores.table) - len(self._matched.rows)
        self._columns = ticker_columns(self._priced.prices)[0][self._matched.rows]
        self._values = {str(name): column.to_numpy() for name, column in self._matched.values.items()}
        self._days = days_of(panel.times)
        self._delay = asked.delay
        self._cost_bps = asked.cost
        self._fills: Fills = series_fills(panel) if self._is_one_series else closing_fills(self._priced.holdings)
        self._dealings: dict[bool, Dealing] = {}
        self._of_trading: dict[str, dict[str, float]] = {}

        when = "before its date" if is_dated_when_held else "of its date"
        self.assumed += [
            *scores.assumed,
            f"each is known at the close {when}, and stands until the next",
            f"orders fill at {self._fill_in_words()}",
        ]
        if not self._is_one_series:
            self.assumed.append("a ticker with no position on a date is not held")
        is_on_firsts = self._matched.spacing > 1 and (scores.table["date"].dt.day == 1).all()
        self._may_hold_their_month = is_on_firsts and not asked.dated

    def edge_checks(self) -> list[Checker]:
        found: list[Checker] = [self._blind_to_later_returns, self._holds_at_the_next_price]
        return [*found, checks.not_dated_on_firsts] if self._may_hold_their_month else found

    def _fill_in_words(self) -> str:
        if not self._delay:
            return "that same close"
        has_opens = self._is_one_series and "open" in self._priced.panel.fields
        price = "open" if has_opens else "close"
        return f"the next {price}" if self._delay == 1 else f"the {price} {self._delay} days later"

    def in_words(self) -> str:
        cost = f"{self._cost_bps:g} basis points or half a tick"
        return f"The positions as they stand, filled at {self._fill_in_words()}, at {cost}."

    def _dealing(self, is_at_once: bool) -> Dealing:
        """Returns the terms of an order that is filled at its own close, or at the next price."""
        if is_at_once in self._dealings:
            return self._dealings[is_at_once]
        fills = self._fills
        prices = fills.at_close
        if not is_at_once:
            prices = fills.at_next_open if isinstance(fills, SeriesFills) else fills.at_close[1:]
        self._dealings[is_at_once] = Dealing.of(self._priced.holdings.values, prices, fills, self._cost_bps)
        return self._dealings[is_at_once]

    def _decided(self, name: str) -> Weights:
        """Returns the positions on every day from the first to the end of the last, by the close of their decision."""
        values = self._values[name]
        is_given = np.isfinite(values)
        first = self._matched.days[0]
        if self._is_one_series and is_given.all() and len(values) == self._matched.days[-1] - first + 1:
            return Weights(first, values[:, None])
        days = self._matched.days[is_given]
        is_dated = np.zeros(len(self._days), bool)
        is_dated[days] = True
        dated = np.flatnonzero(is_dated)
        if not len(dated):
            return Weights(0, np.zeros((0, len(self._priced.panel.tickers))))
        latest = is_dated.cumsum() - 1
        table = np.zeros((len(dated), len(self._priced.panel.tickers)))
        table[latest[days], self._columns[is_given]] = values[is_given]
        if not self._is_one_series:
            # What has no bar on a day cannot be sold on it.
            is_shut = self._is_shut[dated]
            for row in np.flatnonzero(is_shut[1:].any(axis=1)) + 1:
                np.copyto(table[row], table[row - 1], where=is_shut[row])
        return Weights(int(dated[0]), table[latest[dated[0] : dated[-1] + self._matched.spacing]])

    @cached_property
    def _is_shut(self) -> np.ndarray:
        """(times, tickers): where a ticker has no bar, but will have one again."""
        present = self._priced.panel.present
        return ~present & np.logical_or.accumulate(present[::-1])[::-1]

    def weights(self, name: str) -> Weights:
        first, values = self._decided(name)
        first += max(self._delay - 1, 0)
        return Weights(first, values[: max(len(self._days) - 1 - first, 0)])

    def _trade(self, weights: Weights, is_a_day_later: bool = False) -> Portfolio:
        values = weights.values
        # From no delay to one, only the fill moves. After that, the order does.
        if is_a_day_later and self._delay:
            values = np.vstack([np.zeros_like(values[:1]), values[:-1]])
        return self._dealing(not self._delay and not is_a_day_later).trade(values, weights.first)

    def _backtest(self, name: str, portfolio: Portfolio, first: int) -> Backtest:
        days = self._days[first : first + len(portfolio.gross) + 1]
        weights = portfolio.weights
        invested = weights[:, 0] if self._is_one_series else weights.sum(axis=1)
        return Backtest(name, days[:-1], days[1:], portfolio.net, portfolio.gross, invested)

    def backtests(self, yardstick: Yardstick) -> Iterator[Backtest]:
        self._yardstick = yardstick
        for name in self._values:
            weights = self.weights(name)
            portfolio = self._trade(weights)
            backtest = self._backtest(name, portfolio, weights.first)
            if judged := yardstick.judged_part(backtest):
                is_judged = (backtest.starts >= judged.span.starts[0]) & (backtest.ends <= judged.span.ends[-1])
                later = self._hedged_a_day_later(weights, after_costs=True).mean()
                own = _of_trading(portfolio.during(is_judged), judged.span.years)
                self._of_trading[name] = own | {"alpha_a_day_later": later}
            yield backtest

    def _hedged_a_day_later(self, weights: Weights, after_costs: bool) -> np.ndarray:
        """Returns the yearly returns with the factors taken out, if every order came a day later."""
        later = self._yardstick.judged_part(self._backtest("", self._trade(weights, True), weights.first))
        assert later
        return later.span.hedged((later.net if after_costs else later.gross) - later.interest)

    def may_be_fitted(self, name: str) -> bool:
        # A fitted model learns the noise of its training dates, and so changes its mind often.
        weights = self.weights(name).values[:: self._matched.spacing]
        return bool(np.diff(weights, axis=0).any(axis=1).mean() > _SELDOM)

    def lacks_dividends(self) -> bool:
        return self._priced.is_price_only

    def columns(self, outcome: BacktestOutcome) -> dict[str, float]:
        own = self._of_trading[outcome.key["features"]]
        with np.errstate(invalid="ignore", divide="ignore"):
            of_alpha = np.divide(max(outcome.alpha_gross, 0), own["traded_a_year"] * BASIS_POINT)
        return own | {"break_even_bps_of_alpha": of_alpha}

    def findings(self, row: pd.Series) -> list[str]:
        first, weights = self.weights(row["features"])
        rows = slice(first, first + len(weights))
        found = [blocked_finding(self._fills.is_blocked[rows][weights != 0].sum() / max(np.count_nonzero(weights), 1))]
        if isinstance(self._fills, SeriesFills) and self._delay:
            found.append(copied_finding(self._fills.is_copied[rows].mean()))
        if self._unmatched:
            found.append(f"Left out: {counted(self._unmatched, 'row')} of positions with no price on that date.")
        # What a leak would have earned is no finding.
        return found if row["verdict"] == SUSPECT else [*_trading_findings(row), *found]

    @cached_property
    def _later_returns(self) -> dict[str, LaterReturn]:
        across_tickers = self._priced.auditor.across_tickers
        return lead_lag(self._matched, self._priced.prices, self._matched.spacing, across_tickers).later_returns()

    def _blind_to_later_returns(self, candidate: Candidate) -> Check | None:
        return checks.blind_to_later_returns(self._later_returns, candidate)

    def _holds_at_the_next_price(self, candidate: Candidate) -> Check | None:
        """Returns the Check of positions that are filled at, or next to, the close that they are made from."""
        if self._delay > 1 or (self._delay and not self._opens_are_near_the_close):
            return None
        name = candidate.outcome.key["features"]
        first, weights = self.weights(name)
        own_day = self._dealing(True).moves[max(first - 1, 0) : first + len(weights) - 1]
        held = weights[len(weights) - len(own_day) :]
        with np.errstate(invalid="ignore", divide="ignore"):
            correlation = np.corrcoef((held - held.mean(axis=0)).ravel(), own_day.ravel())[0, 1]
        later = mean_of(self._hedged_a_day_later(Weights(first, weights), after_costs=False))
        return holds_at_the_next_price(candidate, correlation, held.size, later, outcome_of(candidate).dependence)

    @cached_property
    def _opens_are_near_the_close(self) -> bool:
        return isinstance(self._fills, SeriesFills) and self._fills.opens_near_the_close(self._matched.days)


def _require_no_holes(matched: Matched) -> None:
    """Refuses regular dates with holes, if no position is ever 0. Such a table may list only what is held."""
    days = matched.scored_days()
    gaps = np.diff(days)
    is_a_hole = gaps > 1.5 * matched.spacing
    has_holes = is_a_hole.any() and is_a_hole.mean() < _FEW_HOLES and gaps[is_a_hole].sum() > _TRACE * gaps.sum()
    if not has_holes:
        return
    is_regular = np.mean(np.abs(gaps - matched.spacing) <= matched.spacing / 4) > 1 - _FEW_HOLES
    if is_regular and not any((column == 0).any() for _, column in matched.values.items()):
        first = pd.Timestamp(matched.calendar[days[is_a_hole.argmax()]])
        raise UserError(
            f"it skips some of its usual dates, as after {first:%Y-%m-%d}, and does not say what was held on those.",
            "Add a position of 0 where nothing was held, or repeat the last positions.",
        )


def _of_trading(portfolio: Portfolio, years: float) -> dict[str, float]:
    """Returns how much it trades, the cost that would use up its gain, and the part of that gain in its best days."""
    net = portfolio.net
    profit = net.sum()
    best = np.partition(net, -min(BEST_DAYS, len(net)))[-BEST_DAYS:]
    return {
        "traded_a_year": portfolio.traded.sum() / years,
        "break_even_bps": portfolio.break_even_bps(),
        "best_days_share": best.sum() / profit if profit > 0 else np.nan,
    }


def _trading_findings(row: pd.Series) -> list[str]:
    costs = f"It trades {row['traded_a_year']:,.1f} times its capital a year."
    if row["break_even_bps"] > 0:
        costs += f" It breaks even at {row['break_even_bps']:,.1f} basis points a trade."
    if row["break_even_bps_of_alpha"] > 0:
        costs += f" Its alpha is gone at {row['break_even_bps_of_alpha']:,.1f} basis points."
    found = [
        costs,
        f"With a day's more delay, an alpha of {percent(row['alpha'])} becomes {percent(row['alpha_a_day_later'])}.",
    ]
    if pd.notna(row["best_days_share"]):
        found.append(f"Its best {BEST_DAYS} days hold {row['best_days_share']:.0%} of the sum of its returns.")
    return found
