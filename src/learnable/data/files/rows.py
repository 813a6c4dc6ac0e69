"""Picks out a table's rows of data, and their tickers."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from learnable.core.errors import UserError
from learnable.core.notes import Note
from learnable.data.arrays import look_up
from learnable.data.files.cells import Cells, encoded, is_typed, matches
from learnable.data.files.dates import to_timestamps
from learnable.data.files.days import trading_days
from learnable.data.files.vocabulary import ticker_of_cell

# A repeated header, a total, or a footer such as "Highest: 6,147".
_NOT_A_DATE = r"^(\D*[^\d\s]\D*|[A-Za-z ]+:.*)$"
_DIGITS_OF_A_DATE = r"^\d[\d\s:./T+-]{5,}$"


class CellFormat(NamedTuple):
    """The settings for what a file cannot settle itself."""

    date_order: str | None = None
    decimal: str | None = None
    timezone: str | None = None


def data_rows(body: pa.Table, date: int, values: Iterable[int], ticker: str, notes: list[Note]) -> pa.Table:
    """Returns the body without blank rows, footers and repeated headers. `date` and `values` are positions in it."""
    dates = body[date]
    if is_typed(dates) or pa.types.is_dictionary(dates.type):
        return body
    is_digits = matches(dates, _DIGITS_OF_A_DATE)
    if is_digits.all():
        return body
    has_value = np.zeros(len(body), bool)
    for n in values:
        has_value |= matches(body[n], r"\d")
    is_label = matches(dates, _NOT_A_DATE)
    may_be_a_date = is_digits | matches(dates, r"^.{0,12}\d.{0,12}\d\d$")
    has_a_word = matches(dates, r"[A-Za-z]{4,}")
    skipped = int((is_label & has_value).sum())
    if skipped:
        notes.append(Note("row with numbers and a label for a date", ticker, skipped, "row left out"))
    return body.filter(~is_label & (has_value | (may_be_a_date & ~has_a_word)))


def days_of(cells: Cells, cell_format: CellFormat) -> np.ndarray:
    """Returns the day of each cell, where all tickers share one calendar."""
    if not len(cells):
        return np.array([], "datetime64[ms]")
    stamps, in_utc = to_timestamps(cells, cell_format.date_order)
    return trading_days(stamps, in_utc, np.zeros(len(stamps), np.int8), ["the table"], cell_format.timezone)


def ticker_codes(cells: Cells) -> tuple[np.ndarray, list[str]]:
    """Returns each row's position among the tickers, and those in their normal spelling."""
    places, texts = encoded(cells)
    spellings = [ticker_of_cell(text) for text in texts]
    if "" in spellings:
        raise UserError(
            "a row has a date but no ticker.", "Fill it in; a program may have taken the ticker NA for a missing value."
        )
    codes, names = pd.factorize(np.array(spellings, object))
    return look_up(codes.astype(np.min_scalar_type(-len(names) - 1)), places), list(names)
