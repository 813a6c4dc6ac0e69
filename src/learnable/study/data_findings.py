"""The findings about the data itself: where it is from, how it was read, and what was dropped or flagged."""

from collections.abc import Sequence

import pandas as pd

from learnable.core.errors import listing
from learnable.core.tables import StudyTables, Table
from learnable.data.frames import FURTHER, NOT_READ, PRICE_ONLY, SET_ASIDE, SETTLED
from learnable.stats.alpha import AFTER_COSTS
from learnable.tasks.common.summary import with_table

_MOST_NAMED = 30
_PRICE_ONLY = (
    "These scores are PRICE ONLY: the prices have no adjusted close and no usable dividends. If the closes lack "
    "their dividends, each one looks like a loss, and avoiding it looks like skill. If they hold them, or none are "
    "paid, give them as `adj_close` too."
)
# The findings say these in full.
_OF_READING = [NOT_READ, FURTHER, SETTLED]


def with_data_findings(study: StudyTables, quality: pd.DataFrame, source: str, marks: Sequence[str]) -> StudyTables:
    """Returns the study with what is known of its data. `quality` has a row for each note."""
    may_lack_dividends = quality["action"] == PRICE_ONLY
    findings = [*set_aside_findings(quality), *_reading_findings(quality)]
    # Dividends matter only to a return.
    if may_lack_dividends.any() and AFTER_COSTS in study.frame("scores"):
        marks = [*marks, "PRICE ONLY"]
        findings.insert(0, _PRICE_ONLY)
    summary = _quality_summary(quality[~may_lack_dividends])
    table = Table(
        summary, "data", "What was dropped or flagged", "A run's data_quality.csv has their tickers and dates."
    )
    study = with_table(study, "quality", table, findings)
    facts = study.facts._replace(source=source, marks=[*marks, *study.facts.marks], data_notes=_data_notes(summary))
    return study._replace(facts=facts)


def _quality_summary(quality: pd.DataFrame) -> pd.DataFrame:
    kinds = quality.replace({"ticker": {"": None}}).groupby(["check", "action", "class"], dropna=False)
    table = kinds.agg(tickers=("ticker", "nunique"), cases=("cases", "sum")).reset_index()
    # Some cases are counted for the study as a whole.
    return table.assign(tickers=table["tickers"].astype("Int64").replace(0, pd.NA))


def _data_notes(summary: pd.DataFrame) -> list[str]:
    notes = []
    for (check, action), rows in summary[~summary["action"].isin(_OF_READING)].groupby(["check", "action"]):
        by_class = [f"{row['cases']:,} in class {row['class']}" for _, row in rows.dropna().iterrows()]
        notes.append(f"{check}: {rows['cases'].sum():,} ({'; '.join([action, *by_class])})")
    return notes


def set_aside_findings(quality: pd.DataFrame) -> list[str]:
    """Returns a finding for each cause for which a series is not studied."""
    causes = quality[quality["action"] == SET_ASIDE].groupby("check")["ticker"]
    return [f"Set aside, and not studied ({check}): {listing(tickers, _MOST_NAMED)}." for check, tickers in causes]


def _reading_findings(quality: pd.DataFrame) -> list[str]:
    """Returns a finding for each table that had a column which was not read, or was read by its values."""
    findings = []
    for table, notes in quality[quality["action"].isin(_OF_READING)].groupby("table"):
        clauses = list(notes.loc[notes["action"] == SETTLED, "check"])
        for action, words in {NOT_READ: "not read", FURTHER: "no built-in feature or label uses"}.items():
            columns = [f"`{name}`" for name in notes.loc[notes["action"] == action, "column"]]
            if columns:
                clauses.append(f"{words}: {listing(columns, _MOST_NAMED)}")
        findings.append(f"In {table}, {'; '.join(clauses)}.")
    return findings
