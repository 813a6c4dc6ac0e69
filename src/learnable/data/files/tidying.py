"""Undoes what spreadsheets and vendors do to a table's shape, before its columns are given their roles."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from learnable.core.errors import UserError
from learnable.core.notes import Note
from learnable.data.files.cells import Cells, as_text, distinct, is_text, matches, table_of, table_of_rows
from learnable.data.files.date_columns import first_texts, holds_days, holds_periods
from learnable.data.files.dates import is_date
from learnable.data.files.periods import is_year
from learnable.data.files.sheets import Sheet
from learnable.data.files.vocabulary import key_vocabulary, plain
from learnable.data.frames import settled

# What the values of a file with no header are called.
NO_HEADER = "values"

_KEYS = key_vocabulary({})
_METATRADER_4 = ["date", "time", "open", "high", "low", "close", "volume"]
_PARTS = {
    "year": ("year", "yyyy", "yr", "jahr", "年"),
    "month": ("month", "mm", "monat", "月"),
    "day": ("day", "dd", "tag", "日"),
}


def with_header(sheet: Sheet, may_lack_one: bool = False) -> Sheet:
    """Returns the sheet, tidied, and refuses one with no header or no rows. MetaTrader 4's is given its header.

    So is a date and one value, as pandas saves a Series, if the sheet `may_lack_one`.
    """
    header, body = sheet.header, sheet.body
    if len(header) == len(_METATRADER_4) and is_date(header[0]) and re.fullmatch(r"\d\d:\d\d", header[1]):
        body = pa.concat_tables([table_of_rows([header], len(header)), body])
        header = _METATRADER_4
    elif may_lack_one and len(header) == 2 and is_date(header[0]):
        body = pa.concat_tables([table_of_rows([header], len(header)), body])
        header = ["date", NO_HEADER]
    if not len(body):
        raise UserError("the file has a header but no rows.")
    if any(map(is_date, header[:1])):
        raise UserError("the file has no header.", "Add a first row that names the columns, such as Date,Close.")
    return with_date_parts_joined(with_merged_cells_filled(sheet._replace(header=header, body=body)))


def with_merged_cells_filled(sheet: Sheet) -> Sheet:
    """Returns the sheet with an outer label in every row. Excel shows it once, and leaves the cells below blank."""
    body = sheet.body
    if body.num_columns < 2 or not is_text(body[0].type) or 3 * body[0].null_count < len(body):
        return sheet
    outer = body[0]
    inner = body[1]
    labels = outer.filter(inner.is_valid())
    is_merged = (
        3 * labels.null_count >= len(labels) > 0
        and labels[0].is_valid
        and pc.count_distinct(labels).as_py() == len(labels) - labels.null_count
        and pc.count_distinct(inner).as_py() < len(labels)
    )
    if not is_merged or not any(holds_days(cells, False) or holds_periods(cells, False) for cells in (outer, inner)):
        return sheet
    filled = pc.if_else(inner.is_valid(), pc.fill_null_forward(outer), outer)
    return sheet._replace(body=table_of([filled, *body.columns[1:]]))


def with_date_parts_joined(sheet: Sheet) -> Sheet:
    """Returns the sheet with one `date` for columns of year and quarter, or of year, month and perhaps day."""
    names = [plain(name) for name in sheet.header]
    places = {part: names.index(name) for part, spellings in _PARTS.items() for name in spellings if name in names}
    is_quarterly = list(places) == ["year"] and "quarter" in names
    if is_quarterly:
        places["quarter"] = names.index("quarter")
    if "year" not in places or not (is_quarterly or "month" in places) or "date" in names:
        return sheet
    parts = [pc.replace_substring_regex(as_text(sheet.body[n]), r"\.0$", "") for n in places.values()]
    if is_quarterly:
        parts[1] = pc.replace_substring_regex(parts[1], r"^[Qq]?(\d)$", r"Q\1")
    is_plausible = all(map(is_year, first_texts(parts[0]))) and all(
        re.fullmatch(r"Q?\d\d?|[^\W\d]{3,9}", text) for cells in parts[1:] for text in first_texts(cells)
    )
    others = [n for n in range(len(names)) if n not in places.values()]
    if not is_plausible or any(
        holds_days(sheet.body[n], _KEYS.field(sheet.header[n]) in ("date", "time")) for n in others
    ):
        return sheet
    dates = pc.utf8_trim(pc.binary_join_element_wise(*parts, pa.scalar("-", pa.large_string())), "-")
    header = ["date", *(sheet.header[n] for n in others)]
    return sheet._replace(above=[], header=header, body=table_of([dates, *(sheet.body[n] for n in others)]))


def first_table(sheet: Sheet, notes: list[Note]) -> Sheet:
    """Returns the first table of one of Kenneth French's monthly files, and any other sheet as it is."""
    header, body = sheet.header, sheet.body
    if header[0] or len(header) < 2 or not is_text(body[0].type) or not holds_periods(body[0][:1], False):
        return sheet
    repeated_headers = np.flatnonzero(pc.equal(as_text(body[1]), header[1]).to_numpy())
    if not len(repeated_headers) or not _has_years(body[0][repeated_headers[0] :]):
        return sheet
    first = body[: repeated_headers[0]]
    rest = body[repeated_headers[0] :]
    left_out = int(matches(rest[0], r"^\d+$").sum())
    notes.append(settled("only its first table is read, and not the yearly one or any other below it", left_out))
    return sheet._replace(body=first)


def _has_years(cells: Cells) -> bool:
    return any(map(is_year, distinct(cells)))
