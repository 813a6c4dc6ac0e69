"""The summary that ends a run."""

import re
import textwrap

import pandas as pd
from tabulate import tabulate

from learnable.tables import StudyTables

WIDTH = 110


def summary(studies: dict[str, StudyTables]) -> str:
    """Every study's table, then every study's findings."""
    blocks = []
    for name, study in studies.items():
        table, note = study.facts.overview
        lines = [f"{name}: {study.facts.source}, {study.facts.extent}", *_quality(study), layout(table), note]
        blocks.append("\n".join(lines))
    for name, (facts, _) in studies.items():
        headline = textwrap.fill(f"{name}: {facts.headline()}", WIDTH, subsequent_indent="  ")
        blocks.append("\n".join([headline, *map(_bullet, facts.findings)]))
    return printable("\n\n".join(blocks)) + "\n"


def printable(text: str) -> str:
    """A name from a user's file must not steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text)


def _bullet(text: str) -> str:
    return textwrap.fill(text, WIDTH, initial_indent="  - ", subsequent_indent="    ", break_on_hyphens=False)


def _quality(study: StudyTables) -> list[str]:
    notes = []
    for (check, action), rows in study.tables["quality"].groupby(["check", "action"]):
        by_class = [f"{row['cases']:,} in class {row['class']}" for _, row in rows.dropna().iterrows()]
        notes.append(f"  {check}: {rows['cases'].sum():,} ({'; '.join([action, *by_class])})")
    return notes


def layout(table: pd.DataFrame) -> str:
    return tabulate(table, headers="keys", showindex=False, disable_numparse=True)
