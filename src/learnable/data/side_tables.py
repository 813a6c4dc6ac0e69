"""Small tables that go with a study or an audit, and share its settings for reading files."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from learnable.config.study import SPELLING, FileSettings
from learnable.core.errors import Option, UserError, blaming, listing
from learnable.data.files.dated import read_dated_table
from learnable.data.files.sheets import Source, name_of
from learnable.data.frames import Loaded


def spelling(settings: FileSettings) -> dict[str, Any]:
    """Returns the settings that say how a file is spelled, as the readers' keywords."""
    return {name: getattr(settings, name) for name in SPELLING}


@contextmanager
def reading(setting: str, source: object, headers: str) -> Iterator[None]:
    """Blames the table for what goes wrong. It has no `columns` of its own, so the advice is to use these `headers`."""
    try:
        with blaming(setting, name_of(source)):
            yield
    except UserError as error:
        if any(isinstance(part, Option) and part.key == "columns" for part in error.advice):
            error.advice = (f"Keep only the columns that it needs, and call them {headers}.",)
        raise


def read_series(source: Source, settings: FileSettings) -> Loaded:
    """Returns a table of numbers with a row for each date, and the dates as its index."""
    table, notes = read_dated_table(source, **spelling(settings), may_lack_header=True)
    if "ticker" in table:
        tickers = pd.unique(table.pop("ticker"))
        if len(tickers) > 1:
            raise UserError(f"it holds several tickers ({listing(tickers, 5)}).", "Keep one.")
    return Loaded(table.set_index("date").dropna(how="all", axis="columns"), notes)
