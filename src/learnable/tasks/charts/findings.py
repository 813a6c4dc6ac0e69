"""A charts study's findings in plain words, derived from its tables by rule."""

import pandas as pd

from learnable.core.checks import BY_INTEREST, LEARNABLE, SUSPECT
from learnable.core.samples import Samples
from learnable.core.tables import Table, rows_where
from learnable.core.variants import VARIANT
from learnable.core.wording import counted, percent, points
from learnable.stats.metrics import BALANCED_ACCURACY
from learnable.tasks.charts.settings import Charts
from learnable.tasks.common.class_findings import gap_finding, limit_of_detection, one_class_finding
from learnable.tasks.common.findings import overfitting_finding
from learnable.tasks.common.naming import is_shown, key_of, variant_names
from learnable.tasks.common.summary import VERDICT_IN_WORDS, overview_table
from learnable.tasks.examination import in_period

_SETTINGS = {
    "unseen": "On unseen tickers and later dates",
    "matched": "With the classes matched on share price",
}
_DFT = r"(returns_)?(modulus|complex)_\d+"


def headline_row(scores: pd.DataFrame) -> int:
    """Returns the position of the best variant under the first protocol that tests later dates, if any does."""
    protocols = _later_protocols(scores) or [scores["protocol"].iloc[0]]
    return _leader(rows_where(scores, protocol=protocols[0])).name


def answer(scores: pd.DataFrame, headline: int) -> str:
    """Returns the verdict as one sentence."""
    best = scores.assign(name=variant_names(scores)).iloc[headline]
    return _verdicts(rows_where(scores, protocol=best["protocol"]), best)


def chart_findings(tables: dict[str, Table], headline: int, confidence: float) -> list[str]:
    """Returns what the answer and the Checks leave unsaid."""
    scores = tables["scores"].frame
    scores = scores.assign(name=variant_names(scores))
    best = scores.iloc[headline]
    protocol = best["protocol"]
    rows = rows_where(scores, protocol=protocol)
    findings = [limit_of_detection(best)]
    if in_period(protocol):
        findings.append("Only in-period protocols ran. Add `unseen` to the protocols for a verdict.")
    else:
        findings += [_under(other, scores, best, confidence) for other in _later_protocols(scores)[1:]]
        findings.append(_carry_over(scores, protocol))
    if pd.isna(best["balanced_accuracy"]):
        return findings
    if best["role"] != "baseline":
        comparisons = rows_where(tables["comparisons"].frame, protocol=protocol)
        findings += [_baseline(row, best, comparisons) for _, row in rows_where(rows, role="baseline").iterrows()]
    overfitting = rows_where(tables["overfitting"].frame, protocol=protocol)
    return [*findings, one_class_finding(rows), gap_finding(best), overfitting_finding(overfitting)]


def overview(scores: pd.DataFrame, headline: int) -> Table:
    """Returns the terminal's table: a row for each variant, and a column for each protocol."""
    cells = scores["balanced_accuracy"].map(percent)
    cells = cells.mask(scores["verdict"].isin([LEARNABLE, SUSPECT]), cells + " " + scores["verdict"])
    table = scores.assign(variant=variant_names(scores), cell=cells)
    shown = table[is_shown(scores, key_of(scores.iloc[headline]), BALANCED_ACCURACY.name)]
    wide = shown.pivot_table("cell", "variant", "protocol", aggfunc="first", sort=False).reset_index()
    return overview_table(
        wide, table["variant"].nunique(), "Balanced accuracy, the mean of the two classes' hit rates."
    )


def about(study: Charts, samples: Samples) -> dict[str, str]:
    """Returns the paragraphs that open the page's sections."""
    class_0, class_1 = samples.class_names
    labels = "Each window has the class that was known before it starts."
    if samples.ticker_classes:
        labels = (
            "A ticker has one label for all its windows. No test here can tell whether the list left out "
            "companies that failed. A label may owe something to the window's own return, so an edge must also hold "
            "among windows of like return."
        )
    return {
        "data": f"Each sample is {study.windows.length} days of one ticker's adjusted close, and a new one starts "
        f"every {study.windows.shift} days. Class 1 is “{class_1}” and class 0 is “{class_0}”. {labels}",
        "protocols": "Stocks move together, so a model can score well just by recalling the dates that it trained on.",
    }


def _later_protocols(scores: pd.DataFrame) -> list[str]:
    return [protocol for protocol in scores["protocol"].unique() if not in_period(protocol)]


def _top(rows: pd.DataFrame) -> pd.Series:
    return rows.loc[rows["balanced_accuracy"].fillna(0).idxmax()]


def _candidates(rows: pd.DataFrame) -> pd.DataFrame:
    """Returns the rows that are no baselines, unless all are."""
    variants = rows[rows["role"] != "baseline"]
    return variants if len(variants) else rows


