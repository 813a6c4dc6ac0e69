"""Leaves a dated table with one row for each ticker and day."""

import numpy as np
import pandas as pd

from learnable.core.errors import Option, UserError
from learnable.data.arrays import codes_of
from learnable.data.frames import Loaded, count_by_ticker, in_order

# The column of the day that a row is about, where the table has a second date. No header is read as this.
ABOUT = "About"


class ConflictingRows(UserError):
    """Two rows of one ticker and date have different values."""


def one_row_a_day(table: pd.DataFrame, *advice: str | Option, may_share: bool = False) -> Loaded:
    """Returns the table by ticker and date. `advice` is for rows that conflict.

    With `may_share`, its cells may stay those of the caller, who must then neither change nor keep them.
    """
    keys = [key for key in ("date", "ticker") if key in table]
    if ABOUT in table:
        # Of several periods that are published on one day, the newest stands.
        newest = table.groupby(keys, observed=True)[ABOUT].transform("max")
        table = table[~(table[ABOUT] < newest)].drop(columns=ABOUT)
    table = table[[*keys, *table.columns.drop(keys)]]
    if "ticker" in table:
        table["ticker"] = table["ticker"].cat.reorder_categories(table["ticker"].cat.categories.sort_values())
    # Sorting makes a copy. Without one, the cells may be the caller's and read-only.
    needs_sorting = "ticker" in table and not pd.Index(codes_of(table["ticker"]), copy=False).is_monotonic_increasing
    table, repeats = in_order(table if needs_sorting or may_share else _copy_of(table))
    if not len(repeats):
        return Loaded(table, [])
    table = _copy_of(table) if may_share else table
    rows = table.iloc[np.union1d(repeats - 1, repeats)]
    days = rows.groupby(keys, observed=True)
    low = days.transform("min")
    high = days.transform("max")
    clashes = np.argwhere(~np.isclose(low, high, rtol=1e-9, atol=0, equal_nan=True))
    if len(clashes):
        row, column = clashes[0]
        first = rows.iloc[row]
        raise ConflictingRows(
            f"{first.get('ticker', 'the table')} has conflicting duplicate rows for {first['date']:%Y-%m-%d}: "
            f"{low.columns[column]} is {low.iat[row, column]:.10g} and {high.iat[row, column]:.10g}.",
            "Keep one row for each ticker and date.",
            *advice,
        )
    table.loc[rows.index, low.columns] = low
    repeated = table.iloc[repeats].reindex(columns=["date", "ticker"], fill_value="")
    notes = count_by_ticker(repeated, "duplicate date", "identical rows collapsed")
    return Loaded(table.drop(index=repeats).reset_index(drop=True), notes)


def _copy_of(table: pd.DataFrame) -> pd.DataFrame:
    """Returns a copy. pandas' own would also join the columns into one block, which takes two copies more."""
    return pd.DataFrame({name: column.array.copy() for name, column in table.items()}, table.index, copy=False)
