"""Sentences about two-class predictions, from rows of the scores. Each is empty where it has nothing to say."""

import pandas as pd

from learnable.core.errors import listing
from learnable.core.wording import counted, percent, points

ONE_CLASS_SHARE = 0.9
LARGE_GAP = 0.1
POSITIVE_SHARE_NOTE = "Positive share is how often it predicts class 1."


def limit_of_detection(row: pd.Series) -> str:
    """Returns what a `not shown` leaves open."""
    if pd.isna(row["detectable_edge"]):
        return ""
    sentences = []
    if row["balanced_accuracy_low"] > max(0.5, row.get("placebo", 0)):
        sentences.append("Its interval leaves out chance, but not once slow drifts and all the tries are allowed for.")
    if row["detectable_edge"] >= 0.5:
        sentences.append("This much data could not have reliably detected an edge of any size.")
    else:
        sentences.append(f"This much data could have detected an edge of {points(row['detectable_edge'])} over chance.")
    return " ".join(sentences)


def one_class_finding(rows: pd.DataFrame) -> str:
    """Returns which variants nearly always give one answer. The rows share a protocol, and have a `name`."""
    lopsided = rows[(rows["positive_share"] - 0.5).abs() >= ONE_CLASS_SHARE - 0.5]
    if lopsided.empty:
        return ""
    names = [f"{row.name} ({percent(row.positive_share)})" for row in lopsided.itertuples()]
    verb = "predicts" if len(names) == 1 else "predict"
    return (
        f"{counted(len(names), 'model')} of {len(rows)} {verb} nearly one class, so plain accuracy says little "
        f"there. Share predicted as class 1: {listing(names, 4)}."
    )


def gap_finding(row: pd.Series) -> str:
    """Returns how much better a variant did on its training rows, if that is much."""
    if not row["train_balanced_accuracy"] - row["balanced_accuracy"] > LARGE_GAP:
        return ""
    return (
        f"{row['name']} scores {percent(row['train_balanced_accuracy'])} on its own training rows: much of what it "
        "fits does not hold beyond them."
    )
