"""A direction study's findings in plain words, derived from its tables by rule."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from learnable.errors import listing
from learnable.report.findings import (
    WHAT_TO_CHECK,
    gap_finding,
    limit_of_detection,
    one_class_finding,
    score_clause,
    tries_finding,
)
from learnable.splits import PROTOCOLS
from learnable.stats.metrics import AUC, SPREAD
from learnable.stats.outcomes import VARIANT
from learnable.stats.verdicts import BY_INTEREST, LABEL_ONLY, LEARNABLE, NOT_SHOWN, SUSPECT
from learnable.tables import Conclusion, rows_where
from learnable.tasks.direction.settings import Direction
from learnable.wording import percent, variant_names, with_interval

MAX_ROWS = 24
_IS = {
    LEARNABLE: "is learnable",
    SUSPECT: "is suspect",
    LABEL_ONLY: "predicts the label only, and not the return",
}


def direction_findings(
    tables: dict[str, pd.DataFrame], study: Direction, confidence: float, causes: Callable[[Any], list[str]]
) -> tuple[Conclusion, list[str]]:
    scores = tables["scores"].assign(name=variant_names(tables["scores"]))
    several = scores["ticker"].nunique() > 1
    if several:
        scores["name"] = scores["name"] + " on " + scores["ticker"]
    protocol = max(scores["protocol"].unique()[::-1], key=lambda name: PROTOCOLS[name].out_of_time)
    rows = rows_where(scores, protocol=protocol)
    chosen = rows[rows["best"]].sort_values("cv_auc", ascending=False, kind="stable")
    best = chosen.loc[chosen["verdict"].map(BY_INTEREST.index).idxmin()]
    where = {"ticker": best["ticker"], "protocol": protocol}

    subject = "The only variant" if len(rows) == len(chosen) else "The variant that cross-validation chose"
    lead = f"{subject}, {best['name']}, {_IS.get(best['verdict'], 'is not shown to be learnable')}."
    if several:
        passed = rows_where(chosen, verdict=LEARNABLE)["ticker"]
        names = f" ({listing(passed)})" if len(passed) else ""
        lead = f"{len(passed)} of {len(chosen)} series are learnable{names}. {lead}"
    lead += f" On {best['n_test']:,} test days it {score_clause(best, confidence)}.{limit_of_detection(best)}"
    first = [lead, _traded(best, rows_where(tables["backtest"], **where), study), tries_finding(best)]
    findings = [
        *first,
        _spread(best, causes, confidence),
        WHAT_TO_CHECK if best["verdict"] == SUSPECT else "",
        *_others(scores.drop(best.name)),
        _against_baselines(best, rows_where(tables["baselines"], **where), rows_where(tables["comparisons"], **where)),
        one_class_finding(rows),
        gap_finding(best),
    ]
    return Conclusion(best["verdict"], protocol, " ".join(filter(None, first))), findings


def overview(scores: pd.DataFrame, protocol: str) -> tuple[pd.DataFrame, str]:
    several, scores = scores["ticker"].nunique() > 1, rows_where(scores, protocol=protocol)
    marks = scores["best"].map({True: " (best by CV)" * (not scores["best"].all()), False: ""})
    scores = scores.assign(variant=variant_names(scores) + marks)
    scores = scores[scores["best"]] if len(scores) > MAX_ROWS else scores
    table = {
        **({"ticker": scores["ticker"]} if several else {}),
        "variant": scores["variant"],
        "CV AUC": scores["cv_auc"].map(AUC.show),
        "test AUC": scores["auc"].map(AUC.show),
        "balanced": scores["balanced_accuracy"].map(percent),
        "says 1": scores["positive_share"].map(percent),
        **({"spread": scores["spread"].map(SPREAD.show)} if "spread" in scores else {}),
        "verdict": scores["verdict"],
    }
    return pd.DataFrame(table), f"Under {protocol}. Balanced is the mean of the two classes' hit rates."


def _spread(best: Any, causes: Callable[[Any], list[str]], confidence: float) -> str:
    if best["verdict"] not in _IS or "spread" not in best:
        return ""
    text = f"From the next open, a 1 earns more than a 0 by {with_interval(best, SPREAD, confidence)}"
    if best["verdict"] == LEARNABLE:
        return f"{text}."
    if found := causes(best):
        return f"{text}. The likely cause of its score is {found[0]}."
    weak = ", which luck could explain. The edge may be too small for these days' returns to bear out"
    return f"{text}{weak * (best['verdict'] == LABEL_ONLY)}."


def _others(rows: pd.DataFrame) -> list[str]:
    found = rows[rows["verdict"].isin(list(_IS))]
    names = found["name"] + (" under " + found["protocol"] if rows["protocol"].nunique() > 1 else "")
    return [
        f"Of the other rows, these are {verdict}: {listing(own, 4)}."
        for verdict, own in names.groupby(found["verdict"])
    ]


def _against_baselines(best: Any, baselines: pd.DataFrame, comparisons: pd.DataFrame) -> str:
    """Of interest only where something was found."""
    if best["verdict"] == NOT_SHOWN or pd.isna(best["balanced_accuracy"]):
        return ""
    baseline = baselines.loc[baselines["balanced_accuracy"].fillna(0).idxmax()]
    row = rows_where(comparisons, reference=baseline["features"], **best[VARIANT].to_dict()).iloc[0]
    reading = {
        "better": "beats",
        "worse": "does worse than",
        "cannot be told apart": "cannot be told from",
        "not tested": "could not be tested against",
    }[row["outcome"]]
    name = baseline["features"].replace("_", " ")
    return f'It {reading} the best trivial rule, "{name}" ({percent(baseline["balanced_accuracy"])}).'


def _traded(best: Any, backtests: pd.DataFrame, study: Direction) -> str:
    own, held = rows_where(backtests, **best[VARIANT].to_dict()).iloc[0], rows_where(backtests, role="baseline").iloc[0]
    reading = "too few days to compare" if pd.isna(own["sharpe_low"]) else "a difference that luck could explain"
    if own["sharpe_over_hold_low"] > 0 or own["sharpe_over_hold_high"] < 0:
        reading = "more of a difference than one try's luck explains"
    return (
        f"Trading it {'beat' if own['total_return'] > held['total_return'] else 'did not beat'} holding after costs: "
        f"{percent(own['total_return'])} against {percent(held['total_return'])}. The Sharpe ratios are "
        f"{own['sharpe']:.2f} and {held['sharpe']:.2f}, {reading}."
    )
