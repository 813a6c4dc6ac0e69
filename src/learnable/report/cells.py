"""Turns a Table into rows of rounded cells that the page can sort."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.tables import Format, Table

MAX_ROWS = 400


class Cell(NamedTuple):
    text: str
    # What it sorts by, if it is a number.
    number: float | None = None


class Grid(NamedTuple):
    title: str
    note: str
    header: list[str]
    rows: list[list[Cell]]
    # How many more rows its file has.
    left_out: int
    file: str


def grid_of(table: Table, name: str, most_rows: int = MAX_ROWS) -> Grid:
    """Returns the table's first rows as text. `name` is that of its file."""
    shown = table.frame.head(most_rows)
    columns = [_cells(shown, column, form) for column, form in table.formats.items()]
    return Grid(
        title=table.title,
        note=table.note,
        header=[form.header for form in table.formats.values()],
        rows=[list(row) for row in zip(*columns, strict=True)],
        left_out=len(table.frame) - len(shown),
        file=f"{name}.csv" if table.is_main else f"tables/{name}.csv",
    )


def _cells(frame: pd.DataFrame, column: str, form: Format) -> list[Cell]:
    values = frame[column]
    if values.dtype.kind not in "iuf":
        return [Cell(text) for text in _texts(values).fillna("")]
    show: Callable[[float], str] = "{:,.0f}".format
    if values.dtype.kind == "f":
        show = form.show or "{:g}".format
    numbers = values.to_numpy(float, na_value=np.nan).tolist()
    cells = [Cell("n/a", -np.inf) if np.isnan(number) else Cell(show(number), number) for number in numbers]
    if form.interval is None:
        return cells
    lows, highs = (frame[bound] for bound in form.interval)
    return [_with_interval(cell, low, high, show) for cell, low, high in zip(cells, lows, highs, strict=True)]


def _texts(values: pd.Series) -> pd.Series:
    if values.dtype.kind == "M":
        return values.dt.strftime("%Y-%m-%d")
    if values.dtype.kind == "b":
        return values.map({True: "yes", False: "no"})
    return values.astype("str")


def _with_interval(cell: Cell, low: float, high: float, show: Callable[[float], str]) -> Cell:
    if pd.isna(low):
        return cell
    return cell._replace(text=f"{cell.text} ({show(low).removesuffix('%')} to {show(high).removesuffix('%')})")
