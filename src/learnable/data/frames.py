"""The tables that sources return."""

from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from learnable.core.notes import Note
from learnable.core.panel import VALUE_FIELDS
from learnable.data.arrays import codes_of, day_numbers, pick_rows, run_starts

COLUMNS = ["date", "ticker", *VALUE_FIELDS]
_ROWS_A_GROUP = 500_000
# The action of a note whose series the findings must name.
SET_ASIDE = "series set aside"
# The actions of notes about a table's columns and rows, which the findings repeat.
NOT_READ = "column left out"
FURTHER = "seen by your own features only"
SETTLED = "settled by the values"
# The action of the note that nothing shows the closes to hold their dividends.
PRICE_ONLY = "taken as they are"


class Loaded(NamedTuple):
    """Prices have `date`, `ticker` and the value fields that the source holds, then any further columns."""

    frame: pd.DataFrame
    notes: list[Note]


def notes_table(notes: list[Note]) -> pd.DataFrame:
    types = {"cases": "int64", "first": "datetime64[ms]", "last": "datetime64[ms]"}
    return pd.DataFrame(notes, columns=Note._fields).astype(dict.fromkeys(Note._fields, "str") | types)


def quality_table(notes: list[Note], ticker_classes: Mapping[str, int]) -> pd.DataFrame:
    """Returns data_quality.csv: the notes in order, each with its ticker's class if that has one throughout."""
    table = notes_table(notes)
    table.insert(2, "class", table["ticker"].map(ticker_classes).astype("Int64"))
    return table.sort_values(["check", "ticker"], kind="stable")


def settled(reading: str, cases: int = 1) -> Note:
    """Returns a note of something that a reader concluded from a table's values."""
    return Note(reading, "", cases, SETTLED)


def of_table(table: str, notes: list[Note]) -> list[Note]:
    """Returns a reader's notes with the setting that names their table."""
    return [note._replace(table=table) for note in notes]


def count_by_ticker(rows: pd.DataFrame, check: str, action: str) -> list[Note]:
    """Returns one note for each ticker among the rows, which have `ticker` and `date`."""
    if rows.empty:
        return []
    spans = rows.groupby("ticker", observed=True)["date"].agg(["size", "min", "max"])
    return [Note(check, str(ticker), n, action, first, last) for ticker, n, first, last in spans.itertuples()]


def in_order(table: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """Returns the table by `ticker`, if it has one, and by day; and the rows that repeat the one before in both."""
    codes = codes_of(table["ticker"]) if "ticker" in table else np.zeros(len(table), np.int8)
    if (codes[1:] < codes[:-1]).any():
        # Rows are mostly in order of date already, and small integers sort in one pass.
        table = pick_rows(table, np.argsort(codes, kind="stable"))
        codes = codes_of(table["ticker"])
    days = day_numbers(table["date"].to_numpy())
    is_same_ticker = codes[1:] == codes[:-1]
    if (is_same_ticker & (days[1:] < days[:-1])).any():
        order = np.argsort(np.left_shift(codes, 32, dtype=np.int64) + days, kind="stable")
        table = pick_rows(table, order)
        days = days[order]
    repeats = np.flatnonzero(is_same_ticker & (days[1:] == days[:-1])) + 1
    return table.reset_index(drop=True), repeats


def series_rows(prices: pd.DataFrame) -> list[slice]:
    """Returns the rows of each ticker, in prices sorted by ticker."""
    starts = run_starts(codes_of(prices["ticker"])).tolist()
    return [slice(start, stop) for start, stop in pairwise([*starts, len(prices)])]


def blank(prices: pd.DataFrame, rows: pd.Series, fields: list[str], check: str) -> list[Note]:
    """Sets those values to null, in place, and returns the notes that say so."""
    present = [field for field in fields if field in prices]
    if not rows.any():
        return []
    prices.loc[rows, present] = np.nan
    return count_by_ticker(prices[rows], check, f"{', '.join(present)} set to null")


def all_columns(prices: pd.DataFrame) -> list[str]:
    """Returns the standard columns, held or not, and then the further ones."""
    return [*COLUMNS, *(name for name in prices if name not in COLUMNS)]


def write_prices(prices: pd.DataFrame, path: Path) -> None:
    """Writes every column, a piece at a time, since the absent ones would triple the memory."""
    columns = all_columns(prices)
    keys = {"date": pa.timestamp("ms"), "ticker": pa.string()}
    schema = pa.schema([(name, keys.get(name, pa.float64())) for name in columns])
    with pq.ParquetWriter(path, schema) as writer:
        for start in range(0, len(prices), _ROWS_A_GROUP):
            piece = prices.iloc[start : start + _ROWS_A_GROUP].reindex(columns=columns)
            writer.write_table(pa.Table.from_pandas(piece, preserve_index=False).cast(schema))


def read_prices(path: str) -> pd.DataFrame:
    """Returns what `write_prices` wrote, without the columns that are null throughout."""
    file = pq.ParquetFile(path, read_dictionary=["ticker"])
    groups = [file.metadata.row_group(n) for n in range(file.metadata.num_row_groups)]
    held = [
        name
        for n, name in enumerate(file.schema_arrow.names)
        if name == "adj_close" or any(group.column(n).statistics.null_count < group.num_rows for group in groups)
    ]
    return file.read(held if groups else None).to_pandas(self_destruct=True)


def stack(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """Returns the frames end to end. Their `ticker` stays categorical: as text it would double the memory."""
    if len(frames) == 1:
        return frames[0].reset_index(drop=True)
    tickers = pd.api.types.union_categoricals([frame["ticker"] for frame in frames])
    return pd.concat([frame.drop(columns="ticker") for frame in frames], ignore_index=True).assign(ticker=tickers)
