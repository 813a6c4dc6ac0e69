"""Splits UTF-8 text into rows and cells, whatever its separator."""

import csv
import io
import re
from itertools import islice
from statistics import mode

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from learnable.core.errors import UserError
from learnable.data.files.cells import table_of_rows
from learnable.data.files.headers import HEAD_ROWS, Score, filled, header_row, unnamed_keys

_BLOCK_BYTES = 2**24


def split_text(data: bytes, score: Score) -> tuple[list[str], list[str], pa.Table, str, str]:
    """The row above the header, the header, the body, the separator and all text above the header."""
    lines = list(islice(io.TextIOWrapper(io.BytesIO(data), "utf-8", newline=""), HEAD_ROWS))
    head, readings = "".join(lines), []
    for delimiter in [mark for mark in ",;\t|" if mark in head] or [","]:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows, ends = [], []
        for row in reader:
            rows.append([cell.strip().strip('"') for cell in row])
            ends.append(reader.line_num)
        top = header_row(rows, score)
        width = len(rows[top])
        several = filled(rows[top]) > 1 or unnamed_keys(rows, top) > 0
        fit = (several, score(rows[top]), sum(len(row) == width for row in rows), width)
        readings.append((fit, delimiter, rows, top, ends[top]))
    (several_columns, *_), delimiter, rows, top, header_lines = max(readings, key=lambda reading: reading[0])
    if not several_columns and '""' in head:
        # A spreadsheet that expected another separator has saved each line as one quoted cell.
        quoted = csv.reader(io.StringIO(data.decode(), newline=""), delimiter=";")
        return split_text("\n".join("".join(row[:1]) for row in quoted).encode(), score)
    start = len("".join(lines[:header_lines]).encode())
    usual_width = mode(len(row) for row in rows[top:] if row)
    body = _body(data, start, delimiter, max(usual_width, len(rows[top])))
    body = _without_overflow(body, len(rows[top]), delimiter)
    return rows[top - 1] if top else [], rows[top], body, delimiter, "".join(lines[: header_lines - 1])


def _body(data: bytes, start: int, delimiter: str, width: int) -> pa.Table:
    """Arrow takes rows of one width only, so the others are padded and come last."""
    if start == len(data):
        return table_of_rows([], width)
    names, ragged = [str(n) for n in range(width)], []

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
