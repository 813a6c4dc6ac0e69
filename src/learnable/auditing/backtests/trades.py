"""A backtest that comes as a list of trades. Its profit is counted by day."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.auditing.backtests import trade_findings
from learnable.auditing.backtests.brought import Backtest, Brought, Weights
from learnable.auditing.backtests.outcomes import BacktestOutcome
from learnable.auditing.backtests.priced import Priced, priced
from learnable.auditing.backtests.trade_findings import Account
from learnable.auditing.backtests.valuing import Quotes, contract_sizes, fills_of, quotes_for
from learnable.auditing.backtests.yardstick import Yardstick
from learnable.auditing.options import Options
from learnable.core.checks import Check
from learnable.core.errors import Option, UserError, listing, suggest
from learnable.core.tables import Table
from learnable.core.tickers import spellings_like
from learnable.data.files.trades.table import ONLY_STRATEGY, TradeList
from learnable.data.frames import Loaded, of_table
from learnable.data.growth import Growth, days_of, times_of
from learnable.portfolio.marking import Marked, OpenTrades, mark_to_market
from learnable.stats.evidence import Candidate, Checker

_FEWEST_FOR_A_SLOPE = 5


class _Days(NamedTuple):
    """The days of one strategy, from the one before its first trade."""

    days: np.ndarray
    # (days, columns): what its open trades are valued by.
    prices: np.ndarray
    # Where those begin in the prices' panel.
    first_row: int = 0


class Trades(Brought):
    def __init__(self, listed: TradeList, asked: Options, prices: Loaded | None) -> None:
        self._listed = listed
        self._capital = asked.capital
        trades = _in_local_time(listed, asked.score_settings.timezone)
        own_prices = None
        if prices:
            trades = _with_the_prices_tickers(trades, prices.frame)
            own_prices = priced(prices, trades["ticker"].unique(), asked)
        super().__init__(own_prices, of_table("scores", list(listed.notes)))
        self.assumed.append("its costs have been paid")
        self._quotes: Quotes | None = None
        trades = _asked_for(trades, asked).assign(column=0, listed_profit=lambda own: own["profit"])
        trades["contract"] = contract_sizes(trades)
        if own_prices and len(trades):
            trades = self._with_quotes(trades, own_prices)
        self._trades = dict(list(trades.groupby("strategy", sort=False))) or {ONLY_STRATEGY: trades}
        self._accounts: dict[str, Account] = {}
        self._weights: dict[str, Weights] = {}

    def leak_checks(self) -> list[Checker]:
        return [partial(self._check, trade_findings.adds_up)]

    def edge_checks(self) -> list[Checker]:
        of_accounts = [trade_findings.could_be_filled, trade_findings.all_valued]
        if self._listed.equity is None:
            of_accounts.append(trade_findings.enough_trades)
        return [partial(self._check, of_account) for of_account in of_accounts]

    def _check(self, of_account: Callable[[Account], Check | None], candidate: Candidate) -> Check | None:
        return of_account(self._accounts[candidate.outcome.key["features"]])

    def _with_quotes(self, trades: pd.DataFrame, own_prices: Priced) -> pd.DataFrame:
        """Returns the trades on the prices' clock, with those that are still open valued at the last close."""
        trades = trades.assign(column=own_prices.panel.tickers.get_indexer(trades["ticker"]))
        if (trades["column"] < 0).any():
            unusable = trades.loc[trades["column"] < 0, "ticker"].unique()
            raise UserError(
                f"those of {listing(unusable)} cannot be used.", "`learnable read` says why.", setting="prices"
            )
        quotes = self._quotes = quotes_for(trades, own_prices)
        # Against a market that has its dividends, a short that never pays them would have an alpha.
        self.priced = own_prices.valued_by(quotes.closes)
        if hours := quotes.hours_ahead(fills_of(trades)):
            trades[["entered", "exited"]] -= pd.Timedelta(hours=hours)
            self.assumed.append(f"its clock is {abs(hours)} hours {'ahead of' if hours > 0 else 'behind'} the prices'")
        last_closes = quotes.closes[-1, trades["column"]]
        gains = trades["side"] * trades["size"] * trades["contract"] * (last_closes - trades["entry_price"])
        is_unvalued = trades["profit"].isna() & gains.notna()
        trades.loc[is_unvalued, "exited"] = own_prices.panel.times[-1]
        return trades.assign(profit=trades["profit"].fillna(gains))

    def in_words(self) -> str:
        if self._listed.equity is not None:
            return "The file's own equity curve."
        return "Each day's profit, with open trades valued at the close." if self._quotes else "Each day's profit."

    def backtests(self, yardstick: Yardstick) -> Iterator[Backtest]:
        for name, trades in self._trades.items():
            if self._listed.equity is not None:
                yield self._of_own_equity(name, trades, self._listed.equity)
            else:
                yield self._of_trades(name, trades, yardstick.market)
        if self._listed.equity is None and not self._quotes:
            shows = "follows the benchmark as far as these trades did" if yardstick.market else "shows no profit"
            self.assumed.append(f"with no prices, an open trade {shows}")

    def _of_own_equity(self, name: str, trades: pd.DataFrame, equity: pd.Series) -> Backtest:
        days = days_of(equity.index)
        values = equity.to_numpy()
        self._accounts[name] = self._account(name, trades, values[-1] - values[0], values[0], "")
        returns = values[1:] / values[:-1] - 1
        return Backtest(name, days[:-1], days[1:], returns, returns, (returns != 0).astype(float))

    def _of_trades(self, name: str, trades: pd.DataFrame, market: Growth | None) -> Backtest:
        valued = trades[trades["profit"].notna()]
        if valued.empty:
            raise UserError(f"no trade of {name} is closed.", "Give the prices, to value the open ones.")
        last_time = trades[["entered", "exited"]].max(axis=None)
        valued = valued.assign(exited=valued["exited"].fillna(last_time))
        # With no entry, a trade is taken to have been open since the exit before.
        valued["entered"] = valued["entered"].fillna(valued["exited"].sort_values().shift()).fillna(valued["exited"])
        capital, how = self._capital_of(name, valued)
        calendar = self._days_of(valued, market)
        marked = _marked(valued, calendar, capital, is_own_price=self._quotes is not None)
        equity = capital + marked.profits.cumsum()
        if (equity[:-1] <= 0).any():
            day = times_of(calendar.days[equity <= 0])[0]
            advice = ("Give a larger one, as in ", Option("capital", float(f"{2 * (capital - equity.min()):.1g}")), ".")
            raise UserError(f"{name} has lost all of its capital of {capital:,.6g} by {day:%Y-%m-%d}.", *advice)
        self._accounts[name] = self._account(name, trades, valued["profit"].sum(), capital, how)
        weights = marked.holdings[:-1] / equity[:-1, None]
        if self._quotes and calendar.first_row >= 0:
            self._weights[name] = Weights(calendar.first_row, weights)
        returns = marked.profits[1:] / equity[:-1]
        return Backtest(name, calendar.days[:-1], calendar.days[1:], returns, returns, weights.sum(axis=1))

    def _capital_of(self, name: str, trades: pd.DataFrame) -> tuple[float, str]:
        """Returns the capital, and where that is from if nobody gave it."""
        if capital := self._capital or self._listed.capital.get(name):
            return capital, ""
        stakes = trades["size"] * trades["contract"] * trades["entry_price"]
        if not (stakes > 0).all():
            advice = ("Give it, as in ", Option("capital", 10_000), ".")
            raise UserError("the file gives neither its capital, nor each trade's size and price.", *advice)
        # At one moment, an older trade's exit comes before a newer one's entry.
        exits = pd.DataFrame({"time": trades["exited"], "flow": stakes + trades["profit"]})
        entries = pd.DataFrame({"time": trades["entered"], "flow": -stakes})
        flows = pd.concat([entries, exits]).rename_axis("order").sort_values(["time", "order"], kind="stable")
        return float(-flows["flow"].cumsum().min()), "the least that would have paid for every trade"

    def _days_of(self, trades: pd.DataFrame, market: Growth | None) -> _Days:
        """Returns the days to count profit by: those of the prices, or else weekdays, or all for trades on weekends."""
        if self._quotes:
            first = self._quotes.rows_of(trades["entered"]).min() - 1
            rows = np.arange(first, self._quotes.rows_of(trades["exited"]).max() + 1)
            # The first price has no day before it.
            days = self._quotes.days[rows.clip(0)] - (rows < 0)
            return _Days(days, self._quotes.closes[rows.clip(0)], first)
        times = pd.concat([trades["entered"], trades["exited"]]).dt.normalize()
        step = pd.offsets.Day() if (times.dt.day_of_week == 5).any() else pd.offsets.BDay()
        days = days_of(pd.date_range(times.min() - step, step.rollforward(times.max()), freq=step))
        levels = np.exp(market.logs[market.rows_on(days)]) if market else np.ones((len(days), 1))
        return _Days(days, levels)

    def _account(self, name: str, trades: pd.DataFrame, profit: float, capital: float, how: str) -> Account:
        outside = None
        if self._quotes and not np.isnan(self._quotes.highs).all():
            fills = fills_of(trades.assign(size=trades["size"] * trades["contract"]))
            fills["beyond"] = self._quotes.beyond_range(fills)
            outside = fills[fills["beyond"] != 0].sort_values("time", kind="stable")
        listed_profit = trades["listed_profit"].sum() if self._listed.equity is None else profit
        return Account(trades, profit, capital, how, self._listed.totals.get(name), listed_profit, outside)

    def lacks_dividends(self) -> bool:
        if self._listed.equity is not None:
            return False
        return not (self._quotes and self.priced) or self._quotes.has_plain_closes or self.priced.is_price_only

    def weights(self, name: str) -> Weights | None:
        return self._weights.get(name)

    def columns(self, outcome: BacktestOutcome) -> dict[str, float]:
        account = self._accounts[outcome.key["features"]]
        return {"trades": account.number, "net_profit": account.profit, "capital": account.capital}

    def findings(self, row: pd.Series) -> list[str]:
        return trade_findings.findings(self._accounts[row["features"]], self._listed.origin)

    def tables(self, name: str) -> dict[str, Table]:
        return trade_findings.tables(self._accounts[name])


