"""The columns of a sheet of trades, by what they stand for."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd
import pyarrow as pa

from learnable.core.errors import UserError
from learnable.core.notes import Note
from learnable.data.files.cells import Cells, as_text, distinct, is_typed, matches
from learnable.data.files.dates import is_date, to_timestamps
from learnable.data.files.numbers import decimal_mark, first_values, looks_numeric, to_numbers
from learnable.data.files.rows import CellFormat
from learnable.data.files.sheets import Sheet
from learnable.data.files.trades.headers import PROFITS, field_of, fields_of
from learnable.data.files.trades.table import require_few_enough
from learnable.data.files.unread import unread_headers
from learnable.data.files.vocabulary import plain, quoted, ticker_of_cell, unread_notes

_TIMES = ("entered", "exited", "time")
_NUMBERS = ("entry_price", "exit_price", "price", "size", "fees", "cumulative", "cash_flow", *PROFITS)
_LONG = r"(entry|exit)?(long|buy|bought|bot|b|l|1|10|cover|buytocover)"
_SHORT = r"(entry|exit)?(short|sell|sold|sld|s|sellshort|shortsell)"


def _holds_sides(cells: Cells) -> bool:
    """Returns whether a column has only words for long and short, and some for short."""
    words = [] if is_typed(cells) else [plain(text) for text in distinct(cells, most=8)]
    is_short = [bool(re.fullmatch(_SHORT, word)) for word in words]
    return any(is_short) and all(
        short or re.fullmatch(_LONG, word) for word, short in zip(words, is_short, strict=True)
    )


class TradeCells:
    """A sheet's rows that have a date. It keeps count of the columns that are asked for."""

    def __init__(self, sheet: Sheet, cell_format: CellFormat) -> None:
        require_few_enough(len(sheet.body))
        self.header = sheet.header
        self._cell_format = cell_format
        self._body = sheet.body
        self._names_its_side = "side" in fields_of(sheet.header)
        self._places: dict[str, list[int]] = defaultdict(list)
        for n in range(len(sheet.header)):
            if field := self._field(n):
                self._places[field].append(n)
        self._read: set[int] = set()
        self.in_utc = False
        numeric = [self._body[n] for field in _NUMBERS for n in self._places.get(field, [])]
        self._mark = decimal_mark(numeric, cell_format.decimal, sheet.delimiter)

        is_dated = np.zeros(len(self._body), bool)
        for n in (n for field in _TIMES for n in self._places.get(field, [])):
            is_dated |= self._has_a_date(n)
        self._undated = self._body.filter(~is_dated)
        self._body = self._body.filter(is_dated)

    def _field(self, n: int) -> str | None:
        """Returns what a column stands for. Where its header leaves room for doubt, its cells decide."""
        field = field_of(self.header[n])
        cells = self._body[n]
        if field is None and not self._names_its_side and _holds_sides(cells):
            return "side"
        if field not in (*_TIMES, "entry", "exit") and self.header[n]:
            return field
        is_a_date = any(map(is_date, first_values(cells)))
        if field in _TIMES:
            # `Entry Time` may be a clock beside `Entry Date`.
            return field if is_a_date or not first_values(cells) else None
        is_a_date = is_a_date and not looks_numeric(cells)
        if field == "entry":
            return "entered" if is_a_date else "entry_price"
        if field == "exit":
            return "exited" if is_a_date else "exit_price"
        # pandas gives its index no header.
        return "time" if n == 0 and is_a_date else None

    def _has_a_date(self, n: int) -> np.ndarray:
        return matches(self._body[n], r"\d.*\d") & ~matches(self._body[n], r"(?i)total|sum")

    @property
    def fields(self) -> set[str]:
        return set(self._places)

    def __len__(self) -> int:
        return len(self._body)

    def _place(self, field: str) -> int:
        places = self._places[field]
        if len(places) > 1:
            names = quoted([self.header[n] for n in places])
            raise UserError(f"the columns {names} could each be the {field.replace('_', ' ')}.", "Delete all but one.")
        self._read.add(places[0])
        return places[0]

    def name_of(self, field: str) -> str:
        """Returns a field's header."""
        return self.header[self._places[field][0]]

    def text(self, field: str) -> pd.Series:
        """Returns a field's cells as text, which is empty if there is no such column."""
        if field not in self._places:
            return pd.Series("", range(len(self)), "str")
        return as_text(self._body[self._place(field)]).to_pandas().str.strip()

    def tickers(self) -> pd.Series:
        return self.text("ticker").map(ticker_of_cell)

    def numbers(self, field: str) -> pd.Series:
        """Returns a field's numbers, which are NaN if there is no such column."""
        if field not in self._places:
            return pd.Series(np.nan, range(len(self)))
        n = self._place(field)
        return pd.Series(to_numbers(self._body[n], self._mark, self.header[n]))

    def fees(self) -> pd.Series:
        """Returns the sum of each row's fees. Some programs write them with a minus sign."""
        total = pd.Series(0.0, range(len(self)))
        for n in self._places.get("fees", []):
            self._read.add(n)
            fees = np.nan_to_num(to_numbers(self._body[n], self._mark, self.header[n]))
            total += -fees if fees.sum() < 0 else fees
        return total

    def times(self, *fields: str) -> list[pd.Series]:
        """Returns each field's times, with NaT for none. They are read together, so that any settles the order."""
        places = [self._place(field) for field in fields]
        has_a_date = np.concatenate([self._has_a_date(n) for n in places])
        columns = [self._body[n] for n in places]
        if len({cells.type for cells in columns}) > 1 or not pa.types.is_temporal(columns[0].type):
            columns = [as_text(cells) for cells in columns]
        joined = pa.chunked_array([chunk for cells in columns for chunk in cells.chunks], columns[0].type)
        stamps, self.in_utc = to_timestamps(joined.filter(has_a_date), self._cell_format.date_order)
        times = np.full(len(has_a_date), np.datetime64("NaT", "ms"))
        times[has_a_date] = stamps.view("datetime64[ms]")
        return [pd.Series(own) for own in np.split(times, len(fields))]

    def sides(self) -> pd.Series:
        """Returns 1 for each long or purchase and -1 for each short or sale, or NaN if no column says."""
        if "side" not in self._places:
            return pd.Series(np.nan, range(len(self)))
        name = self.name_of("side")
        texts = self.text("side")
        if plain(name) == "isshort":
            return texts.str.lower().isin(["true", "1"]).map({True: -1.0, False: 1.0})
        sides = {}
        for text in texts.unique():
            if re.fullmatch(r"-1(\.0)?", text) or re.fullmatch(_SHORT, plain(text)):
                sides[text] = -1.0
            elif re.fullmatch(_LONG, plain(text)):
                sides[text] = 1.0
            else:
                problem = f"'{text[:40]}' in the column '{name}' is not long, short, buy or sell."
                raise UserError(problem, "Correct it, or rename the column if it holds something else.")
        return texts.map(sides)

    def stated_total(self, field: str) -> float | None:
        """Returns the profit in a row that has no date, which is the file's own total. It refuses any other."""
        n = self._place(field)
        rows = self._undated.filter(matches(self._undated[n], r"\d"))
        if not len(rows):
            return None
        labels = [" ".join(str(cell) for cell in row.values() if cell is not None) for row in rows.to_pylist()]
        if len(rows) > 1:
            problem = f"several rows have a profit and no date, such as '{labels[0][:60]}'."
            raise UserError(problem, "Keep only the trades, and at most one row for their total.")
        return float(to_numbers(rows[n], self._mark, self.header[n])[0])

    def notes(self) -> list[Note]:
        """Returns the columns that were not read."""
        return unread_notes(dict.fromkeys(unread_headers(self.header, self._body, self._read), 1))
