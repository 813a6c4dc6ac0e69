"""How often a backtest whose truth is known is `learnable`, through `learnable.audit`.

python benchmarks/backtest_calibration.py --closes SPY.csv --bills DGS3MO.csv
"""

import argparse
from functools import partial

import backtest_traps as traps
import numpy as np
import pandas as pd
import ranking_traps
from joblib import Parallel, delayed

import learnable

BACKTESTS = {
    "mostly_held": traps.mostly_held,
    "mostly_held_as_positions": partial(traps.mostly_held, kind="positions"),
    "mostly_held_as_trades": traps.mostly_held_as_trades,
    "treasury_bills": traps.treasury_bills,
    "stale_noise": traps.stale_noise,
    "stale_noise_21_days": partial(traps.stale_noise, days=21),
    "stale_market": traps.stale_market,
    "skewed_bets": traps.skewed_bets,
    "skewed_bets_200_to_1": partial(traps.skewed_bets, odds=200),
    "free_leverage": traps.free_leverage,
    "buys_the_dips": traps.buys_the_dips,
    "buys_the_dips_as_positions": partial(traps.buys_the_dips, kind="positions"),
    "best_of_many": traps.best_of_many,
    "against_the_bounce": traps.against_the_bounce,
    **{
        f"{market.__name__}_as_weights": partial(traps.as_weights, market=market)
        for market in (ranking_traps.thin_stocks, ranking_traps.noisy_closes, ranking_traps.survivors)
    },
    "true_alpha": traps.true_alpha,
    "true_alpha_monthly": partial(traps.true_alpha, monthly=True),
    "true_timing": traps.true_timing,
}


def judge_backtest(kind, seed, closes=None, bills=None):
    """Returns whether any try is learnable or suspect, and whether a plain t-test of its mean return passes."""
    make = partial(BACKTESTS[kind], bills=bills) if kind == "treasury_bills" else BACKTESTS[kind]
    result = learnable.audit(**make(seed, closes), tries=None)
    returns = result.samples.groupby("features")["net_return"]
    t_values = returns.mean() / returns.std() * np.sqrt(returns.size())
    verdicts = set(result.scores["verdict"])
    return {"learnable": "learnable" in verdicts, "suspect": "suspect" in verdicts, "t-test": (t_values > 1.96).any()}


def daily_bills(path):
    """Returns each day's return of FRED's yields, which are in percent a year."""
    yields = pd.read_csv(path, index_col=0, parse_dates=True).iloc[:, 0].dropna()[:"2024"]
    return (yields.shift() / 100 * yields.index.to_series().diff().dt.days / 365).dropna()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="+", choices=BACKTESTS, default=BACKTESTS)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--closes", help="a market's prices as Yahoo's CSV, in place of the S&P 500 of `arch`")
    parser.add_argument("--bills", help="bill yields as FRED's CSV, in place of French's monthly returns")
    args = parser.parse_args()
    closes = pd.read_csv(args.closes, index_col=0, parse_dates=True)["Adj Close"] if args.closes else None
    bills = daily_bills(args.bills) if args.bills else None
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    with Parallel(args.jobs) as parallel:
        for kind in args.kinds:
            judged = pd.DataFrame(parallel(delayed(judge_backtest)(kind, seed, closes, bills) for seed in seeds))
            shares = ", ".join(f"{name} {share:.1%}" for name, share in judged.mean().items())
            print(f"{kind}, {len(judged)} seeds: {shares}", flush=True)


if __name__ == "__main__":
    main()
