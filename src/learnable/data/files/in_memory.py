"""Turns tables in memory, from pandas, Polars or Arrow, into a header and cells."""

from typing import Protocol

import numpy as np
import pandas as pd
import pyarrow as pa

from learnable.core.errors import UserError
from learnable.data.files.cells import is_text, table_of
from learnable.data.files.dates import is_date

# Past this, a Series for each column costs more than a copy of them all.
_MANY_COLUMNS = 100


class ArrowStream(Protocol):
    """A table that Arrow can take, such as its own or Polars'."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


type Table = pd.DataFrame | pd.Series | ArrowStream


def cells_of(table: Table) -> tuple[list[str], pa.Table]:
    """Returns the header and the body."""
    if isinstance(table, pd.DataFrame | pd.Series):
        return _of_pandas(table)
    try:
        arrow = table if isinstance(table, pa.Table) else pa.table(table)
    except pa.ArrowException, TypeError:
        raise UserError(f"a {type(table).__name__} is no table.", "Give a table with a column of dates.") from None
    indexes = (arrow.schema.pandas_metadata or {}).get("index_columns", [])
    if any(isinstance(index, str) for index in indexes):
        return _of_pandas(arrow.to_pandas(date_as_object=False))
    return arrow.column_names, table_of([_plain_type(cells) for cells in arrow.columns])


def _plain_type(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Returns the cells in a type that Arrow's functions take: no views of text, and no coded numbers or dates."""
    kind = cells.type
    if pa.types.is_string_view(kind):
        return cells.cast(pa.large_string())
    if not pa.types.is_dictionary(kind) or is_text(kind.value_type):
        return cells
    if pa.types.is_string_view(kind.value_type):
        return cells.cast(pa.dictionary(pa.int32(), pa.large_string(), kind.ordered))
    return cells.cast(kind.value_type)


def _of_pandas(frame: pd.DataFrame | pd.Series) -> tuple[list[str], pa.Table]:
    """Returns the header and the body, which begin with the levels of an index that holds dates or tickers."""
    if isinstance(frame, pd.Series):
        frame = frame.to_frame("close" if frame.name is None else frame.name)
    header, columns = _index_columns(frame.index)
    header += [_header(label) for label in frame.columns]
    if all(dtype == np.float64 for dtype in frame.dtypes) and frame.shape[1] > _MANY_COLUMNS:
        columns += [pa.array(values, from_pandas=True) for values in frame.to_numpy().T]
    else:
        columns += [_array(cells) for _, cells in frame.items()]
    return header, table_of(columns)


def _header(label: object) -> str:
    """Returns a column's label as text. Under two levels, `reset_index` leaves the second one blank."""
    if isinstance(label, tuple) and not label[1]:
        return str(label[0])
    return str(label)


def _array(cells: pd.Series | pd.Index) -> pa.Array:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return _of_categories(pd.Categorical(cells))
    if cells.dtype == object or isinstance(cells.dtype, pd.PeriodDtype):
        return pa.array(cells.astype("str"))
    return pa.array(cells)


def _of_categories(cells: pd.Categorical) -> pa.Array:
    """Returns the cells, with text still coded and in its order. The bins of `pd.qcut` become their numbers, from 0."""
    if isinstance(cells.categories, pd.IntervalIndex):
        return pa.array(cells.codes, mask=cells.codes < 0)
    return _spelled_out(cells.codes, _array(cells.categories), cells.ordered)


def _spelled_out(codes: np.ndarray, values: pa.Array, ordered: bool = False) -> pa.Array:
    """Returns the value of each code. Text keeps its codes, so that no string is made for each row."""
    is_missing = codes < 0
    places = pa.array(codes, mask=is_missing if is_missing.any() else None)
    if is_text(values.type):
        return pa.DictionaryArray.from_arrays(places, values, ordered=ordered)
    return values.take(places)


def _index_columns(index: pd.Index) -> tuple[list[str], list[pa.Array]]:
    """Returns the headers and cells of an index, or none if it only numbers the rows."""
    levels = list(index.levels) if isinstance(index, pd.MultiIndex) else [index]
    if not any(index.names) and all(level.dtype.kind in "iu" for level in levels):
        return [], []
    # Beside true dates, a number such as a PERMNO is no serial date.
    dated = [level.dtype.kind == "M" or isinstance(level.dtype, pd.PeriodDtype) for level in levels]
    if not any(dated):
        dated = [any(is_date(str(value)) for value in level[:1]) for level in levels]
    names = [str(name or ("date" if is_day else "ticker")) for name, is_day in zip(index.names, dated, strict=True)]
    if not isinstance(index, pd.MultiIndex):
        return names, [_array(index)]
    return names, [_spelled_out(codes, _array(level)) for level, codes in zip(levels, index.codes, strict=True)]
