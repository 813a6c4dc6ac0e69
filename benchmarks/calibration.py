"""How often each verdict is given on markets whose truth is known, through `learnable.evaluate` and `learnable.audit`.

python benchmarks/calibration.py --markets 200 --jobs 2 --sp500 data/sp500/prices.parquet
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import ranking_traps
import series_traps
from joblib import Parallel, delayed
from markets import chart_market, ranking_market, series_market, walks_with_their_last_caps
from scipy.stats import binom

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
VERDICTS = ["learnable", "below costs", "suspect"]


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


def last_caps(seed):
    """One model, which is the best at seeing whether a chart rose."""
    prices, caps = walks_with_their_last_caps(seed, 3 * TICKERS)
    one_try = {"features": ["raw"], "baselines": [], "models": ["logistic"], "protocols": ["unseen"], "sweep": []}
    return one_try | {"task": "charts", "prices": prices, "labels": caps}


def series(market, base=LOGISTIC, **changes):
    return lambda seed: base | {"prices": series_market(market, seed)} | changes


def ranking(kind, seed, **changes):
    """The three known signals, and a model of them, over the last five years."""
    prices = ranking_market(kind, seed, TICKERS)
    model = {"features": ["momentum+reversal+low_volatility"], "models": ["ridge"]}
    return {"task": "ranking", "prices": prices, **model, "splits": {"test_start": prices.index[252].date()}} | changes


def at_the_detectable_edge(make, edge_to_strength, seed):
    """Returns the market whose edge is the one that the audit of an empty one called detectable."""
    empty = learnable.audit(**make([seed, 1], 0.0), tries=None)
    return make(seed, edge_to_strength(np.nan_to_num(empty.scores["detectable_edge"].item())))


RANKING_KINDS = ("unequal_volatilities", "delisted_after_falling", "planted_momentum")
CHART_KINDS = ("no_link", "class_factors", "planted_shape", "planted_volatility")
DEFECTS = ("fund_in_cents", "weekends_interpolated", "stale_spells", "penny_stock", "bounce")
STUDIES = {
    **{kind: partial(charts, kind) for kind in CHART_KINDS},
    "last_caps": last_caps,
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
    "smoothed_label": series_traps.smoothed_label,
    "own_threshold": series_traps.own_threshold,
    "bounce_with_own_label": series_traps.bounce_with_own_label,
    "leak_with_own_label": series_traps.leak_with_own_label,
    "copied_opens": series_traps.copied_opens,
    "some_copied_opens": partial(series_traps.copied_opens, share=1 / 6),
    "carry": series_traps.carry,
    "undeclared_training": series_traps.trained_on_the_first_dates,
    "declared_training": partial(series_traps.trained_on_the_first_dates, is_declared=True),
    **{f"faint_{size}": partial(series_traps.faint, correlation=size) for size in (0.06, 0.09, 0.12)},
    # A normal score with this correlation calls the sign rightly by that much more often than a coin.
    "detectable_in_a_series": partial(at_the_detectable_edge, series_traps.faint, lambda edge: np.sin(np.pi * edge)),
    "thin_stocks": ranking_traps.thin_stocks,
    "penny_reversal": ranking_traps.penny_stocks,
    "penny_momentum": partial(ranking_traps.penny_stocks, sign=1),
    "price_limits": ranking_traps.price_limits,
    "real_but_costly": ranking_traps.real_but_costly,
    "beta_in_a_rising_market": ranking_traps.beta_in_a_rising_market,
    "top_betas": lambda seed: ranking_traps.beta_in_a_rising_market(seed) | {"side": "long_only", "top": 10},
    "large_stocks_by_cap": ranking_traps.large_stocks_by_cap,
    "a_factors_premium": ranking_traps.a_factors_premium,
    "fallen_survivors": ranking_traps.survivors,
    "volatile_survivors": partial(ranking_traps.survivors, signal="volatility"),
    "dividend_column": partial(ranking_traps.missing_dividends, has_a_column=True),
    "missing_dividends": partial(ranking_traps.missing_dividends, has_a_column=False),
    "noisy_closes": ranking_traps.noisy_closes,
    "rising_betas": ranking_traps.betas_that_rise_after_a_fall,
    "volatility_premium": ranking_traps.volatility_premium,
    "detectable_in_a_ranking": partial(at_the_detectable_edge, ranking_traps.real_but_costly, float),
    "dates_in_bursts": ranking_traps.dates_in_bursts,
    "sector_bet": ranking_traps.sector_bet,
    "six_year_sector_bet": partial(ranking_traps.sector_bet, days=ranking_traps.DAYS),
}
# The test that knows the answer, for the markets that have one.
ORACLES = {
    **{kind: series_traps.faint_is_found_by_a_t_test for kind in STUDIES if kind.startswith("faint")},
    "volatility_premium": ranking_traps.premium_is_found_by_a_t_test,
}
REAL = "sp500_with_no_members"


def scores_of(kind, study, seed):
    if "scores" in study:
        return learnable.audit(**study, tries=None).scores
    if kind != "twenty_deleted_tries":
        return learnable.evaluate(**study, tries=None).scores
    with tempfile.TemporaryDirectory() as folder:
        ideas = (
            {"features": [partial(noise, seed=[seed, idea])], "tries": Path(folder, "tries.csv")} for idea in range(20)
        )
        return pd.concat([learnable.evaluate(**study | idea).scores for idea in ideas], ignore_index=True)


def judge_market(kind, seed, sp500=None, **changes):
    """Returns, for each verdict and for each simpler test, whether any row of one market's scores has it."""
    study = (
        ranking_traps.real_stocks_with_no_members(seed, ranking_traps.read_once(sp500))
        if kind == REAL
        else STUDIES[kind](seed)
    )
    scores = scores_of(kind, study | {"seed": seed} | changes, seed)
    if kind == "planted_shape":
        # Elsewhere baselines count too, but a planted shape must be found by a variant.
        scores = scores[scores["role"] != "baseline"]
    passes = {verdict: scores["verdict"] == verdict for verdict in VERDICTS}
    passes["found"] = passes["learnable"] | passes["below costs"]
    passes["score alone"] = scores["p_adjusted"] < 0.05
    if "balanced_accuracy" in scores:
        passes["binomial"] = binomial_p_values(scores) < 0.05
    if kind == "dates_in_bursts" or kind.endswith("sector_bet"):
        for metric in scores.columns.intersection(["rank_ic", "alpha_gross"]):
            passes[f"{metric} covers 0"] = (scores[f"{metric}_low"] <= 0) & (scores[f"{metric}_high"] >= 0)
    judged = {name: rows.any() for name, rows in passes.items()}
    return judged | {"oracle": ORACLES[kind](study)} if kind in ORACLES else judged


