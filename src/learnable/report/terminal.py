"""The summary that ends a run."""

import re
import textwrap

import pandas as pd
from tabulate import tabulate

from learnable.core.tables import Facts, StudyTables

WIDTH = 110


def summary(studies: dict[str, StudyTables]) -> str:
    """Returns each study's verdict and Checks, then its best variants, its findings and its data."""
    blocks = [block for name, study in studies.items() for block in _blocks(name, study.facts)]
    return printable("\n\n".join(blocks)) + "\n"


def _blocks(name: str, facts: Facts) -> list[str]:
    verdict = [_wrapped(f"{name}: {facts.title()}", "", "  "), _wrapped(facts.answer, "", "  ")]
    verdict += [_wrapped(str(check), "  ", "           ") for check in facts.checks]
    detail = [layout(facts.overview.frame), _wrapped(facts.overview.note, "", "")]
    detail += [_wrapped(finding, "  - ", "    ") for finding in facts.findings]
    detail.append(_wrapped(f"Data: {facts.source}, {facts.extent}.", "", "  "))
    detail += [_wrapped(note, "  ", "    ") for note in facts.data_notes]
    return ["\n".join(verdict), "\n".join(detail)]


def _wrapped(text: str, first_indent: str, later_indent: str) -> str:
    return textwrap.fill(
        text, WIDTH, initial_indent=first_indent, subsequent_indent=later_indent, break_on_hyphens=False
    )


def printable(text: str) -> str:
    """Returns the text without control characters, since a name from a user's file must not steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text)


def layout(table: pd.DataFrame) -> str:
    """Returns a table of text as aligned columns."""
    return tabulate(table, headers="keys", showindex=False, disable_numparse=True)
