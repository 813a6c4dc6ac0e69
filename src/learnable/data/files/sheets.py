"""Reads a text, workbook or Parquet file as a header and cells. It knows nothing of prices."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from learnable.data.files.cells import table_of, table_of_rows
from learnable.data.files.dates import is_date
from learnable.data.files.delimited import split_text
from learnable.data.files.encodings import ADVICE, WESTERN, decode
from learnable.data.files.headers import HEAD_ROWS, Score, filled, header_row
from learnable.data.files.paths import MAX_ROWS, find_files
from learnable.errors import UserError

# The ticker of a frame that names none.
UNNAMED = "SERIES"
# Past this, a Series for each column costs more than a copy of them all.
_MANY_COLUMNS = 100


class Sheet(NamedTuple):
    above: list[str]  # the row just above the header, if any
    header: list[str]
    body: pa.Table  # columns by position; text, unless it comes from Parquet or a frame
    delimiter: str | None = None
    preamble: str = ""


class Frame(NamedTuple):
    """A frame that stands in for a file."""

    stem: str
    table: pd.DataFrame | pd.Series

    def __str__(self) -> str:
        return "the frame" if self.stem == UNNAMED else f"the frame {self.stem}"


def parts_of(source: Any) -> Sequence[Path | Frame]:
    if isinstance(source, str | Path):
        return find_files(str(source))
    frames = source if isinstance(source, dict) else {UNNAMED: source}
    return [Frame(str(name), table) for name, table in frames.items()]


def name_of(source: Any) -> str:
    return str(source) if isinstance(source, str | Path) else "the frame"


@contextmanager
def open_sheet(path: Path | Frame, score: Score, encoding: str | None = None) -> Iterator[Sheet]:
    """Puts the file's name on whatever goes wrong. `score` rates a row as the header, which need not be the first."""
    decoded_as = None
    try:
        if isinstance(path, Frame):
            yield sheet_of_frame(path.table)
        elif (suffix := path.suffix.lower()) in (".parquet", ".pq"):
            yield _parquet(path)
        elif suffix in (".xlsx", ".xls"):
            yield _workbook(path, score)
        else:
            data, decoded_as = decode(path.read_bytes(), encoding)
            sheet = Sheet(*split_text(data, score))
            del data
            yield sheet
    except UserError as error:
        # Nearly any bytes pass for these encodings, so a wrong one shows only in what the message quotes.
        if decoded_as in (WESTERN, "utf_16_le", "utf_16_be") and not encoding and not str(error).isascii():
            cause = f"its encoding is not UTF-8, and is the cause if the text below is garbled. {ADVICE}"
            raise UserError(f"{path}: {cause} Read as {decoded_as}, {error}") from None
        raise UserError(f"{path}: {error}") from None
    except (OSError, csv.Error, pa.ArrowException, CalamineError) as error:
        raise UserError(f"{path}: the file cannot be read. Export it again. ({str(error).strip()})") from None


def require_size(rows: int) -> None:
    if rows > MAX_ROWS:
        raise UserError(f"the limit of {MAX_ROWS:,} rows is passed. Keep fewer tickers or years.")


def _workbook(path: Path, score: Score) -> Sheet:
    book = CalamineWorkbook.from_path(path)
    tables = {}
    for name in book.sheet_names:
        rows = [
            [_cell_text(cell) for cell in row]
            for row in book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        ]
        if any(map(filled, rows)):
            tables[name] = rows, header_row(rows[:HEAD_ROWS], score)
    if not tables:
        raise UserError("the workbook is empty.")
    scores = {name: (score(rows[top]), filled(rows[top]) > 1) for name, (rows, top) in tables.items()}
    best = [name for name in scores if scores[name] == max(scores.values())]
    if len(best) > 1:
        raise UserError(f"the sheets {', '.join(best)} all hold data. Save each as a file, in one folder.")
    rows, top = tables[best[0]]
    if max(map(filled, rows)) == 1:
        return Sheet(*split_text("\n".join("".join(row) for row in rows).encode(), score))
    body, preamble = table_of_rows(rows[top + 1 :], len(rows[top])), "\n".join(map(" ".join, rows[:top]))
    return Sheet(rows[top - 1] if top else [], rows[top], body, None, preamble)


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
    table = pq.ParquetFile(path, read_dictionary=texts).read()
    if not any(isinstance(index, str) for index in (table.schema.pandas_metadata or {}).get("index_columns", [])):
        return Sheet([], table.column_names, table_of(table.columns))
    return sheet_of_frame(table.to_pandas(date_as_object=False, self_destruct=True))


def sheet_of_frame(frame: pd.DataFrame | pd.Series) -> Sheet:
    if isinstance(frame, pd.Series):
        frame = frame.to_frame("close" if frame.name is None else frame.name)
    header, columns = _index_columns(frame.index)
    header += [str(name if not isinstance(name, tuple) or name[1] else name[0]) for name in frame.columns]
    if all(dtype == np.float64 for dtype in frame.dtypes) and frame.shape[1] > _MANY_COLUMNS:
        columns += [pa.array(values, from_pandas=True) for values in frame.to_numpy().T]
    else:
        columns += [_array(cells) for _, cells in frame.items()]
    return Sheet([], header, table_of(columns))


def _array(cells: pd.Series | pd.Index) -> pa.Array:
    return pa.array(cells.astype("str") if cells.dtype == object or isinstance(cells.dtype, pd.PeriodDtype) else cells)


def _index_columns(index: pd.Index) -> tuple[list[str], list[pa.Array]]:
    """A MultiIndex keeps its codes, so that no text is made for each row."""
    levels = list(index.levels) if isinstance(index, pd.MultiIndex) else [index]
    if not any(index.names) and all(level.dtype.kind in "iu" for level in levels):
        return [], []
    # Beside true dates, a number such as a PERMNO is no serial date.
    dated = [level.dtype.kind == "M" for level in levels]
    if not any(dated):
        dated = [any(is_date(str(value)) for value in level[:1]) for level in levels]
    names = [str(name or ("date" if is_day else "ticker")) for name, is_day in zip(index.names, dated, strict=True)]
    if not isinstance(index, pd.MultiIndex):
        return names, [_array(index)]
    columns = []
    for level, codes in zip(levels, index.codes, strict=True):
        values, places = _array(level), pa.array(codes, mask=codes < 0 if (codes < 0).any() else None)
        is_text = pa.types.is_string(values.type) or pa.types.is_large_string(values.type)
        columns.append(pa.DictionaryArray.from_arrays(places, values) if is_text else values.take(places))
    return names, columns
