"""What scoring hands to the figures, the page and the terminal."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from learnable.core.checks import Check
from learnable.core.metrics import Metric


class Format(NamedTuple):
    """How a column is shown."""

    header: str
    # For numbers. None leaves it to the column's type.
    show: Callable[[float], str] | None = None
    # The columns of its interval, if that goes beside it.
    interval: tuple[str, str] | None = None


class Table(NamedTuple):
    frame: pd.DataFrame
    # The part of the page that shows it. With none, the table is only a file.
    section: str = ""
    title: str = ""
    # How to read it.
    note: str = ""
    # The columns to show, in order.
    formats: Mapping[str, Format] = {}
    # Whether its file lies in the study's own folder. The others lie under tables/.
    is_main: bool = False


class Facts(NamedTuple):
    """What a study or an audit found, in words."""

    question: str
    # The row of the scores that the verdict is about: its variant, its protocol and, among series, its ticker.
    headline: Mapping[str, str]
    verdict: str
    # One sentence.
    answer: str
    checks: Sequence[Check]
    findings: Sequence[str]
    metric: Metric
    confidence: float
    # The dates, tickers and samples.
    extent: str
    tickers: int
    # A paragraph for each section of the page that the task has something to say in.
    about: Mapping[str, str]
    # What each protocol that was used does.
    protocols: Mapping[str, str]
    # The best variants: a narrow table for the terminal, and a wider one for the page. Then all the others.
    overview: Table
    best: Table
    others: Table
    # Warnings that go wherever a score does, such as SIMULATED.
    marks: Sequence[str] = ()
    source: str = ""
    # What was dropped or flagged, a line for each kind.
    data_notes: Sequence[str] = ()
    # What each feature set, selector and model is.
    glossary: Mapping[str, str] = {}

    @property
    def protocol(self) -> str:
        """The protocol that the verdict is under."""
        return self.headline["protocol"]

    def title(self) -> str:
        """Returns the verdict, its warnings and the question."""
        marks = f" ({', '.join(self.marks)} data)" if self.marks else ""
        return f"{self.verdict.upper()}{marks}. {self.question}"


class StudyTables(NamedTuple):
    facts: Facts
    tables: dict[str, Table]

    def frame(self, name: str) -> pd.DataFrame:
        """Returns the rows of a table."""
        return self.tables[name].frame

    def published(self, name: str) -> pd.DataFrame:
        """Returns a table as users get it: with its warnings, and with no ticker if there is only one."""
        frame = self.frame(name)
        if self.facts.tickers == 1:
            frame = frame.drop(columns="ticker", errors="ignore")
        if self.facts.marks:
            frame = frame.assign(data=", ".join(self.facts.marks))
        return frame

    def findings(self) -> str:
        """Returns the text of findings.txt."""
        facts = self.facts
        lines = [facts.title(), facts.answer, *map(str, facts.checks), *facts.findings, f"Data: {facts.source}."]
        return "\n".join(lines) + "\n"


def rows_where(frame: pd.DataFrame, **values: object) -> pd.DataFrame:
    """Returns the rows that have all these values."""
    for column, value in values.items():
        frame = frame[frame[column] == value]
    return frame
