"""A direction study's findings in plain words, derived from its tables by rule."""

from typing import Any

import pandas as pd

from learnable.errors import listing
from learnable.report.findings import (
    gap_finding,
    limit_of_detection,
    one_class_finding,
    score_clause,
    short_answer,
)
from learnable.splits import PROTOCOLS
from learnable.stats.metrics import AUC
from learnable.stats.outcomes import VARIANT
from learnable.stats.verdicts import LEARNABLE
from learnable.tables import Conclusion, rows_where
from learnable.wording import percent, variant_names

MAX_ROWS = 24


def direction_findings(
    tables: dict[str, pd.DataFrame], confidence: float, cost_bps: float
) -> tuple[Conclusion, list[str]]:
    scores = tables["scores"].assign(name=variant_names(tables["scores"]))
    several = scores["ticker"].nunique() > 1
    if several:
        scores["name"] = scores["name"] + " on " + scores["ticker"]
    protocol = max(scores["protocol"].unique()[::-1], key=lambda name: PROTOCOLS[name].out_of_time)
    rows = rows_where(scores, protocol=protocol)
    chosen = rows[rows["best"]]
    passed = rows_where(chosen, verdict=LEARNABLE)
    best = (passed if len(passed) else chosen).sort_values("cv_auc", ascending=False, kind="stable").iloc[0]
    where = {"ticker": best["ticker"], "protocol": protocol}
    baselines = rows_where(tables["baselines"], **where).assign(name=lambda table: table["features"])
    baseline = baselines.loc[baselines["balanced_accuracy"].fillna(0).idxmax()]

    lead = ""
    if several:
        lead = f"The chosen variant is learnable for {len(passed)} of {len(chosen)} series"
        lead += f" ({listing(passed['ticker'])}). " if len(passed) else ". "
    subject = "Of those, the one" if several and len(passed) else "The variant"
    outcome = "learnable" if best["verdict"] == LEARNABLE else "not shown to be learnable"
    findings = [
        f"{lead}{subject} with the best cross-validation score, {best['name']}, is {outcome}. On "
        f"{best['n_test']:,} later days it {score_clause(best, confidence)}.{limit_of_detection(best)}",
        *_others(rows),
    ]
    if pd.notna(best["balanced_accuracy"]):
        findings += [
            f"Its AUC is {best['cv_auc']:.3f} in cross-validation and {best['auc']:.3f} on the test days.",
            _against_baseline(best, baseline, rows_where(tables["comparisons"], **where)),
            one_class_finding(rows),
            gap_finding(best),
            _traded(best, rows_where(tables["backtest"], **where), cost_bps),
        ]
    answer = short_answer(f"{lead}On later days, the variant that cross-validation chose", best, baseline, confidence)
    return Conclusion(best["verdict"], protocol, answer), findings


def overview(scores: pd.DataFrame, protocol: str) -> tuple[pd.DataFrame, str]:
    several, scores = scores["ticker"].nunique() > 1, rows_where(scores, protocol=protocol)
    scores = scores.assign(variant=variant_names(scores) + scores["best"].map({True: " *", False: ""}))
    scores = scores[scores["best"]] if len(scores) > MAX_ROWS else scores
    table = {
        **({"ticker": scores["ticker"]} if several else {}),
        "variant": scores["variant"],
        "CV AUC": scores["cv_auc"].map(AUC.show),
        "test AUC": scores["auc"].map(AUC.show),
        "accuracy": scores["accuracy"].map(percent),
        "balanced": scores["balanced_accuracy"].map(percent),
        "says up": scores["positive_share"].map(percent),
        "verdict": scores["verdict"],
    }
    return pd.DataFrame(table), f"Under {protocol}; * has the best CV score."


def _others(rows: pd.DataFrame) -> list[str]:
    others = rows[~rows["best"]]
    if others.empty:
        return []
    passed = rows_where(others, verdict=LEARNABLE)
    if passed.empty:
        return ["No variant that cross-validation passed over is shown to be learnable."]
    names = listing(passed["name"], 4)
    return [f"Of the variants that cross-validation passed over, these are learnable: {names}."]


def _against_baseline(best: Any, baseline: Any, comparisons: pd.DataFrame) -> str:
    row = rows_where(comparisons, reference=baseline["name"], **best[VARIANT].to_dict()).iloc[0]
    reading = {
        "better": "beats",
        "worse": "does worse than",
        "cannot be told apart": "cannot be told from",
        "not tested": "could not be tested against",
    }[row["outcome"]]
    return f"It {reading} the best trivial baseline, {baseline['name']} ({percent(baseline['balanced_accuracy'])})."


def _traded(best: Any, backtests: pd.DataFrame, cost_bps: float) -> str:
    own, held = rows_where(backtests, **best[VARIANT].to_dict()).iloc[0], rows_where(backtests, role="baseline").iloc[0]
    reading = "too few days to compare" if pd.isna(own["sharpe_low"]) else "the two cannot be told apart"
    if own["sharpe_over_hold_low"] > 0:
        reading = "better than holding, though with no allowance for the variants tried"
    elif own["sharpe_over_hold_high"] < 0:
        reading = "worse than holding, by more than luck explains"
    return (
        f"Traded long or flat at {cost_bps:g} basis points a trade, it returns {percent(own['total_return'])} against "
        f"{percent(held['total_return'])} for buy and hold, with a Sharpe ratio of {own['sharpe']:.2f} against "
        f"{held['sharpe']:.2f}: {reading}."
    )
