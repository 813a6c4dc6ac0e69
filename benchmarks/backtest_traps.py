"""Backtests that look skilful with no skill, and some with a true alpha.

Each function takes a seed, and returns the keywords of `audit`. The market is real: it is the `closes` that are
given, or else the S&P 500 from 1999 to 2018 that comes with `arch`.
"""

from functools import cache

import numpy as np
import pandas as pd
import ranking_traps
from arch.data import frenchdata, sp500
from backtests import crossovers

from learnable.data.simulated import fat_tailed

YEAR = 252
TEN_YEARS = 10 * YEAR


@cache
def index_closes():
    return sp500.load()["Adj Close"]


def market_of(closes):
    return (index_closes() if closes is None else closes).rename("adj_close").rename_axis("date")


def some_years(closes, rng, days=TEN_YEARS):
    """Returns the market's closes over a stretch that is drawn by lot, and its returns."""
    closes = market_of(closes)
    first = rng.integers(len(closes) - days)
    closes = closes.iloc[first : first + days + 1]
    return closes, closes.pct_change().iloc[1:]


def of_returns(returns, closes, **options):
    return {"scores": returns.rename("strategy"), "values": "returns", "benchmark": closes, **options}


def mostly_held(seed, closes=None, kind="returns"):
    """The market, held on a random 90% of the days."""
    closes = market_of(closes)
    held = pd.Series(np.random.default_rng(seed).random(len(closes)) < 0.9, closes.index, float)
    if kind == "positions":
        return {"scores": held.rename("position"), "prices": closes, "cost_bps": 0}
    return of_returns((held * closes.pct_change()).iloc[1:], closes)


def mostly_held_as_trades(seed, closes=None):
    """The market, held for months at a time with short breaks. Only the closed trades and a benchmark are given."""
    rng = np.random.default_rng(seed)
    closes = market_of(closes)
    edges = np.column_stack([rng.integers(1, 20, 200), rng.integers(20, 160, 200)]).cumsum().reshape(-1, 2)
    entries, exits = (closes.iloc[rows] for rows in edges[edges[:, 1] < len(closes)].T)
    stakes = 10_000 * np.append(1, np.cumprod(exits.to_numpy() / entries.to_numpy())[:-1])
    trades = {"entry date": entries.index, "exit date": exits.index, "size": stakes / entries.to_numpy()}
    trades |= {"entry price": entries.to_numpy(), "exit price": exits.to_numpy()}
    return {"scores": pd.DataFrame(trades), "benchmark": closes}


def treasury_bills(seed, closes=None, bills=None):
    """A money fund, which earns the bill rate, up to a quarter of a point more or less, and a trace of noise."""
    rng = np.random.default_rng(seed)
    if bills is None:
        french = frenchdata.load()["RF"].to_numpy()
        bills = pd.Series(french / 100, pd.date_range("1926-07-31", periods=len(french), freq="ME"))["2000":]
    a_year = len(bills) / ((bills.index[-1] - bills.index[0]).days / 365.25)
    returns = bills + rng.uniform(-0.0025, 0.0025) / a_year + rng.normal(0, 0.001 / np.sqrt(a_year), len(bills))
    return of_returns(returns, "cash", unit="fraction")


def stale_noise(seed, closes=None, days=5):
    """Noise that is averaged over some days."""
    rng = np.random.default_rng(seed)
    closes, market = some_years(closes, rng)
    noise = pd.Series(0.01 * fat_tailed(rng, len(market)), market.index)
    return of_returns(noise.rolling(days).mean().dropna(), closes, cash=0)


def stale_market(seed, closes=None):
    """The market and a little noise, averaged over five days. Against the same day's market its beta is 0.2."""
    rng = np.random.default_rng(seed)
    closes, market = some_years(closes, rng)
    returns = market + 0.002 * fat_tailed(rng, len(market))
    return of_returns(returns.rolling(5).mean().dropna(), closes, cash=0)


def skewed_bets(seed, closes=None, odds=50):
    """250 fair bets, one a day, which win 1 so many times for each loss of as much."""
    profits = np.where(np.random.default_rng(seed).random(250) < 1 / (odds + 1), -odds, 1)
    days = pd.bdate_range("2021-01-04", periods=250)
    trades = pd.DataFrame({"entry date": days, "exit date": days, "profit": profits})
    return {"scores": trades, "benchmark": "cash", "capital": 2000}


def free_leverage(seed, closes=None):
    """Twice the market, borrowed for nothing, and a little noise."""
    rng = np.random.default_rng(seed)
    closes, market = some_years(closes, rng)
    return of_returns(2 * market + 0.0005 * fat_tailed(rng, len(market)), closes)


def walk(rng, yearly_drift=0.0):
    days = pd.bdate_range(end="2018-12-31", periods=TEN_YEARS, name="date")
    return pd.Series(
        1000 * np.cumprod(1 + yearly_drift / YEAR + 0.01 * fat_tailed(rng, len(days))), days, name="adj_close"
    )


def buys_the_dips(seed, closes=None, kind="returns"):
    """On a random walk, it holds the more, the further the price lies under its mean so far."""
    closes = walk(np.random.default_rng(seed))
    position = (5 * (1 - closes / closes.expanding().mean())).clip(-2, 2)
    if kind == "positions":
        return {"scores": position.rename("position"), "prices": closes, "cost_bps": 0}
    return of_returns((position.shift() * closes.pct_change()).dropna(), closes, cash=0)


def best_of_many(seed, closes=None):
    """190 crossovers on a random walk that rises."""
    closes = walk(np.random.default_rng(seed), yearly_drift=0.08)
    return {"scores": crossovers(closes, step=10, longest=200), "prices": closes, "cost_bps": 0}


def as_weights(seed, closes=None, market=ranking_traps.thin_stocks):
    """One of the rankings with nothing to earn, long its top fifth and short its bottom one."""
    study = market(seed)
    places = study["scores"].rank(axis="columns", pct=True)
    sides = [side.div(side.sum(axis="columns"), axis="index") for side in (places > 0.8, places <= 0.2)]
    return {"scores": (sides[0] - sides[1]).dropna(), "prices": study["prices"], "values": "positions", "cost_bps": 0}


def against_the_bounce(seed, closes=None):
    """Against each day's move, at that very close, where closes bounce between bid and ask."""
    rng = np.random.default_rng(seed)
    closes = walk(rng) * (1 + 0.002 * rng.choice([-1, 1], TEN_YEARS))
    return {"scores": -np.sign(closes.diff()).rename("position"), "prices": closes, "delay": 0, "cost_bps": 0}


def true_alpha(seed, closes=None, monthly=False):
    """Half the market and noise of its own, with an alpha whose expected t is 3."""
    rng = np.random.default_rng(seed)
    closes, market = some_years(closes, rng)
    returns = 0.5 * market + 0.006 * (fat_tailed(rng, len(market)) + 3 / np.sqrt(len(market)))
    if monthly:
        returns = (1 + returns).resample("ME").prod().iloc[1:-1] - 1
    return of_returns(returns, closes, cash=0)


def true_timing(seed, closes=None):
    """Long or short, on a hint of each next day whose expected t is 3."""
    rng = np.random.default_rng(seed)
    closes = walk(rng, yearly_drift=0.08)
    position = pd.Series(rng.choice([-1.0, 1.0], len(closes)), closes.index, name="position")
    edge = position.shift().fillna(0) * 0.01 * 3 / np.sqrt(len(closes))
    closes = 1000 * (1 + closes.pct_change().fillna(0) + edge).cumprod().rename("adj_close")
    return {"scores": position, "prices": closes, "cost_bps": 0, "delay": 0}
