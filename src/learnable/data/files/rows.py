"""Picks out a table's rows of data, and their tickers."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from learnable.core.errors import UserError
from learnable.data.files.cells import Cells, encoded, is_typed, matches
from learnable.data.files.dates import to_timestamps
from learnable.data.files.days import trading_days
from learnable.data.files.vocabulary import ticker_of_cell
from learnable.data.frames import Note

# A repeated header, a total, or a footer such as "Highest: 6,147".
_NOT_A_DATE = r"^(\D*[^\d\s]\D*|[A-Za-z ]+:.*)$"
_DIGITS_OF_A_DATE = r"^\d[\d\s:./T+-]{5,}$"


class Habits(NamedTuple):
    """The settings for what a file cannot settle itself."""

    date_order: str | None = None
    decimal: str | None = None
    timezone: str | None = None


def data_rows(body: pa.Table, date: int, values: Iterable[int], ticker: str, notes: list[Note]) -> pa.Table:
    """The body without blank rows, footers and repeated headers."""
    dates = body[date]
    if is_typed(dates) or pa.types.is_dictionary(dates.type) or (dated := matches(dates, _DIGITS_OF_A_DATE)).all():
        return body
    has_value = np.zeros(len(body), bool)
    for n in values:
        has_value |= matches(body[n], r"\d")
    labelled = matches(dates, _NOT_A_DATE)
    dated = (dated | matches(dates, r"^.{0,12}\d.{0,12}\d\d$")) & ~labelled
    dated &= has_value | ~matches(dates, r"[A-Za-z]{4,}")
    if skipped := int((labelled & has_value).sum()):
        notes.append(Note("row with numbers and a label for a date", ticker, skipped, "row left out"))
    return body.filter(dated | (has_value & ~labelled))


def days_of(cells: Cells, habits: Habits) -> np.ndarray:
    """The day of each cell, where all tickers share one calendar."""
    if not len(cells):
        return np.array([], "datetime64[ms]")
    stamps, in_utc = to_timestamps(cells, habits.date_order)
    return trading_days(stamps, in_utc, np.zeros(len(stamps), np.int8), ["the table"], habits.timezone)


def ticker_codes(cells: Cells) -> tuple[np.ndarray, list[str]]:
    places, texts = encoded(cells)
    spellings = [ticker_of_cell(text) for text in texts]
    if "" in spellings:
        raise UserError(
            "a row has a date but no ticker.", "Fill it in; a program may have taken the ticker NA for a missing value."
        )
    codes, names = pd.factorize(np.array(spellings, object))
    return codes.astype(np.int32)[places], list(names)
