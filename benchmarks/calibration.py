"""How often the verdict is `learnable` on markets whose truth is known, through `learnable.evaluate`.

python benchmarks/calibration.py --markets 200 --jobs 2
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from markets import chart_market, ranking_market, series_market
from scipy.stats import binom
from statsmodels.stats.proportion import proportion_confint

import learnable
from learnable.stats.inference import holm

TICKERS = 200
# Every default variant, splitter and test. Only the cost of a fit is cut: fewer trees, smaller grids.
CHARTS = {
    "task": "charts",
    "universe": {"groups": 2},
    "sweep": [],
    "protocols": ["unseen", "matched"],
    "models": {"xgboost": {"params": {"n_estimators": 30, "max_bin": 64}}},
}
SVMS = {
    "splits": {"cv_splits": 3},
    "models": {
        "linear_svm": {"grid": {"C": [0.01, 1], "penalty": ["l2"]}},
        "rbf_svm": {"grid": {"C": [1], "gamma": [0.01, 0.1]}},
    },
}
# One try, so that no correction for many hides a fault.
LOGISTIC = {"splits": {"cv_splits": 3}, "selectors": ["all"], "models": ["logistic"]}


def level(bars):
    return bars["adj_close"]


def place_in_range(bars):
    return ((bars["close"] - bars["low"]) / (bars["high"] - bars["low"])).fillna(0.5)


def noise(bars, seed):
    return np.random.default_rng(seed).normal(size=len(bars))


def minus_price(bars):
    return -bars["adj_close"]


def minus_last_year(bars):
    return -bars["adj_close"].pct_change(252)


SLOW_SIGNALS = {"signals": [minus_price, minus_last_year]}


def charts(kind, seed):
    prices, classes = chart_market(kind, seed, TICKERS)
    return CHARTS | {"prices": prices, "labels": (classes + 1).rename_axis("ticker").reset_index(name="market_cap")}


def series(market, base=LOGISTIC, **changes):
    return lambda seed: base | {"prices": series_market(market, seed)} | changes


def ranking(kind, seed, **changes):
    """The three known signals, and a model of them, over the last five years."""
    prices = ranking_market(kind, seed, TICKERS)
    model = {"features": ["momentum+reversal+low_volatility"], "models": ["ridge"]}
    return {"task": "ranking", "prices": prices, **model, "splits": {"test_start": prices.index[252].date()}} | changes


RANKING_KINDS = ("unequal_volatilities", "delisted_after_falling", "planted_momentum")
CHART_KINDS = ("no_link", "class_factors", "planted_shape", "planted_volatility")
DEFECTS = ("fund_in_cents", "weekends_interpolated", "stale_spells", "penny_stock", "bounce")
STUDIES = {
    **{kind: partial(charts, kind) for kind in CHART_KINDS},
    "random_walk": series("random_walk", SVMS),
    **{kind: series(kind) for kind in DEFECTS},
    "stochastic_volatility": series("stochastic_volatility", label={"k": 1}),
    "currency_bars": series("currency_bars", features=[place_in_range]),
    "price_level": series("random_walk", features=[level], screening={"adf_level": None}),
    "twenty_deleted_tries": series("random_walk"),
    **{
        f"{name}_{market}": series(market, label=label, **SLOW_SIGNALS)
        for name, label in {
            "5_days": {"horizon": 5},
            "21_days": {"horizon": 21},
            "barrier": {"kind": "barrier"},
        }.items()
        for market in ("random_walk", "drift")
    },
    **{
        f"{signal.__name__}_alone": series("drift", features=[], signals=[signal], label={"horizon": 21})
        for signal in SLOW_SIGNALS["signals"]
    },
    "steady_volatility": series("steady", label={"kind": "volatility"}),
    **{kind: partial(ranking, kind) for kind in RANKING_KINDS},
    "bouncing_stocks": partial(ranking, "bouncing_stocks", label={"horizon": 1}, every=1),
    "weekly_signal": series("weekly_signal", label={"horizon": 5}),
    "autocorrelated": series("autocorrelated", SVMS),
    "reversal_rbf": series("reversal", models=["rbf_svm"], label={"k": 0}),
    "reversal_logistic": series("reversal", label={"k": 0}),
}


def scores_of(kind, seed, changes):
    study = STUDIES[kind](seed) | {"seed": seed} | changes
    if kind != "twenty_deleted_tries":
        return learnable.evaluate(**study, tries=None).scores
    with tempfile.TemporaryDirectory() as folder:
        ideas = (
            {"features": [partial(noise, seed=[seed, idea])], "tries": Path(folder, "tries.csv")} for idea in range(20)
        )
        return pd.concat([learnable.evaluate(**study | idea).scores for idea in ideas], ignore_index=True)


def judge_market(kind, seed, **changes):
    scores = scores_of(kind, seed, changes)
    if "rank_ic" in scores:
        passes = {"ours": scores["verdict"] == "learnable", "label": scores["p_adjusted"] < 0.05}
        return {name: rows.any() for name, rows in passes.items()} | {"scores": scores["rank_ic"].to_numpy()}
    # The binomial test on rows, with Holm's correction for the variants.
    right = (scores["balanced_accuracy"].fillna(0.5) * scores["n_test"]).round()
    naive = pd.Series(2 * binom.sf(right - 1, scores["n_test"], 0.5)).clip(upper=1).groupby(scores["protocol"])
    # Any row counts, baselines too; but a planted shape must be found by a variant.
    counts = (scores["role"] != "baseline") | (kind != "planted_shape")
    main = scores[scores["protocol"] != "matched"]
    return {
        "kind": kind,
        "ours": (counts & (scores["verdict"] == "learnable")).any(),
        "label": (counts & (scores["p_adjusted"] < 0.05)).any(),
        "naive": (counts & (naive.transform(holm) < 0.05)).any(),
        "constant": scores["positive_share"].isin([0, 1]).any(),
        "scores": main["balanced_accuracy"].to_numpy(),
    }


def summarise(kind, outcomes):
    markets = pd.DataFrame(outcomes)
    low, high = proportion_confint(markets["ours"].sum(), len(markets), method="wilson")
    best = np.nanmean(markets["scores"].tolist(), axis=0).max()
    shares = " | ".join(f"{markets[c].mean():.1%}" if c in markets else "" for c in ("label", "naive", "constant"))
    return (
        f"| {kind} | {len(markets)} | {best:.1%} | {markets['ours'].mean():.1%} ({low:.1%} to {high:.1%}) | {shares} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="+", choices=list(STUDIES), default=list(STUDIES))
    parser.add_argument("--markets", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--full-xgboost", action="store_true", help="default trees: about six times slower")
    args = parser.parse_args()
    changes = {"models": ["xgboost"]} if args.full_xgboost else {}
    print("| Market | Seeds | Best mean score | learnable | Score passes | Binomial test | Has a constant variant |")
    with Parallel(args.jobs) as parallel:
        for kind in args.kinds:
            seeds = range(args.first_seed, args.first_seed + args.markets)
            print(summarise(kind, parallel(delayed(judge_market)(kind, seed, **changes) for seed in seeds)), flush=True)


if __name__ == "__main__":
    main()
