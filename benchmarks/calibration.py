"""How often the verdict is `learnable` on markets whose truth is known.

python benchmarks/calibration.py --markets 200 --jobs 2
"""

import argparse

import pandas as pd
from joblib import Memory, Parallel, delayed
from markets import chart_market, series_market
from scipy.stats import binom
from statsmodels.stats.proportion import proportion_confint

from learnable.analysis.charts import chart_results
from learnable.analysis.direction import direction_results
from learnable.config.load import load_settings
from learnable.data.cleaning import clean_prices
from learnable.inmemory import fit_charts, fit_direction
from learnable.stats.inference import holm
from learnable.stats.scoring import score_table
from learnable.tasks import charts, direction

CHART_KINDS = ("no_link", "class_factors", "planted_shape", "planted_volatility")
SERIES_KINDS = ("random_walk", "autocorrelated", "fund_in_cents", "weekends_interpolated")
# Every default variant, splitter and test. Only the cost of a fit is cut: fewer trees, smaller grids.
CONFIG = {
    "studies": {
        "market_cap": {"sweep": {"terms": []}, "protocols": ["unseen", "matched"]},
        "direction": {"splits": {"cv_splits": 3}},
    },
    "models": {
        "xgboost": {"params": {"n_estimators": 30, "max_bin": 64}},
        "linear_svm": {"grid": {"C": [0.01, 1], "penalty": ["l2"]}},
        "rbf_svm": {"grid": {"C": [1], "gamma": [0.01, 0.1]}},
    },
}


def fit_market(kind, seed, config, tickers):
    settings = load_settings(config, {"seed": seed})
    if kind in CHART_KINDS:
        study = settings.studies["market_cap"]
        prices, classes = chart_market(kind, seed, tickers)
        prices = clean_prices(prices).frame
        samples, windows, _ = charts.make_samples(prices, classes, study.windows.length, study.windows.shift)
        return samples, list(fit_charts(samples, windows, study, settings))
    study = settings.studies["direction"]
    prices = clean_prices(series_market(kind, seed)).frame
    samples, days, _ = direction.make_samples(
        prices, study.label.k, study.label.window, study.technical.lookback, None, None
    )
    return samples, list(fit_direction(samples, days, study, settings))


def judge_market(kind, seed, config=CONFIG, tickers=200, fit=fit_market):
    settings = load_settings(config)
    statistics = settings.statistics
    samples, fits = fit(kind, seed, config, tickers)
    if kind in CHART_KINDS:
        windows = settings.studies["market_cap"].windows
        results = chart_results(fits, samples, windows.length, windows.shift)
    else:
        results = direction_results(fits, samples, statistics.model_dump(), seed)
    scores = score_table(results, statistics.alpha, statistics.confidence)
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
        "naive": (counts & (naive < statistics.alpha)).any(),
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
    parser.add_argument("--cache", help="keep the fits here, to resume; empty it after changing a model or market")
    args = parser.parse_args()
    config = CONFIG | {"models": CONFIG["models"] | {"xgboost": {}}} if args.full_xgboost else CONFIG
    fit = Memory(args.cache, verbose=0).cache(fit_market)
    seeds = range(args.first_seed, args.first_seed + args.markets)
    work = (delayed(judge_market)(kind, seed, config, fit=fit) for kind in args.kinds for seed in seeds)
    print(summarise(Parallel(args.jobs)(work)))


if __name__ == "__main__":
    main()