def _marked(trades: pd.DataFrame, calendar: _Days, capital: float, is_own_price: bool) -> Marked:
    """Returns each day's profit. A trade whose own prices are lacking follows the calendar's as far as such trades do.

    Were its profit left to its last day, holding the market would seem to have no beta, and so to be all alpha.
    """
    entered = calendar.days.searchsorted(days_of(trades["entered"])).clip(1, len(calendar.days) - 1)
    exited = calendar.days.searchsorted(days_of(trades["exited"])).clip(1, len(calendar.days) - 1)
    columns = trades["column"].to_numpy()
    profits = trades["profit"].to_numpy()
    units = (trades["side"] * trades["size"] * trades["contract"]).to_numpy()
    entry_prices = trades["entry_price"].to_numpy()
    stakes = units * entry_prices
    follows = np.isnan(stakes) | (stakes == 0) | (not is_own_price)
    if follows.any():
        stakes = np.where(np.isnan(stakes) | (stakes == 0), trades["side"] * capital, stakes)
        closes = calendar.prices[entered, columns]
        moves = calendar.prices[exited, columns] / closes - 1
        slope = _slope((profits / stakes)[follows], moves[follows])
        units = np.where(follows, slope * stakes / closes, units)
        entry_prices = np.where(follows, closes, entry_prices)
    return mark_to_market(OpenTrades(entered, exited, columns, units, entry_prices, profits), calendar.prices)


