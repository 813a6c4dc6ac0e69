"""Sentences that any task derives from its tables. Each is empty where it has nothing to say."""

import pandas as pd

from learnable.core.checks import IN_PERIOD, NOT_SHOWN
from learnable.core.errors import listing
from learnable.tasks.common.naming import with_protocols

WHAT_TO_CHECK = (
    "Check that each row's date is the day on which it was known, that no day was filled in or smoothed, and that no "
    "feature takes values from outside the data that it is given."
)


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
        f"The probability of backtest overfitting among {row['variants']} variants is {row['probability']:.0%}; "
        "luck gives 50%."
    )
