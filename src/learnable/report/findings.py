"""Sentences that the tasks derive from their score tables."""

from typing import Any

import pandas as pd

from learnable.core.errors import listing
from learnable.core.wording import counted, percent, points
from learnable.data.frames import SET_ASIDE
from learnable.stats.metrics import BALANCED_ACCURACY
from learnable.stats.verdicts import IN_PERIOD, LEARNABLE, NOT_SHOWN
from learnable.wording import with_interval

ONE_CLASS_SHARE = 0.9
LARGE_GAP = 0.1
WHAT_TO_CHECK = (
    "No honest forecast of returns scores this well. Check that each row's date is the day on which it was known, "
    "that no day was filled in or smoothed, and that no feature takes values from outside the data that it is given."
)


def score_clause(row: Any, confidence: float) -> str:
    if pd.isna(row["balanced_accuracy"]):
        return "has no score"
    if row["positive_share"] in (0, 1):
        return f"gives one answer for every row, so its balanced accuracy is {percent(row['balanced_accuracy'])}"
    return f"has a balanced accuracy of {with_interval(row, BALANCED_ACCURACY, confidence)}"


def limit_of_detection(row: Any) -> str:
    """What a `not shown` leaves open, with a leading space; nothing for other verdicts."""
    if row["verdict"] != NOT_SHOWN:
        return ""
    if row["reason"]:
        return f" There is {row['reason']}."
    lucky = ""
    if row["balanced_accuracy_low"] > 0.5:
        lucky = " Allowing for slow drifts and for all that was tried, luck could explain that."
    if row["detectable_edge"] >= 0.5:
        return f"{lucky} This much data could not have reliably detected an edge of any size."
    return f"{lucky} This much data could have detected an edge of {points(row['detectable_edge'])} over chance."


def one_class_finding(rows: pd.DataFrame) -> str:
    """`rows` share a protocol and have a `name`."""
    lopsided = rows[(rows["positive_share"] - 0.5).abs() >= ONE_CLASS_SHARE - 0.5]
    if lopsided.empty:
        return ""
    names = [f"{row.name} ({percent(row.positive_share)})" for row in lopsided.itertuples()]
    verb = "predicts" if len(names) == 1 else "predict"
    return (
        f"{counted(len(names), 'model')} of {len(rows)} {verb} nearly one class, so plain accuracy says little "
        f"there. Share predicted as class 1: {listing(names, 4)}."
    )


def gap_finding(row: Any) -> str:
    gap = row["train_balanced_accuracy"] - row["balanced_accuracy"]
    return (
        f"{row['name']} scores {percent(row['train_balanced_accuracy'])} on its own training rows and "
        f"{percent(row['balanced_accuracy'])} on the test rows: much of what it fits does not hold beyond them."
    ) * bool(gap > LARGE_GAP)


def other_verdicts(rows: pd.DataFrame) -> list[str]:
    """`rows` have a `name`."""
    found = rows[~rows["verdict"].isin([NOT_SHOWN, IN_PERIOD])]
    names = found["name"] + (" under " + found["protocol"] if rows["protocol"].nunique() > 1 else "")
    return [
        f"Of the other rows, these are {verdict}: {listing(own, 4)}."
        for verdict, own in names.groupby(found["verdict"])
    ]


def overfitting_finding(rows: pd.DataFrame) -> str:
    return " ".join(
        f"The probability of backtest overfitting among {row.variants} variants is {row.probability:.0%}; "
        "luck gives 50%."
        for row in rows.head(1).itertuples()
    )


def tries_finding(row: Any) -> str:
    if row["verdict"] == IN_PERIOD:
        return ""
    tries = "1 try" if row["tries"] == 1 else f"{row['tries']:,} tries"
    adjusted = "" if pd.isna(row["p_adjusted"]) else f" (adjusted p = {row['p_adjusted']:.2g})"
    return f"The verdict allows for {tries} on these tickers and test days{adjusted}."


def short_answer(setting: str, best: Any, baseline: Any | None, confidence: float) -> str:
    """The score that the verdict rests on, and the best trivial baseline beside it."""
    answer = f"{setting}, {best['name']}, {score_clause(best, confidence)}."
    if best["reason"]:
        answer += f" There is {best['reason']}."
    if baseline is not None and pd.notna(baseline["balanced_accuracy"]):
        answer += f" The best trivial baseline, {baseline['name']}, scores {percent(baseline['balanced_accuracy'])}"
        learnable = " and is itself learnable" if baseline.get("verdict") == LEARNABLE else ""
        answer += f"{learnable}."
    return answer


def set_aside_findings(quality: pd.DataFrame) -> list[str]:
    causes = quality[quality["action"] == SET_ASIDE].groupby("check")["ticker"]
    return [f"Set aside, and not studied ({check}): {listing(tickers, 30)}." for check, tickers in causes]


def quality_summary(quality: pd.DataFrame) -> pd.DataFrame:
    groups = quality.replace({"ticker": {"": None}}).groupby(["check", "action", "class"], dropna=False)
    table = groups.agg(tickers=("ticker", "nunique"), cases=("cases", "sum")).reset_index()
    # Some cases are counted for the study as a whole.
    return table.assign(tickers=table["tickers"].astype("Int64").replace(0, pd.NA))