def binomial_p_values(scores):
    """Returns those of the usual test on rows, with Holm's correction for the variants."""
    right = (scores["balanced_accuracy"].fillna(0.5) * scores["n_test"]).round()
    alone = pd.Series(2 * binom.sf(right - 1, scores["n_test"], 0.5), scores.index).clip(upper=1)
    return alone.groupby(scores["protocol"]).transform(holm)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="+", choices=[*STUDIES, REAL])
    parser.add_argument("--markets", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--sp500", help="prices of past and present members, for the one row that is on real data")
    parser.add_argument("--full-xgboost", action="store_true", help="default trees: about six times slower")
    args = parser.parse_args()
    changes = {"models": ["xgboost"]} if args.full_xgboost else {}
    seeds = range(args.first_seed, args.first_seed + args.markets)
    with Parallel(args.jobs) as parallel:
        for kind in args.kinds or [*STUDIES, *([REAL] if args.sp500 else [])]:
            markets = pd.DataFrame(parallel(delayed(judge_market)(kind, seed, args.sp500, **changes) for seed in seeds))
            shares = ", ".join(f"{name} {share:.1%}" for name, share in markets.mean().items())
            print(f"{kind}, {len(markets)} markets: {shares}", flush=True)


if __name__ == "__main__":
    main()
