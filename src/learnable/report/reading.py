"""The findings about the data itself: how its files were read and what they cover."""

import pandas as pd

from learnable.core.errors import listing
from learnable.data.frames import FURTHER, NOT_READ, SETTLED

_MOST_NAMED = 30


def reading_findings(quality: pd.DataFrame) -> list[str]:
    """Returns a finding for each table that had a column which was not read, or was read by its values."""
    findings = []
    notes = quality[quality["action"].isin([NOT_READ, FURTHER, SETTLED])]
    for table, own in notes.groupby("table"):
        clauses = list(own.loc[own["action"] == SETTLED, "check"])
        for action, words in {NOT_READ: "not read", FURTHER: "no built-in feature or label uses"}.items():
            if len(columns := own.loc[own["action"] == action, "column"]):
                clauses.append(f"{words}: {listing((f'`{name}`' for name in columns), _MOST_NAMED)}")
        findings.append(f"In {table}, {'; '.join(clauses)}.")
    return findings


def coverage_findings(coverage: pd.DataFrame) -> list[str]:
    """Returns a finding for each table under `extra`."""
    findings = []
    for table, rows in coverage.groupby("table", sort=False):
        whole, columns = rows.iloc[0], rows.iloc[1:].sort_values("test_share")
        text = f"The table {table} covers {_shares(whole)}."
        if len(columns):
            thinner = (f"{row['column']} ({_shares(row)})" for _, row in columns.iterrows())
            text += f" Some of its columns cover less: {listing(thinner, 5)}."
        findings.append(text)
    return findings


def _shares(row: pd.Series) -> str:
    tested = f"{_share(row['test_share'])} of the test samples"
    if pd.isna(row["training_share"]):
        return tested
    return f"{_share(row['training_share'])} of the training samples and {tested}"


def _share(share: float) -> str:
    """Never rounded to none or all."""
    if 0 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"
