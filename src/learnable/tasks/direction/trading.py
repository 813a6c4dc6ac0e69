"""Trades each variant's calls: long after a 1, and in cash otherwise."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.panel import bars_a_year
from learnable.core.tables import Table
from learnable.portfolio.opens import SeriesFills
from learnable.portfolio.performance import performance
from learnable.portfolio.portfolio import Portfolio, trade
from learnable.portfolio.returns import forward_return
from learnable.portfolio.sharpe import deflate
from learnable.portfolio.track_record import TrackRecord
from learnable.portfolio.weights import position_of_daily_calls, position_of_sparse_calls
from learnable.stats.dependence import Bootstrap, days_apart
from learnable.stats.metrics import rows_by_fit
from learnable.stats.outcomes import by_dependence
from learnable.stats.ranks import rank_correlation
from learnable.tasks.common.tables import stacked
from learnable.tasks.common.tear_sheet import Held
from learnable.tasks.direction.outcomes import Trading
from learnable.tasks.direction.settings import Backtest
from learnable.tasks.examination import VariantOutcome

HOLD = "buy_and_hold"
_NOTE = (
    "Sharpe ratios are yearly. The deflated one is the probability that the true ratio is above luck's best among "
    "all the tries, and should pass 95%. Break-even is the cost a trade at which the gain, or the gain over buy and "
    "hold, is gone. The information coefficient is the rank correlation of score and next return."
)


class TestPeriod(NamedTuple):
    """Every day of one series from its first call until its last is settled, with or without a call."""

    days: pd.DatetimeIndex
    next_days: pd.DatetimeIndex
    # From an order made at each day's close to one made at the next.
    moves: np.ndarray
    costs: np.ndarray
    # Among those days: when each call is made, and when it is settled.
    made: np.ndarray
    settled: np.ndarray
    days_between_calls: int

    @classmethod
    def of(cls, rows: pd.DataFrame, bars: pd.DataFrame, fills: SeriesFills, backtest: Backtest) -> TestPeriod:
        """Returns the period of these test rows."""
        made = bars.index.searchsorted(rows["end"])
        settled = bars.index.searchsorted(rows["label_end"])
        days = np.arange(made[0], settled.max())
        return cls(
            days=bars.index[days],
            next_days=bars.index[days + 1],
            moves=forward_return(fills.prices(backtest.fill)[:, 0], days, days + 1),
            costs=fills.costs(days, backtest.cost_bps),
            made=made - made[0],
            settled=settled - made[0],
            days_between_calls=days_apart(rows),
        )

    def position(self, calls: np.ndarray, horizon: int) -> np.ndarray:
        """Returns the share of the capital that these calls put in the series on each day."""
        if self.days_between_calls == 1:
            return position_of_daily_calls(calls, self.made, self.settled, horizon)
        open_at_once = max(round(horizon / self.days_between_calls), 1)
        return position_of_sparse_calls(calls, self.made, len(self.days), open_at_once)

    def trade(self, position: np.ndarray) -> Portfolio:
        return trade(position[:, None], position * self.moves, self.costs)


def deciding_books(
    outcomes: Sequence[VariantOutcome], trading: Trading, horizon: int
) -> Iterator[tuple[TrackRecord, Held]]:
    """Yields the record of the positions that decide each one's verdict, and what those are on each day."""
    periods: dict[int, TestPeriod] = {}
    for outcome in outcomes:
        ticker = outcome.key["ticker"]
        if id(outcome.dependence) not in periods:
            period = TestPeriod.of(outcome.rows, trading.bars[ticker], trading.fills[ticker], trading.backtest)
            periods[id(outcome.dependence)] = period
        period = periods[id(outcome.dependence)]
        portfolio = period.trade(period.position(outcome.rows["position"].to_numpy(), horizon))
        a_year = bars_a_year(period.days)
        record = TrackRecord(
            period.next_days,
            a_year,
            portfolio.net,
            portfolio.gross,
            benchmark=period.moves,
            factors={ticker: period.moves},
        )
        yield record, Held(period.days, portfolio.weights)


def trading_tables(
    groups: list[list[VariantOutcome]],
    trading: Trading,
    horizon: int,
    bootstrap: Bootstrap,
    confidence: float,
    tries: int,
) -> dict[str, Table]:
    """Returns the backtest and the equity curves. Each group has one series and protocol, and gets buy and hold too."""
    backtest = trading.backtest
    listed: list[VariantOutcome] = []
    rows = {}
    curves = {}
    for peers in groups:
        # It covers the days of the group's first variant.
        hold = peers[0].trivial_rule(HOLD, np.ones(len(peers[0].rows), int))
        ticker = hold.key["ticker"]
        listed += [*peers, hold]
        for alike in by_dependence([*peers, hold]):
            period = TestPeriod.of(alike[0].rows, trading.bars[ticker], trading.fills[ticker], backtest)
            held = period.trade(np.ones(len(period.days)))
            portfolios = [
                held
                if outcome is hold
                else period.trade(period.position(outcome.rows["predicted"].to_numpy(), horizon))
                for outcome in alike
            ]
            own_bootstrap = bootstrap.in_closed_form() if alike[0].is_one_of_many else bootstrap
            records = performance(portfolios, held, period.days, own_bootstrap, confidence).to_dict("records")
            for outcome, portfolio, record in zip(alike, portfolios, records, strict=True):
                rows[outcome] = {**outcome.key, **record}
                curves[outcome] = {"date": period.days.to_numpy(), "equity": portfolio.equity()}
    table = pd.DataFrame(rows[outcome] for outcome in listed)
    table["information_coefficient"] = [information_coefficient(outcome.rows, "market") for outcome in listed]
    deflated = deflate(table[table["role"] != "baseline"], tries)
    for offset, column in enumerate(deflated, start=1):
        table.insert(table.columns.get_loc("sharpe_high") + offset, column, deflated[column])
    table = table.drop(columns=["days_a_year", "skewness", "excess_kurtosis"])
    equity = stacked(((outcome.key, curves[outcome]) for outcome in listed), is_long=True)
    terms = f"filled at the {backtest.fill.replace('_', ' ')}, at {backtest.cost_bps:g} basis points a trade"
    return {
        "backtest": Table(table, "trading", "Backtest", _NOTE),
        "equity": Table(equity, note=f"Long or flat, {terms}."),
    }


def information_coefficient(rows: pd.DataFrame, returns: str) -> float:
    """Returns Spearman's correlation of score and return: the mean of each fit's, weighted by its days."""
    scores = rows["score"].to_numpy()
    earned = rows[returns].to_numpy()
    # A column that is constant or NaN has no ranks.
    fits = [own for own in rows_by_fit(rows) if np.ptp(scores[own]) > 0 and np.ptp(earned[own]) > 0]
    if not fits:
        return np.nan
    correlations = [rank_correlation(scores[own], earned[own]) for own in fits]
    return float(np.average(correlations, weights=[len(own) for own in fits]))
