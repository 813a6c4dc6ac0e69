"""Reads any file or frame as a header and cells. It knows nothing of prices."""

import csv
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path, PurePath, PurePosixPath
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from learnable.core.errors import UserError, blaming
from learnable.data.files import formats, packed
from learnable.data.files.cells import is_text, table_of_rows
from learnable.data.files.delimited import split_text
from learnable.data.files.encodings import ADVICE, WESTERN, decode
from learnable.data.files.headers import HEAD_ROWS, Score, filled, header_row
from learnable.data.files.in_memory import Table, cells_of
from learnable.data.files.paths import MAX_ROWS, find_files

# The ticker of a frame that names none.
UNNAMED = "SERIES"
# The path of a file, folder or glob; a table in memory; or a dict of such tables by ticker.
type Source = str | Path | Table | dict[str, Table]


class Sheet(NamedTuple):
    """One table, before its columns have any meaning."""

    above: list[str]  # the row just above the header, if any
    header: list[str]
    body: pa.Table  # columns by position; text, unless it comes from Parquet, Feather or a frame
    delimiter: str | None = None
    preamble: str = ""  # all text above the header


class Frame(NamedTuple):
    """A table in memory that stands in for a file."""

    stem: str
    table: Table

    def __str__(self) -> str:
        return "the frame" if self.stem == UNNAMED else f"the frame {self.stem}"


class File(NamedTuple):
    """A file on disk, or an entry of an open zip archive."""

    path: Path
    archive: zipfile.ZipFile | None = None
    entry: str = ""

    @property
    def name(self) -> PurePath:
        return self.path.joinpath(*PurePosixPath(self.entry.lstrip("/")).parts)

    @property
    def stem(self) -> str:
        return formats.inner_name(self.name).stem

    def unpacked(self) -> bytes | None:
        """Returns the content of a packed file, and None for one that can be read where it lies."""
        is_compressed = self.name.suffix.lower() in formats.COMPRESSED
        if self.archive and is_compressed:
            raise UserError("it is packed twice.", "Unpack the archive, and name the folder.")
        if self.archive:
            return self.archive.read(self.entry)
        if not is_compressed:
            return None
        with self.path.open("rb") as file:
            # Parquet that is compressed within is often named .parquet.gz.
            return None if file.read(4) == b"PAR1" else packed.decompressed(self.path)

    def __str__(self) -> str:
        return str(self.name)


def parts_of(source: Source) -> Iterator[File | Frame]:
    """Yields each table of a path, a frame, or a dict of frames by ticker."""
    if isinstance(source, dict):
        yield from (Frame(str(name), table) for name, table in source.items())
    elif not isinstance(source, str | Path):
        yield Frame(UNNAMED, source)
    else:
        for path in find_files(str(source)):
            if path.suffix.lower() != formats.ZIP:
                yield File(path)
                continue
            with naming_errors(path), zipfile.ZipFile(path) as archive:
                packed.require_readable(archive, path)
                yield from (File(path, archive, entry.filename) for entry in packed.tables_in(archive))


def name_of(source: object) -> str:
    """Returns what a message calls the source."""
    return str(source) if isinstance(source, str | Path) else "the frame"


def has_column_names(part: File | Frame) -> bool:
    """Returns whether its header is sure to be one, and no first row of data."""
    return isinstance(part, Frame) or formats.suffix_of(part.name) in (*formats.PARQUET, *formats.FEATHER)


@contextmanager
def naming_errors(part: object) -> Iterator[None]:
    """Puts the file's name on whatever goes wrong."""
    with blaming(file=str(part)):
        try:
            yield
        except (OSError, csv.Error, pa.ArrowException, CalamineError, *packed.DAMAGE) as error:
            raise UserError(f"the file cannot be read ({str(error).strip()}).", "Export it again.") from None


@contextmanager
def open_sheet(part: File | Frame, score: Score, encoding: str | None = None) -> Iterator[Sheet]:
    """Yields the part's sheet, and names the file in errors within the block. `score` rates a row as the header."""
    with naming_errors(part):
        if isinstance(part, Frame):
            yield Sheet([], *cells_of(part.table))
            return
        sheet, decoded_as = _read_file(part, score, encoding)
        try:
            yield sheet
        except UserError as error:
            # Nearly any bytes pass for these encodings, so a wrong one shows only in the text that is quoted.
            if decoded_as in (WESTERN, "utf_16_le", "utf_16_be") and not encoding and not error.problem.isascii():
                problem = f"its encoding is not UTF-8. Read as {decoded_as}, {error.problem}"
                otherwise = [" If it is not garbled: ", *error.advice] if error.advice else []
                raise UserError(problem, "If that text is garbled: ", *ADVICE, *otherwise) from None
            raise


def require_size(rows: int) -> None:
    """Refuses a source of more rows than the limit."""
    if rows > MAX_ROWS:
        raise UserError(f"the limit of {MAX_ROWS:,} rows is passed.", "Keep fewer tickers or years.")


def _read_file(file: File, score: Score, encoding: str | None) -> tuple[Sheet, str | None]:
    """Returns the sheet, and for a text file the encoding that it had."""
    formats.refuse_by_name(file.name)
    content = file.unpacked()
    with file.path.open("rb") if content is None else io.BytesIO(content) as stream:
        formats.refuse_by_content(file.name, stream.read(formats.HEAD_BYTES))
        stream.seek(0)
        suffix = formats.suffix_of(file.name)
        if suffix in formats.PARQUET:
            return Sheet([], *cells_of(_parquet(stream))), None
        if suffix in formats.FEATHER:
            return Sheet([], *cells_of(_feather(stream))), None
        if suffix in formats.WORKBOOK:
            return _workbook(CalamineWorkbook.from_filelike(stream), score), None
        text, decoded_as = decode(stream.read(), encoding)
    return Sheet(*split_text(text, score)), decoded_as


def _workbook(book: CalamineWorkbook, score: Score) -> Sheet:
    """Returns the sheet whose header looks most like one."""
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
        raise UserError(f"the sheets {', '.join(best)} all hold data.", "Save each as a file, in one folder.")
    rows, top = tables[best[0]]
    if max(map(filled, rows)) == 1:
        # Lines of a text file were pasted into one column.
        return Sheet(*split_text("\n".join("".join(row) for row in rows).encode(), score))
    body = table_of_rows(rows[top + 1 :], len(rows[top]))
    preamble = "\n".join(map(" ".join, rows[:top]))
    return Sheet(rows[top - 1] if top else [], rows[top], body, None, preamble)


def _cell_text(cell: object) -> str:
    """Returns a typed cell as text that has only one reading."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.16e}"
    return cell.isoformat() if isinstance(cell, date) else str(cell).strip()


def _parquet(stream: io.BufferedIOBase) -> pa.Table:
    """Returns the table, with its text coded."""
    file = pq.ParquetFile(stream)
    require_size(file.metadata.num_rows)
    texts = [field.name for field in file.schema_arrow if is_text(field.type)]
    return pq.ParquetFile(stream, read_dictionary=texts).read()


def _feather(stream: io.BufferedIOBase) -> pa.Table:
    """Returns the table. Feather states no number of rows, so they are counted as they come."""
    file = pa.ipc.open_file(stream)
    batches = []
    rows = 0
    for number in range(file.num_record_batches):
        batches.append(file.get_batch(number))
        rows += len(batches[-1])
        require_size(rows)
    return pa.Table.from_batches(batches, file.schema)
