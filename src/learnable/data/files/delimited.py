"""Splits UTF-8 text into rows and cells, whatever its separator."""

import csv
import io
import re
from itertools import islice
from statistics import mode
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from learnable.core.errors import UserError
from learnable.data.files.cells import table_of_rows
from learnable.data.files.headers import HEAD_ROWS, Score, filled, header_row, unnamed_keys

_BLOCK_BYTES = 2**24


class _Head(NamedTuple):
    """A file's first rows, as one separator splits them."""

    delimiter: str
    rows: list[list[str]]
    # The header's position among the rows.
    top: int
    # The lines up to the header's end. A quoted cell may span several.
    header_lines: int

    def has_several_columns(self) -> bool:
        return filled(self.rows[self.top]) > 1 or unnamed_keys(self.rows, self.top) > 0

    def fit(self, score: Score) -> tuple[bool, int, int, int]:
        """Returns how well the separator fits, with what matters most first."""
        header = self.rows[self.top]
        rows_as_wide = sum(len(row) == len(header) for row in self.rows)
        return self.has_several_columns(), score(header), rows_as_wide, len(header)


def split_text(data: bytes, score: Score) -> tuple[list[str], list[str], pa.Table, str, str]:
    """Returns the row above the header, the header, the body, the separator and all text above the header."""
    lines = list(islice(io.TextIOWrapper(io.BytesIO(data), "utf-8", newline=""), HEAD_ROWS))
    first_text = "".join(lines)
    delimiters = [mark for mark in ",;\t|" if mark in first_text] or [","]
    head = max((_split_head(lines, delimiter, score) for delimiter in delimiters), key=lambda head: head.fit(score))
    if not head.has_several_columns() and '""' in first_text:
        # A spreadsheet that expected another separator has saved each line as one quoted cell.
        quoted = csv.reader(io.StringIO(data.decode(), newline=""), delimiter=";")
        return split_text("\n".join("".join(row[:1]) for row in quoted).encode(), score)

    header = head.rows[head.top]
    above = head.rows[head.top - 1] if head.top else []
    preamble = "".join(lines[: head.header_lines - 1])
    start = len("".join(lines[: head.header_lines]).encode())
    usual_width = mode(len(row) for row in head.rows[head.top :] if row)
    body = _body(data, start, head.delimiter, max(usual_width, len(header)))
    return above, header, _without_overflow(body, len(header), head.delimiter), head.delimiter, preamble


def _split_head(lines: list[str], delimiter: str, score: Score) -> _Head:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = []
    last_lines = []
    for row in reader:
        rows.append([cell.strip().strip('"') for cell in row])
        last_lines.append(reader.line_num)
    top = header_row(rows, score)
    return _Head(delimiter, rows, top, last_lines[top])


def _body(data: bytes, start: int, delimiter: str, width: int) -> pa.Table:
    """Returns the rows from byte `start` on. Arrow takes only one width, so the others are padded and come last."""
    if start == len(data):
        return table_of_rows([], width)
    names = [str(n) for n in range(width)]
    ragged: list[list[str]] = []

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        cells = next(csv.reader([row.text], delimiter=delimiter, skipinitialspace=True), [])
        ragged.append(cells)
        return "skip"

    body = arrow_csv.read_csv(
        pa.BufferReader(pa.py_buffer(data)[start:]),
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
        arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=True, invalid_row_handler=set_aside),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
        ),
    )
    # An open quotation mark makes one cell of the rest of the file.
    last_cells = [cell for row in ragged[-1:] for cell in row[-1:]] + body[width - 1][-1:].drop_null().to_pylist()
    if any(re.search("[\r\n]", cell.strip()) and data.endswith(cell[-200:].encode()) for cell in last_cells):
        raise UserError("a quotation mark is never closed.", "Delete it, or export the file again.")
    if ragged:
        padded = table_of_rows(ragged, max(width, *map(len, ragged)))
        body = pa.concat_tables([body, padded], promote_options="default")
    if data.find(b" ", start) >= 0:
        body = pa.table([pc.utf8_trim(cells, ' "') for cells in body.columns], body.column_names)
    return body


def _without_overflow(body: pa.Table, width: int, delimiter: str) -> pa.Table:
    """Returns the header's columns, and refuses rows of data that have more."""
    for extra in body.columns[width:]:
        for row in body.filter(pc.not_equal(extra, ""))[:HEAD_ROWS].to_pylist():
            # A sentence in a footer may hold any number of commas; a row of data has digits in front.
            if re.search(r"[A-Za-z]{2,}\W+[A-Za-z]{2,}", row["0"] or ""):
                continue
            example = delimiter.join(cell or "" for cell in row.values()).rstrip(delimiter)
            cause = ": decimal commas in a comma-separated file, or unquoted thousands" if delimiter == "," else ""
            raise UserError(
                f"rows have more fields than the header{cause}. The header has {width}, and one row is "
                f"'{example[:120]}'.",
                "Export it again, with another separator or with quotes.",
            )
    return body.select(range(width))
