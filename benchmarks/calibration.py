"""How often the verdict is `learnable` on markets whose truth is known.

python benchmarks/calibration.py --markets 200 --jobs 2
"""

import argparse

import pandas as pd
from joblib import Parallel, delayed
from markets import chart_market, series_market
from scipy.stats import binom
from statsmodels.stats.proportion import proportion_confint

import learnable
from learnable.stats.inference import holm

CHART_KINDS = ("no_link", "class_factors", "planted_shape", "planted_volatility")
SERIES_KINDS = ("random_walk", "autocorrelated", "fund_in_cents", "weekends_interpolated")
# Every default variant, splitter and test. Only the cost of a fit is cut: fewer trees, smaller grids.
CHARTS = {
    "task": "charts",
    "universe": {"groups": 2},
    "sweep": [],
    "protocols": ["unseen", "matched"],
    "models": {"xgboost": {"params": {"n_estimators": 30, "max_bin": 64}}},
}
SERIES = {
    "splits": {"cv_splits": 3},
    "models": {
        "linear_svm": {"grid": {"C": [0.01, 1], "penalty": ["l2"]}},
        "rbf_svm": {"grid": {"C": [1], "gamma": [0.01, 0.1]}},
    },
}
TICKERS = 200


def judge_market(kind, seed, **changes):
    if kind in CHART_KINDS:
        prices, classes = chart_market(kind, seed, TICKERS)
        study = CHARTS | {"labels": (classes + 1).rename_axis("ticker").reset_index(name="market_cap")}
    else:
        prices, study = series_market(kind, seed), SERIES
    scores = learnable.evaluate(prices, seed=seed, **study | changes).scores
    # The binomial test on rows, given the same correction for the number of variants.
    right = (scores["balanced_accuracy"].fillna(0.5) * scores["n_test"]).round()
    naive = (
        pd.Series(2 * binom.sf(right - 1, scores["n_test"], 0.5))
        .clip(upper=1)
        .groupby(scores["protocol"])
        .transform(holm)
    )
    # Any row counts, baselines too; but a planted shape must be found by a variant.
    counts = (scores["role"] != "baseline") | (kind != "planted_shape")
    main = scores[scores["protocol"] != "matched"]
    return {
        "kind": kind,
        "ours": (counts & (scores["verdict"] == "learnable")).any(),
        "naive": (counts & (naive < 0.05)).any(),
        "covers_chance": ((main["balanced_accuracy_low"] <= 0.5) & (main["balanced_accuracy_high"] >= 0.5)).mean(),
        **{("score", row.features, row.selector, row.model): row.balanced_accuracy for row in main.itertuples()},
    }


def summarise(outcomes):
    rows = []
    for kind, markets in pd.DataFrame(outcomes).groupby("kind", sort=False):
        low, high = proportion_confint(markets["ours"].sum(), len(markets), method="wilson")
        scores = markets[[column for column in markets if column[0] == "score"]]
        rows.append(
            {
                "market": kind,
                "markets": len(markets),
                "best mean score": f"{scores.mean().max():.1%}",
                "learnable": f"{markets['ours'].mean():.1%} ({low:.1%} to {high:.1%})",
                "binomial test": f"{markets['naive'].mean():.1%}",
                "intervals that hold 50%": f"{markets['covers_chance'].mean():.1%}",
            }
        )
    return pd.DataFrame(rows).to_markdown(index=False)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    kinds = CHART_KINDS + SERIES_KINDS
    parser.add_argument("--kinds", nargs="+", choices=kinds, default=kinds)
    parser.add_argument("--markets", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--full-xgboost", action="store_true", help="default trees: about six times slower")
    args = parser.parse_args()
    changes = {"models": ["xgboost"]} if args.full_xgboost else {}
    seeds = range(args.first_seed, args.first_seed + args.markets)
    work = (delayed(judge_market)(kind, seed, **changes) for kind in args.kinds for seed in seeds)
    print(summarise(Parallel(args.jobs)(work)))


if __name__ == "__main__":
    main()
