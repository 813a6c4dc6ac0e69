"""A direction study's findings in plain words, derived from its tables by rule."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from learnable.config.sections import Statistics
from learnable.config.study import NO_MODEL
from learnable.core.errors import listing
from learnable.core.wording import percent
from learnable.report.findings import (
    WHAT_TO_CHECK,
    gap_finding,
    limit_of_detection,
    one_class_finding,
    other_verdicts,
    overfitting_finding,
    score_clause,
    tries_finding,
)
from learnable.stats.comparisons import compare
from learnable.stats.metrics import AUC, BALANCED_ACCURACY, SPREAD
from learnable.stats.outcomes import VARIANT, Outcome
from learnable.stats.verdicts import BY_INTEREST, LABEL_ONLY, LEARNABLE, SUSPECT
from learnable.tables import Conclusion, rows_where
from learnable.tasks.direction.causes import likely_causes
from learnable.tasks.direction.screened import screening_findings
from learnable.wording import variant_names, with_interval

MAX_ROWS = 24
_IS = {
    LEARNABLE: "is learnable",
    SUSPECT: "is suspect",
    LABEL_ONLY: "predicts the label only, and not the return",
}


def direction_findings(
    tables: dict[str, pd.DataFrame],
    outcomes: list[Outcome],
    days: dict[str, pd.DataFrame],
    protocol: str,
    statistics: Statistics,
    leading: Sequence[str],
) -> tuple[Conclusion, list[str]]:
    scores, confidence = tables["scores"].assign(name=variant_names(tables["scores"])), statistics.confidence
    several = scores["ticker"].nunique() > 1
    if several:
        scores["name"] = scores["name"] + " on " + scores["ticker"]
    rows = rows_where(scores, protocol=protocol)
    chosen = rows[rows["best"] | (rows["model"] == NO_MODEL)]
    if leading:
        chosen = chosen[chosen["features"].isin(leading)]
    chosen = chosen.sort_values(["best", "cv_auc"], ascending=False, kind="stable")
    best = chosen.loc[chosen["verdict"].map(BY_INTEREST.index).idxmin()]
    outcome, where = outcomes[best.name], {"ticker": best["ticker"], "protocol": protocol}

    is_alone = rows["ticker"].is_unique
    if leading:
        subject = "The prediction" if len(leading) == 1 else "The best prediction"
    elif best["model"] == NO_MODEL:
        subject = "The signal" if is_alone else "The best signal"
    else:
        subject = "The only variant" if is_alone else "The variant that cross-validation chose"
    lead = f"{subject}, {best['name']}, {_IS.get(best['verdict'], 'is not shown to be learnable')}."
    if several:
        passed = rows_where(chosen, verdict=LEARNABLE)["ticker"].unique()
        names = f" ({listing(passed)})" if len(passed) else ""
        lead = f"{len(passed)} of {rows['ticker'].nunique()} series are learnable{names}. {lead}"
    lead += f" On {best['n_test']:,} test days it {score_clause(best, confidence)}.{limit_of_detection(best)}"
    if "backtest" in tables:
        first = [lead, _traded(rows_where(tables["backtest"], **where, **best[VARIANT].to_dict()).iloc[0])]
    else:
        first = [_against_no_change(outcome, statistics), lead]
    first.append(tries_finding(best))
    findings = [
        *first,
        _spread(best, outcome.rows, days[best["ticker"]], confidence),
        WHAT_TO_CHECK if best["verdict"] == SUSPECT else "",
        *other_verdicts(scores.drop(best.name)),
        *screening_findings(tables),
        overfitting_finding(rows_where(tables["overfitting"], **where)),
        one_class_finding(rows),
        gap_finding(best),
    ]
    return Conclusion(best["verdict"], protocol, " ".join(filter(None, first))), findings


def overview(scores: pd.DataFrame, protocol: str) -> tuple[pd.DataFrame, str]:
    several, scores = scores["ticker"].nunique() > 1, rows_where(scores, protocol=protocol)
    mark = "" if scores["best"].all() else " (best by CV)"
    marks = scores["best"].map({True: mark, False: ""})
    marks = marks.where(scores["model"] != NO_MODEL, "")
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
    table = {name: cells for name, cells in table.items() if (cells != "n/a").any()}
    return pd.DataFrame(table), f"Under {protocol}. Balanced is the mean of the two classes' hit rates."


def _spread(best: Any, rows: pd.DataFrame, bars: pd.DataFrame, confidence: float) -> str:
    if best["verdict"] not in _IS or "spread" not in best:
        return ""
    fill = "open" if bars["open"].notna().any() else "close"
    text = f"From the next {fill}, a 1 earns more than a 0 by {with_interval(best, SPREAD, confidence)}"
    if best["verdict"] == LEARNABLE or (best["verdict"] == SUSPECT and best["spread_low"] > 0):
        return f"{text}."
    if found := likely_causes(rows, bars):
        return f"{text}. The likely cause of its score is {found[0]}."
    weak = ", which luck could explain. The edge may be too small for these days' returns to bear out"
    return f"{text}{weak * (best['verdict'] == LABEL_ONLY)}."


def _against_no_change(outcome: Outcome, statistics: Statistics) -> str:
    rule = outcome.trivial_rule("same_as_today", outcome.rows["previous_label"])
    reading = {
        "better": "beats",
        "worse": "does worse than",
        "cannot be told apart": "is not shown to beat",
        "not tested": "could not be tested against",
    }[compare([outcome, rule], None, BALANCED_ACCURACY, statistics)["outcome"].iloc[0]]
    ours, theirs = (percent(one.estimate(BALANCED_ACCURACY).value) for one in (outcome, rule))
    return f'The forecast {reading} "same as now": {ours} against {theirs}.'


def _traded(own: Any) -> str:
    held = {"total_return": own["return_of_holding"], "sharpe": own["sharpe"] - own["sharpe_over_hold"]}
    reading = "too few days to compare" if pd.isna(own["sharpe_low"]) else "a difference that luck could explain"
    if own["sharpe_over_hold_low"] > 0 or own["sharpe_over_hold_high"] < 0:
        reading = "more of a difference than one try's luck explains"
    return (
        f"Trading it {'beat' if own['total_return'] > held['total_return'] else 'did not beat'} holding after costs: "
        f"{percent(own['total_return'])} against {percent(held['total_return'])}. The Sharpe ratios are "
        f"{own['sharpe']:.2f} and {held['sharpe']:.2f}, {reading}."
    )
