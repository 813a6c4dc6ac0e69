"""Settles the benchmark, the factors and the interest from an audit's options."""

from typing import NamedTuple

import pandas as pd

from learnable.auditing.backtests.brought import Brought
from learnable.auditing.backtests.kinds import CASH
from learnable.auditing.backtests.yardstick import Yardstick
from learnable.auditing.options import Options
from learnable.core.errors import Option, UserError
from learnable.core.wording import counted, percent
from learnable.data.factors import Benchmark, Factors, read_benchmark, read_factors
from learnable.data.growth import Growth, days_of
from learnable.data.interest import at_fixed_rate, fixed_rate, read_interest, us_bills
from learnable.study.source_names import source_name


class _Interest(NamedTuple):
    growth: Growth | None
    in_words: str


def require_a_yardstick(asked: Options) -> None:
    """Refuses to judge a backtest against nothing."""
    if asked.benchmark is None and asked.factors is None and asked.prices is None:
        raise UserError(
            "a backtest is judged by its alpha, since holding a market that rose is no skill. Say against what.",
            "Give a market's prices or returns, as in ",
            Option("benchmark", "SPY.csv"),
            ", or factors, as in ",
            Option("factors", "factors.csv"),
            ". If it holds no market, set ",
            Option("benchmark", CASH),
            ".",
        )


def yardstick_for(brought: Brought, asked: Options, own_benchmark: Benchmark | None) -> Yardstick:
    """Returns what to measure against. The market is the benchmark, or else that of the factors or the prices."""
    factors = None if asked.factors is None else read_factors(asked.factors, asked.score_settings)
    interest = _interest(brought, asked, factors)
    yardstick = Yardstick(
        market=None,
        factors=factors.all if factors else None,
        interest=interest.growth,
        market_interest=factors.interest if factors and factors.interest else interest.growth,
        first_day=int(days_of(pd.DatetimeIndex([asked.trained_until]))[0]) if asked.trained_until else None,
        in_words=CASH,
        bills=_cost_of_money(brought, asked, factors, interest),
        assumed=[interest.in_words],
        notes=list(factors.notes) if factors else [],
    )
    prices = brought.priced
    is_against_cash = isinstance(asked.benchmark, str) and asked.benchmark.strip().lower() == CASH
    if asked.benchmark is not None and not is_against_cash:
        benchmark = own_benchmark or read_benchmark(asked.benchmark, asked.score_settings)
        yardstick.market = benchmark.growth
        yardstick.in_words = (
            "its benchmark" if source_name(asked.benchmark) == "a frame" else source_name(asked.benchmark)
        )
        yardstick.dividend_side = benchmark.is_price_only - brought.lacks_dividends()
        yardstick.notes += benchmark.notes
    elif factors and factors.market and not is_against_cash:
        yardstick.factors = factors.others
        yardstick.market = factors.market
        yardstick.market_interest = factors.interest
        yardstick.in_words = "the market"
        yardstick.dividend_side = -brought.lacks_dividends()
    elif prices and not is_against_cash:
        yardstick.market = prices.market()
        yardstick.in_words = prices.market_in_words()
        # What is traded at these prices lacks the same dividends.
        yardstick.dividend_side = int(prices.is_price_only and brought.includes_interest)
    elif factors and not is_against_cash:
        yardstick.lacks_a_market = True
    if yardstick.factors and yardstick.factors.names:
        count = len(yardstick.factors.names)
        yardstick.in_words += f" and {counted(count, 'more factor' if yardstick.market else 'factor')}"
    if prices:
        is_the_market = asked.benchmark is None and not (factors and factors.market)
        held_alike = prices.held_alike()
        yardstick.held_alike = None if is_the_market and len(held_alike.names) == 1 else held_alike
    return yardstick


def _cost_of_money(brought: Brought, asked: Options, factors: Factors | None, taken: _Interest) -> Growth | None:
    """Returns the true rate, as far as it is known. That long-short returns include none says nothing about it."""
    if factors and factors.interest:
        return factors.interest
    if asked.cash is None or (brought.includes_interest and taken.growth is None):
        return us_bills()
    return taken.growth


def _interest(brought: Brought, asked: Options, factors: Factors | None) -> _Interest:
    """Returns the interest to take out. Positions and trades earn none on their cash, unless a rate is known."""
    rate = None if asked.cash is None else fixed_rate(asked.cash)
    if rate == 0:
        return _Interest(None, "no interest is taken out")
    if rate is not None:
        growth, words = at_fixed_rate(rate), f"{percent(rate)} a year"
    elif asked.cash is not None:
        growth, words = read_interest(asked.cash, asked.score_settings)
    elif factors and factors.interest:
        growth, words = factors.interest, "the factors' RF"
    elif brought.includes_interest:
        growth, words = us_bills(), "the US bill rate"
    else:
        return _Interest(None, "cash earns nothing")
    if brought.includes_interest and asked.cash is None:
        return _Interest(
            growth, f"they include interest at {words}, which is taken out (for long-short returns, `--cash 0`)"
        )
    return _Interest(growth, f"interest is taken out, at {words}")
