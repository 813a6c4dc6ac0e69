"""Finds the part that each column of a dated table plays."""

import re

import pyarrow as pa

from learnable.core.notes import Note
from learnable.data.files.advice import missing_columns
from learnable.data.files.date_columns import (
    choose_date,
    first_texts,
    holds_days,
)
from learnable.data.files.layouts import Layout
from learnable.data.files.numbers import looks_numeric
from learnable.data.files.repeats import ConflictingRows
from learnable.data.files.rows import CellFormat
from learnable.data.files.sheets import Sheet
from learnable.data.files.ticker_columns import (
    IDENTIFIER,
    choose_ticker,
    has_repeats,
    holds_symbols,
    separating,
    ticker_advice,
)
from learnable.data.files.unread import is_row_number
from learnable.data.files.vocabulary import (
    Vocabulary,
    same_name,
)
from learnable.data.frames import settled


class LayoutFinder:
    """Adds to `notes` whatever it settles by the values, where the headers do not say."""

    def __init__(
        self, keys: Vocabulary, cell_format: CellFormat, tickers: set[str], of_forecasts: bool, notes: list[Note]
    ) -> None:
        self._keys = keys
        self._cell_format = cell_format
        self._tickers = tickers
        self._of_forecasts = of_forecasts
        self._notes = notes

    def layout(self, sheet: Sheet) -> Layout:
        """Returns which columns hold the dates, the tickers, the times and the values."""
        header, body, keys = sheet.header, sheet.body, self._keys
        dating = choose_date(
            header, body, keys, self._cell_format, self._of_forecasts, lambda name: keys.option(date=name)
        )
        if dating is None:
            raise missing_columns(header, body, keys, ["date"])
        if dating.reading:
            self._notes.append(settled(dating.reading))
        elif header[dating.known] and not keys.field(header[dating.known]):
            self._notes.append(settled(f"'{header[dating.known]}' holds the dates"))
        dates = {dating.known, *dating.columns}
        spare = [n for n in range(len(header)) if n not in dates and not is_row_number(header, body, n)]
        clock = next((n for n in spare if _is_clock(header[n], body[n], keys)), None)
        ticker = self._ticker(sheet, dating.known, [n for n in spare if n != clock])
        values: dict[str, int] = {}
        for n in spare:
            is_identifier = ticker is not None and _is_identifier(header[n], body[n], keys)
            if n in (ticker, clock) or is_identifier or not header[n]:
                continue
            name = header[n].strip().lower()
            if name in values or name in ("date", "ticker"):
                raise same_name(name)
            values[name] = n
        return Layout(header, body, dating.known, {None: values}, ticker, clock, dating.about)

    def _ticker(self, sheet: Sheet, date: int, spare: list[int]) -> int | None:
        """Returns the one of the spare columns that holds the tickers, if any does."""
        header, body, keys = sheet.header, sheet.body, self._keys
        named = sorted(
            (n for n in spare if _is_named_ticker(header[n], body[n], keys)), key=lambda n: keys.rank(header[n])
        )
        is_long = has_repeats(body[date])
        # With one row a date, columns of numbers are values, and a wide table has thousands.
        others = [n for n in spare if n not in named and (is_long or not looks_numeric(body[n]))]
        ticker = choose_ticker(header, body, named, others, self._tickers, keys)
        if ticker is None and is_long and (found := separating(body, date, others)):
            raise ConflictingRows(
                "several rows share a date, and no column is known to be their ticker.",
                *ticker_advice([header[n] for n in found], keys),
                " If they are models or series of one ticker, put them side by side, a column for each.",
            )
        if ticker is not None and ticker not in named[:1]:
            self._notes.append(settled(f"'{header[ticker]}' holds the tickers"))
        return ticker


def _is_named_ticker(name: str, cells: pa.ChunkedArray, keys: Vocabulary) -> bool:
    """Returns whether header and cells both say ticker. In a wide table, RIC and CODE head columns of values."""
    if keys.field(name) != "ticker":
        return False
    if keys.is_mapped(name, "ticker") or name.lower() == "ticker":
        return True
    holds_values = all(re.fullmatch(r"-?\d|-?\d*[.,]\d+(?<!\d{4}\.0)(e.*)?", text) for text in first_texts(cells))
    return not holds_values and not holds_days(cells, False)


def _is_clock(name: str, cells: pa.ChunkedArray, keys: Vocabulary) -> bool:
    return keys.field(name) == "time" and any(re.fullmatch(r"\d\d?:\d\d.*|\d{6}", text) for text in first_texts(cells))


def _is_identifier(name: str, cells: pa.ChunkedArray, keys: Vocabulary) -> bool:
    return bool(keys.field(name) == "ticker" or IDENTIFIER.fullmatch(name)) and holds_symbols(cells)
