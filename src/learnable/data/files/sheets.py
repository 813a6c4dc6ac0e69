"""Reads a text, workbook or Parquet file as a header and cells. It knows nothing of prices."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple, TextIO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook

from learnable.data.files.paths import MAX_ROWS
from learnable.errors import UserError

HEAD_ROWS = 60
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_SAMPLE_BYTES = 2**22
_CELLS_A_CHUNK = 2_000_000
Score = Callable[[Sequence[str]], int]


class Sheet(NamedTuple):
    above: list[str]  # the row just above the header, if any
    header: list[str]
    body: pd.DataFrame  # columns by position; text, unless the file is Parquet
    delimiter: str | None = None


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Puts the file's name on whatever goes wrong in reading it."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    except (OSError, csv.Error, pd.errors.ParserError, pa.ArrowException, CalamineError) as error:
        raise UserError(f"{path}: the file cannot be read. Export it again. ({str(error).strip()})") from None


def require_size(rows: int) -> None:
    if rows > MAX_ROWS:
        raise UserError(f"the limit of {MAX_ROWS:,} rows is passed. Keep fewer tickers or years.")


def read_sheet(path: Path, score: Score) -> Sheet:
    """`score` rates a row as the header, which need not be the first row."""
    suffix = path.suffix.lower()
    if suffix in (".parquet", ".pq"):
        return _parquet(path)
    if suffix in (".xlsx", ".xls"):
        return _workbook(path, score)
    with path.open("rb") as file:
        match = from_bytes(file.read(_SAMPLE_BYTES), cp_isolation=_ENCODINGS, threshold=1).best()
    if match is None:
        raise UserError("this is not a text file. Save it as CSV, xlsx or Parquet.")
    with path.open(encoding=match.encoding, errors="replace", newline="") as text:
        return _delimited(text, score)


def _tidy(row: Sequence[str]) -> list[str]:
    return [cell.lstrip("\ufeff").strip().strip('"') for cell in row]


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _header_row(rows: list[list[str]], score: Score) -> int:
    """The best-scoring row among those about as wide as the data; titles are narrower."""
    widths = [_filled(row) for row in rows]
    if not any(widths):
        raise UserError("the file is empty.")
    typical = median(width for width in widths if width)
    return max(range(len(rows)), key=lambda n: (widths[n] > typical / 2, score(rows[n]), widths[n] >= typical - 1))


def _delimited(text: TextIO, score: Score) -> Sheet:
    lines = list(islice(text, HEAD_ROWS))
    readings = []
    for delimiter in ",;\t|":
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows, ends = [], []
        for row in reader:
            rows.append(_tidy(row))
            ends.append(reader.line_num)
        top = _header_row(rows, score)
        width = len(rows[top])
        fit = (_filled(rows[top]) > 1, score(rows[top]), sum(len(row) == width for row in rows), width)
        readings.append((fit, delimiter, rows, top, ends[top]))
    (several_columns, *_), delimiter, rows, top, header_lines = max(readings, key=lambda reading: reading[0])
    text.seek(0)
    if not several_columns and '""' in "".join(lines):
        # A spreadsheet that expected another separator has saved each line as one quoted cell.
        return _delimited(io.StringIO("\n".join("".join(row[:1]) for row in csv.reader(text, delimiter=";"))), score)
    for _ in range(header_lines):
        text.readline()
    width = max(map(len, rows)) + 1
    options = {"sep": delimiter, "names": range(width), "dtype": "str", "na_filter": False, "skipinitialspace": True}
    chunks, count = [], 0
    for chunk in pd.read_csv(text, chunksize=_CELLS_A_CHUNK // width + 1, **options):
        require_size(count := count + len(chunk))
        chunks.append(_without_overflow(chunk, rows[top], delimiter))
    return Sheet(rows[top - 1] if top else [], rows[top], pd.concat(chunks, ignore_index=True), delimiter)


def _without_overflow(chunk: pd.DataFrame, header: list[str], delimiter: str) -> pd.DataFrame:
    extra = chunk.iloc[:, len(header) :]
    # A sentence in a footer may hold any number of commas; a row of data has digits in front.
    overflows = chunk[(extra != "").any(axis=1)]
    overflows = overflows[~overflows[0].str.contains(r"[A-Za-z]{2,}\W+[A-Za-z]{2,}")]
    if len(overflows):
        example = delimiter.join(overflows.iloc[0]).rstrip(delimiter)
        cause = ": decimal commas in a comma-separated file, or unquoted thousands" if delimiter == "," else ""
        raise UserError(
            f"rows have more fields than the header{cause}. The header has {len(header)}, and one row is "
            f"'{example[:120]}'. Export it again, with another separator or with quotes."
        )
    return chunk.iloc[:, : len(header)]


def _workbook(path: Path, score: Score) -> Sheet:
    book = CalamineWorkbook.from_path(path)
    tables = {}
    for name in book.sheet_names:
        rows = [
            [_cell_text(cell) for cell in row]
            for row in book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        ]
        if any(map(_filled, rows)):
            tables[name] = rows, _header_row(rows[:HEAD_ROWS], score)
    if not tables:
        raise UserError("the workbook is empty.")
    scores = {name: (score(rows[top]), _filled(rows[top]) > 1) for name, (rows, top) in tables.items()}
    best = [name for name in scores if scores[name] == max(scores.values())]
    if len(best) > 1:
        raise UserError(f"the sheets {', '.join(best)} all hold data. Save each as a file, in one folder.")
    rows, top = tables[best[0]]
    if max(map(_filled, rows)) == 1:
        return _delimited(io.StringIO("\n".join("".join(row) for row in rows)), score)
    body = pd.DataFrame(rows[top + 1 :], columns=range(len(rows[top])), dtype="str")
    return Sheet(rows[top - 1] if top else [], rows[top], body)


def _cell_text(cell: Any) -> str:
    """A typed cell as text that has only one reading."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.16e}"
    return cell.isoformat() if isinstance(cell, date) else str(cell).strip()


def _parquet(path: Path) -> Sheet:
    file = pq.ParquetFile(path)
    require_size(file.metadata.num_rows)
    texts = [f.name for f in file.schema_arrow if pa.types.is_string(f.type) or pa.types.is_large_string(f.type)]
    body = pq.ParquetFile(path, read_dictionary=texts).read().to_pandas(date_as_object=False, self_destruct=True)
    if any(body.index.names) or isinstance(body.index, pd.DatetimeIndex):
        body = body.reset_index(allow_duplicates=True)
    header = [str(name if not isinstance(name, tuple) or name[1] else name[0]) for name in body.columns]
    return Sheet([], header, body.set_axis(range(len(header)), axis=1))
