"""How often the best of many random formulas is `learnable`, on markets whose truth is known.

python benchmarks/formula_calibration.py --markets 100 --jobs 2

Each seed draws a new market and new formulas, and runs them through `learnable.evaluate`.
"""

import argparse

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from markets import series_market
from random_formulas import random_formulas
from ranking_traps import returns_of

import learnable
from learnable.data.simulated import to_bars

# Stocks and days. The less data, the harder it is to get small p-values right, and the less can be found.
SMALL = (60, 1008)
USUAL = (100, 1512)
HORIZON = 5
PLANTED = "volume / mean(volume, 15)"
RANK_IC = 0.05
# With these markets' fat tails and betas, the rank IC that a shift of one usual standard deviation gives.
_RANK_IC_A_DEVIATION = 1.06


def stocks(seed, size=SMALL, rank_ic=0.0, has_defects=False):
    """Returns bars in cents, of stocks whose volatilities differ and that leave when they have lost three quarters.

    Each has the same expected return, unless an edge is planted. With defects, closes bounce between bid and ask, some
    stocks do not trade every day, and some cost under a dollar.
    """
    rng = np.random.default_rng(seed)
    count, days = size
    volatility = np.exp(rng.uniform(np.log(0.01), np.log(0.035), count))
    returns, _ = returns_of(rng, days, count, volatility)
    # As in real markets, more is traded on the days of large moves.
    volume = pd.DataFrame(rng.lognormal(rng.normal(12, 1, count), 0.4, returns.shape) * (1 + 20 * np.abs(returns)))
    planted = (volume / volume.rolling(15).mean()).rank(axis=1, pct=True)
    scores = ((planted - 0.5) * np.sqrt(12)).fillna(0).to_numpy()
    # A stock is bought at the close after a date is ranked.
    held = scores[::HORIZON].repeat(HORIZON, axis=0)[: days - 2]
    returns[2:] += rank_ic / _RANK_IC_A_DEVIATION * np.median(volatility) / np.sqrt(HORIZON) * held
    caps = rng.normal(size=count) - 8 * (has_defects * rng.random(count) > 0.85)
    bars = to_bars(rng, np.log1p(returns), caps).assign(volume=volume.to_numpy().T.ravel().round())
    if has_defects:
        bars = _with_defects(rng, bars, count, days)
    has_fallen = bars["close"] < 0.25 * bars.groupby("ticker")["close"].cummax()
    return bars[has_fallen.groupby(bars["ticker"]).cumsum() <= has_fallen].drop(columns="adj_close")


def _with_defects(rng, bars, count, days):
    def of_each_stock(low, high):
        return rng.uniform(low, high, count).repeat(days)

    close = (bars["close"] * (1 + of_each_stock(0, 0.005) * rng.choice([-1, 1], len(bars)))).round(2).clip(0.01)
    bars = bars.assign(close=close, high=np.maximum(bars["high"], close), low=np.minimum(bars["low"], close))
    is_idle = (rng.random(len(bars)) < of_each_stock(-0.4, 0.2)) & bars["ticker"].duplicated()
    last_close = close.mask(is_idle).ffill()
    for field in ("open", "high", "low", "close"):
        bars[field] = bars[field].mask(is_idle, last_close)
    return bars.assign(volume=bars["volume"].mask(is_idle, 0))


def ranking(seed, count, **market):
    formulas = random_formulas(count - 1, seed) | {"planted": PLANTED}
    return {"prices": stocks(seed, **market), "task": "ranking", "signals": formulas, "label": {"horizon": HORIZON}}


def series(seed, count):
    fields = ("open", "high", "low", "close", "returns")
    return {
        "prices": series_market("drift", seed),
        "signals": random_formulas(count, seed, fields, across_stocks=False),
    }


STUDIES = {
    "stocks": ranking,
    "stocks_with_defects": lambda seed, count: ranking(seed, count, has_defects=True),
    "series": series,
    "planted": lambda seed, count: ranking(seed, count, size=USUAL, rank_ic=RANK_IC),
}


def judge_market(kind, seed, count=1000):
    """Returns whether any formula has each verdict, whether any passes as if alone, and how the planted one does."""
    scores = learnable.evaluate(**STUDIES[kind](seed, count), features=[], seed=seed, tries=None).scores
    judged = {verdict: (scores["verdict"] == verdict).any() for verdict in ("learnable", "below costs", "suspect")}
    judged["passes as the only try"] = (scores["alpha_gross_p_value"] < 0.05).any()
    if kind == "planted":
        planted = scores.set_index("features").loc["planted"]
        judged["the planted one is learnable"] = planted["verdict"] == "learnable"
        judged["its rank IC"] = planted["rank_ic"]
    return judged


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kinds", nargs="+", choices=STUDIES, default=list(STUDIES))
    parser.add_argument("--markets", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--formulas", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.markets)
    with Parallel(args.jobs) as parallel:
        for kind in args.kinds:
            markets = pd.DataFrame(parallel(delayed(judge_market)(kind, seed, args.formulas) for seed in seeds))
            shares = ", ".join(f"{name} {share:.1%}" for name, share in markets.mean().items())
            print(f"{kind}, {len(markets)} markets: {shares}", flush=True)


if __name__ == "__main__":
    main()