def _slope(returns: np.ndarray, moves: np.ndarray) -> float:
    """Returns how far the trades' returns follow those moves. With too few to tell, they follow in full."""
    has_moved = moves != 0
    if has_moved.sum() < _FEWEST_FOR_A_SLOPE or not np.ptp(moves[has_moved]):
        return 1.0
    return float(np.polyfit(moves[has_moved], returns[has_moved], 1)[0])


def _in_local_time(listed: TradeList, timezone: str | None) -> pd.DataFrame:
    trades = listed.trades.copy()
    if listed.in_utc and timezone:
        for column in ("entered", "exited"):
            trades[column] = trades[column].dt.tz_localize("UTC").dt.tz_convert(timezone).dt.tz_localize(None)
    return trades


def _with_the_prices_tickers(trades: pd.DataFrame, prices: pd.DataFrame) -> pd.DataFrame:
    """Returns the trades with each ticker as the prices spell it. One series serves trades that name one or none."""
    known = prices["ticker"].unique().astype(str)
    tickers = trades["ticker"]
    # vectorbt's columns are often tickers.
    if (tickers == "").all() and trades["strategy"].str.upper().isin(known).all():
        tickers = trades["strategy"].str.upper()
    if len(known) == 1 and tickers.nunique() <= 1:
        return trades.assign(ticker=known[0])
    tickers = tickers.map(spellings_like(tickers.unique(), known))
    if lacking := sorted(set(tickers).difference(known)):
        problem = f"they lack the traded {listing(lacking, 8)}." if any(lacking) else "the trades name no ticker."
        advice = f"They hold {listing(known, 5)}. Give the prices of what was traded, or give these as the benchmark."
        raise UserError(problem, advice, setting="prices")
    return trades.assign(ticker=tickers)


def _asked_for(trades: pd.DataFrame, asked: Options) -> pd.DataFrame:
    """Returns the trades of the strategies under `use`, or of all."""
    known = trades["strategy"].unique()
    for name in asked.use:
        if name not in known:
            raise UserError(f"no strategy is called '{name}'.", suggest(name, known), setting="use")
    return trades[trades["strategy"].isin(asked.use)] if asked.use else trades
