"""Columns of cells. They are Arrow arrays, since a call to pandas costs more than a small file's work."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from learnable.data.arrays import count_codes, look_up

type Cells = pa.ChunkedArray


def is_typed(cells: Cells) -> bool:
    """Returns whether the cells hold numbers or times already, as in Parquet."""
    return pa.types.is_primitive(cells.type) or pa.types.is_decimal(cells.type)


def is_text(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


def as_text(cells: Cells) -> Cells:
    """Returns the cells as text, with the empty text for a null."""
    text = cells.cast(pa.large_string())
    return text.fill_null("") if text.null_count else text


def encoded(cells: Cells) -> tuple[np.ndarray, list[str]]:
    """Returns each cell's position among the texts that occur, and those."""
    is_coded = pa.types.is_dictionary(cells.type) or pa.types.is_integer(cells.type)
    if not is_coded or cells.null_count:
        cells = as_text(cells)
    coded = cells.combine_chunks().dictionary_encode()
    codes = coded.indices.to_numpy()
    texts = coded.dictionary
    occurs = count_codes(codes, len(texts)) > 0
    if not occurs.all():
        codes = look_up(occurs.cumsum(dtype=np.int32) - 1, codes)
        texts = texts.filter(occurs)
    return codes, as_text(texts).to_pylist()


def distinct(cells: Cells, most: int | None = None) -> list[str]:
    """Returns the texts that occur, in order of first appearance and without the empty one."""
    if pa.types.is_nested(cells.type):
        return []
    values = pc.unique(cells)
    if most is not None:
        # One of them may be the empty one.
        values = values[: most + 1]
    return [text.strip() for text in as_text(values).to_pylist() if text.strip()][:most]


def matches(cells: Cells, pattern: str) -> np.ndarray:
    """Returns whether the pattern is found in each cell."""
    return pc.match_substring_regex(as_text(cells), pattern).to_numpy()


def row_text(body: pa.Table, row: int) -> list[str]:
    return [str(cells[row]).strip() if cells[row].is_valid else "" for cells in body.columns]


def table_of(columns: Sequence[Cells | pa.Array]) -> pa.Table:
    """Returns a table whose columns are named by their positions."""
    return pa.Table.from_arrays(columns, [str(n) for n in range(len(columns))])


def table_of_rows(rows: Sequence[Sequence[str]], width: int) -> pa.Table:
    """Returns the rows as a table of text. Short rows are padded, and an empty cell is null."""
    columns = ([row[n] if n < len(row) and row[n] else None for row in rows] for n in range(width))
    return table_of([pa.array(column, pa.string()) for column in columns])
