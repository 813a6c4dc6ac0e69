"""What scoring takes, and what it hands to the figures, the page and the terminal."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from learnable.config.study import Variant
from learnable.core.spreadsheet import write_csv
from learnable.models.fits import Fit
from learnable.splits.folds import Fold
from learnable.stats.metrics import Metric

# These are files of the study's own folder, and the others go under tables/.
MAIN_TABLES = ("scores", "sweep", "comparisons", "baselines", "timings")


class Evidence(NamedTuple):
    samples: pd.DataFrame
    history: Any
    folds: dict[str, list[Fold]]
    fits: Iterable[tuple[Variant, Fit]]
    # Tries on the same data and days that are not among the fits.
    absent: int
    # Feature sets that were found to know the future.
    suspects: Sequence[str] = ()
    # The feature sets that may take the headline. If none is listed, any may.
    leading: Sequence[str] = ()


class Conclusion(NamedTuple):
    verdict: str
    # The one that the verdict is under.
    protocol: str
    answer: str


class Facts(NamedTuple):
    question: str
    conclusion: Conclusion
    findings: list[str]
    metric: Metric
    # The dates, tickers and samples, in words.
    extent: str
    tickers: int
    alpha: float
    confidence: float
    # A paragraph for each section of the page that the task has something to say in.
    about: Mapping[str, str]
    # The terminal's table, and how to read it.
    overview: tuple[pd.DataFrame, str]
    # What the task's own figures and forecasts need to know.
    own: Any
    # Warnings that go wherever a score does.
    marks: Sequence[str] = ()
    source: str = ""
    glossary: Mapping[str, str] = {}
    figures: Sequence[str] = ()

    @property
    def protocol(self) -> str:
        return self.conclusion.protocol

    def headline(self) -> str:
        marks = "".join(f" ({mark} data)" for mark in self.marks)
        return f"{self.conclusion.verdict.upper()}{marks}. {self.question}"


class StudyTables(NamedTuple):
    facts: Facts
    tables: dict[str, pd.DataFrame]

    def published(self, name: str) -> pd.DataFrame:
        table = self.tables[name]
        table = table.drop(columns="ticker", errors="ignore") if self.facts.tickers == 1 else table
        return table.assign(data=", ".join(self.facts.marks)) if self.facts.marks else table

    def findings(self) -> str:
        return "\n".join([self.facts.headline(), *self.facts.findings, f"Data: {self.facts.source}."]) + "\n"

    def write_details(self, folder: Path) -> None:
        folder.mkdir()
        for name in self.tables.keys() - set(MAIN_TABLES):
            write_csv(self.published(name), folder / f"{name}.csv")


def rows_where(table: pd.DataFrame, **values: Any) -> pd.DataFrame:
    for column, value in values.items():
        table = table[table[column] == value]
    return table
