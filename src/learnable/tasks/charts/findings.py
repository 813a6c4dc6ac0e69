"""A charts study's findings in plain words, derived from its tables by rule."""

from typing import Any

import pandas as pd

from learnable.core.wording import counted, percent, points
from learnable.report.findings import (
    gap_finding,
    limit_of_detection,
    one_class_finding,
    overfitting_finding,
    score_clause,
    short_answer,
    tries_finding,
)
from learnable.splits import PROTOCOLS
from learnable.stats.outcomes import VARIANT
from learnable.stats.verdicts import LEARNABLE, NOT_SHOWN
from learnable.tables import Conclusion, rows_where
from learnable.wording import variant_names

_SETTING = {
    "unseen": "On unseen tickers and later dates",
    "matched": "With the classes matched on share price",
}
_DFT = r"(returns_)?(modulus|complex)_\d+"


def chart_findings(tables: dict[str, pd.DataFrame], confidence: float) -> tuple[Conclusion, list[str]]:
    scores = tables["scores"].assign(name=variant_names(tables["scores"]))
    later = [protocol for protocol in scores["protocol"].unique() if PROTOCOLS[protocol].out_of_time]
    protocol = later[0] if later else scores["protocol"].iloc[0]
    rows = rows_where(scores, protocol=protocol)
    best, baselines = _leader(rows), rows_where(rows, role="baseline")
    if later:
        findings = [_out_of_time(rows_where(scores, protocol=name), confidence) for name in later]
        findings += [tries_finding(best), *_carry_over(scores, protocol)]
    else:
        findings = [
            f"Only in-period protocols ran, so nothing is shown about later dates. Under {protocol}, "
            f"{best['name']} {score_clause(best, confidence)}. Add `unseen` to the protocols for a verdict."
        ]
    if pd.notna(best["balanced_accuracy"]):
        comparisons = rows_where(tables["comparisons"], protocol=protocol)
        if (rows["role"] != "baseline").any():
            findings += [_baseline(row, best, comparisons) for _, row in baselines.iterrows()]
        findings += [one_class_finding(rows), gap_finding(best)]
        findings.append(overfitting_finding(rows_where(tables["overfitting"], protocol=protocol)))
    setting = _setting(protocol) if later else "No protocol tested later dates. In-period"
    kind = "learnable " if best["verdict"] == LEARNABLE else ""
    subject = f"the best {kind}variant" if len(_candidates(rows)) > 1 else "the only variant"
    answer = short_answer(f"{setting}, {subject}", best, _top(baselines) if len(baselines) else None, confidence)
    if "matched" in later[1:] and best["verdict"] == LEARNABLE:
        matched = rows_where(scores, protocol="matched", **best[VARIANT].to_dict()).iloc[0]
        score = percent(matched["balanced_accuracy"])
        answer += f" Matched on share price, {best['name']} is {matched['verdict']} ({score})."
    return Conclusion(best["verdict"] if later else NOT_SHOWN, protocol, f"{answer} {tries_finding(best)}"), findings


def overview(scores: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    cells = scores["balanced_accuracy"].map(percent) + scores["verdict"].map({LEARNABLE: " learnable"}).fillna("")
    table = scores.assign(variant=variant_names(scores), cell=cells)
    wide = table.pivot_table("cell", "variant", "protocol", aggfunc="first", sort=False)
    return wide.reset_index(), "Balanced accuracy, the mean of the two classes' hit rates."


def _setting(protocol: str) -> str:
    return _SETTING.get(protocol, f"Under {protocol}")


def _top(rows: pd.DataFrame) -> Any:
    return rows.loc[rows["balanced_accuracy"].fillna(0).idxmax()]


def _candidates(rows: pd.DataFrame) -> pd.DataFrame:
    variants = rows[rows["role"] != "baseline"]
    return variants if len(variants) else rows


def _leader(rows: pd.DataFrame) -> Any:
    """The highest-scoring variant, among the learnable ones if there are any."""
    candidates = _candidates(rows)
    learnable = rows_where(candidates, verdict=LEARNABLE)
    return _top(learnable if len(learnable) else candidates)


def _out_of_time(rows: pd.DataFrame, confidence: float) -> str:
    best, candidates = _leader(rows), _candidates(rows)
    passed = (candidates["verdict"] == LEARNABLE).sum()
    if len(candidates) == 1:
        subject = f"the only variant, {best['name']}, is {best['verdict']}{'' if passed else ' to be learnable'}. It"
    elif passed:
        verb = "is learnable. That one" if passed == 1 else "are learnable. The best of them"
        subject = f"{passed} of {len(candidates)} variants {verb}, {best['name']},"
    else:
        subject = f"none of {counted(len(candidates), 'variant')} is shown to be learnable. The best, {best['name']},"
    return f"{_setting(best['protocol'])}, {subject} {score_clause(best, confidence)}.{limit_of_detection(best)}"


def _carry_over(scores: pd.DataFrame, later_protocol: str) -> list[str]:
    in_period = [protocol for protocol in scores["protocol"].unique() if not PROTOCOLS[protocol].out_of_time]
    if not in_period:
        return []
    before = _top(_candidates(rows_where(scores, protocol=in_period[0])))
    after = rows_where(scores, protocol=later_protocol, **before[VARIANT].to_dict()).iloc[0]
    edge, lost = before["balanced_accuracy"] - 0.5, before["balanced_accuracy"] - after["balanced_accuracy"]
    if pd.isna(lost):
        return []
    if edge <= 0:
        reading = "there was no in-period edge to carry over"
    elif lost <= 0:
        reading = "none of its in-period score is lost"
    elif lost >= edge:
        reading = f"none of its edge of {points(edge)} over chance carries over"
    else:
        reading = f"of its edge of {points(edge)} over chance, {100 * lost:.1f} do not carry over"
    return [
        f"{before['name']} scores {percent(before['balanced_accuracy'])} under {in_period[0]} and "
        f"{percent(after['balanced_accuracy'])} under {later_protocol}: {reading}."
    ]


def _baseline(row: Any, best: Any, comparisons: pd.DataFrame) -> str:
    against = comparisons[comparisons["against"].str.endswith("baseline")]
    against = rows_where(against, reference=" / ".join(row[VARIANT]))
    dft = against["features"].str.fullmatch(_DFT)
    # "Beats every one" needs each test to pass, so it needs no correction for their number.
    beaten = against["difference_high"] < 0
    versus_best = rows_where(against, **best[VARIANT].to_dict()).iloc[0]
    reading = {
        "better": f"is beaten by {best['name']}",
        "worse": f"beats {best['name']}",
        "cannot be told apart": f"cannot be told from {best['name']}",
        "not tested": f"could not be tested against {best['name']}",
    }[versus_best["outcome"]]
    if dft.any() and beaten.all():
        reading = "beats every DFT variant" + ("" if dft.all() else ", and the rest too")
    elif dft.any() and beaten[dft].all():
        reading = f"beats every DFT variant, and {reading}"
    elif beaten.all():
        reading = "beats every variant"
    score = percent(row["balanced_accuracy"])
    return f"Under {row['protocol']}, the one-column baseline {row['name']} ({score}, {row['verdict']}) {reading}."