def _leader(rows: pd.DataFrame) -> pd.Series:
    """Returns the highest-scoring variant, among those with the most interesting verdict."""
    candidates = _candidates(rows)
    return _top(rows_where(candidates, verdict=min(candidates["verdict"], key=BY_INTEREST.index)))


def _verdicts(rows: pd.DataFrame, best: pd.Series) -> str:
    """Returns a sentence on the verdicts of one protocol's rows, of which `best` leads."""
    setting = _SETTINGS.get(best["protocol"], f"Under {best['protocol']}")
    candidates = _candidates(rows)
    passed = (candidates["verdict"] == LEARNABLE).sum()
    if len(candidates) == 1:
        return f"{setting}, the only variant, {best['name']}, {VERDICT_IN_WORDS[best['verdict']]}."
    if passed == 1:
        return f"{setting}, 1 of {len(candidates)} variants is learnable: {best['name']}."
    if passed:
        return f"{setting}, {passed} of {len(candidates)} variants are learnable, and {best['name']} scores best."
    variants = counted(len(candidates), "variant")
    return f"{setting}, the best of {variants}, {best['name']}, {VERDICT_IN_WORDS[best['verdict']]}."


def _under(protocol: str, scores: pd.DataFrame, headline: pd.Series, confidence: float) -> str:
    """Returns what a further protocol on later dates found."""
    rows = rows_where(scores, protocol=protocol)
    best = _leader(rows)
    sentences = [_verdicts(rows, best)]
    if pd.notna(best["balanced_accuracy"]):
        value, low, high = best[["balanced_accuracy", "balanced_accuracy_low", "balanced_accuracy_high"]]
        sentences.append(f"Its balanced accuracy is {BALANCED_ACCURACY.show_interval(value, low, high, confidence)}.")
    if best["reason"]:
        sentences.append(f"There is {best['reason']}.")
    if headline["verdict"] == LEARNABLE and headline["name"] != best["name"]:
        same = rows_where(rows, **headline[VARIANT].to_dict()).iloc[0]
        sentences.append(f"There, {same['name']} is {same['verdict']} ({percent(same['balanced_accuracy'])}).")
    return " ".join(sentences)


def _carry_over(scores: pd.DataFrame, later_protocol: str) -> str:
    """Returns how much of the best in-period score holds on later dates."""
    protocol = next(filter(in_period, scores["protocol"].unique()), None)
    if protocol is None:
        return ""
    before = _top(_candidates(rows_where(scores, protocol=protocol)))
    after = rows_where(scores, protocol=later_protocol, **before[VARIANT].to_dict()).iloc[0]
    edge = before["balanced_accuracy"] - 0.5
    lost = before["balanced_accuracy"] - after["balanced_accuracy"]
    if pd.isna(lost):
        return ""
    if edge <= 0:
        reading = "there was no in-period edge to carry over"
    elif lost <= 0:
        reading = "none of its in-period score is lost"
    elif lost >= edge:
        reading = f"none of its edge of {points(edge)} over chance carries over"
    else:
        reading = f"of its edge of {points(edge)} over chance, {100 * lost:.1f} do not carry over"
    return (
        f"{before['name']} scores {percent(before['balanced_accuracy'])} under {protocol} and "
        f"{percent(after['balanced_accuracy'])} under {later_protocol}: {reading}."
    )


def _baseline(row: pd.Series, best: pd.Series, comparisons: pd.DataFrame) -> str:
    """Returns how one baseline does against the variants."""
    against = comparisons[comparisons["against"].str.endswith("baseline")]
    against = rows_where(against, reference=" / ".join(row[VARIANT]))
    is_dft = against["features"].str.fullmatch(_DFT)
    # "Beats every one" needs each test to pass, so it needs no correction for their number.
    is_beaten = against["difference_high"] < 0
    versus_best = rows_where(against, **best[VARIANT].to_dict()).iloc[0]
    reading = {
        "better": f"is beaten by {best['name']}",
        "worse": f"beats {best['name']}",
        "cannot be told apart": f"cannot be told from {best['name']}",
        "not tested": f"could not be tested against {best['name']}",
    }[versus_best["outcome"]]
    if is_dft.any() and is_beaten.all():
        reading = "beats every DFT variant" if is_dft.all() else "beats every DFT variant, and the rest too"
    elif is_dft.any() and is_beaten[is_dft].all():
        reading = f"beats every DFT variant, and {reading}"
    elif is_beaten.all():
        reading = "beats every variant"
    score = percent(row["balanced_accuracy"])
    return f"Under {row['protocol']}, the one-column baseline {row['name']} ({score}, {row['verdict']}) {reading}."
