"""Sentences that any task derives from its tables. Each is empty where it has nothing to say."""

import pandas as pd

from learnable.core.checks import IN_PERIOD, NOT_SHOWN, SUSPECT, Check
from learnable.core.errors import listing
from learnable.core.wording import percent
from learnable.stats.alpha import AFTER_COSTS, BEFORE_COSTS
from learnable.tasks.common.naming import with_protocols

ALPHA_NOTE = (
    "Alpha is what positions in step with the score's rank earn in a year, with the market taken out. Gross is before "
    "costs, and its adjusted p decides. "
)
# The columns of the scores that the page sets beside the verdict of a forecast of returns.
ALPHA_COLUMNS = [BEFORE_COSTS, f"{BEFORE_COSTS}_p_adjusted", AFTER_COSTS]
WHAT_TO_CHECK = (
    "Check that each row's date is the day on which it was known, that no day was filled in or smoothed, and that no "
    "feature takes values from outside the data that it is given."
)


def leak_finding(deciding: Check | None) -> str:
    """Returns where to look for a leak, if the Check that gave the verdict points to one."""
    if deciding and deciding.verdict == SUSPECT and not deciding.remedy:
        return WHAT_TO_CHECK
    return ""


def detectable_alpha_finding(row: pd.Series, edge: str) -> str:
    """Returns what a return that is not shown leaves open. `edge` is the row's detectable edge, in words."""
    if pd.isna(row["detectable_alpha"]):
        return ""
    found = f"This much data could have detected a yearly alpha of {percent(row['detectable_alpha'])}"
    found += "." if pd.isna(row["detectable_edge"]) else f", which goes with {edge}."
    if row[f"{BEFORE_COSTS}_low"] > 0:
        return f"Its interval leaves out zero, but not once slow drifts and all the tries are allowed for. {found}"
    return found


def other_verdicts(scores: pd.DataFrame, headline: int) -> list[str]:
    """Returns a finding for each verdict of interest among the other rows of the scores, which have a `name`."""
    rows = scores.drop(headline)
    found = rows[~rows["verdict"].isin([NOT_SHOWN, IN_PERIOD])]
    names = with_protocols(scores["name"], scores)[found.index]
    return [
        f"Of the other rows, these are {verdict}: {listing(own, 4)}."
        for verdict, own in names.groupby(found["verdict"])
    ]


def overfitting_finding(rows: pd.DataFrame) -> str:
    """Returns the first of these rows of the overfitting table, in words."""
    if rows.empty:
        return ""
    row = rows.iloc[0]
    return (
        f"The probability of backtest overfitting among {row['variants']:,} variants is {row['probability']:.0%}; "
        "luck gives 50%."
    )
