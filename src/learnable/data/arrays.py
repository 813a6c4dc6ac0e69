"""Steps on columns of millions of rows. Most go a block at a time, so that what they make stays in the cache."""

from collections.abc import Iterator
from functools import cache
from operator import itemgetter, methodcaller

import numpy as np
import pandas as pd

from learnable.core.threads import side_by_side

MONDAY, FRIDAY, SATURDAY, SUNDAY = 0, 4, 5, 6
_BLOCK_ROWS = 2**16


def blocks(rows: int) -> Iterator[slice]:
    """Yields slices that cover so many rows."""
    for start in range(0, rows, _BLOCK_ROWS):
        yield slice(start, min(start + _BLOCK_ROWS, rows))


def look_up(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Returns `table[codes]`, without a 64-bit copy of the codes."""
    if len(table) == 1:
        return table.repeat(len(codes))
    found = np.empty(len(codes), table.dtype)
    for block in blocks(len(codes)):
        found[block] = table.take(codes[block])
    return found


def count_codes(codes: np.ndarray, size: int) -> np.ndarray:
    """Returns how often each code below `size` occurs."""
    counts = np.zeros(size, np.int64)
    for block in blocks(len(codes)):
        counts += np.bincount(codes[block], minlength=size)
    return counts


def run_starts(values: np.ndarray) -> np.ndarray:
    """Returns the first position of each run of equal values."""
    is_start = np.ones(len(values), bool)
    is_start[1:] = values[1:] != values[:-1]
    return np.flatnonzero(is_start)


def codes_of(tickers: pd.Series) -> np.ndarray:
    """Returns each row's position among the categories of a categorical column."""
    return tickers.array.codes


def distinct_tickers(tickers: pd.Series) -> pd.Index:
    """Returns the tickers that have a row, sorted."""
    tickers = tickers.astype("category")
    codes = codes_of(tickers)
    categories = tickers.cat.categories
    has_a_row = count_codes(codes[run_starts(codes)], len(categories)) > 0
    return categories[has_a_row].sort_values()


def units_a_day(stamps: np.ndarray) -> int:
    """Returns the length of a day in the unit of these time stamps."""
    return _units_a_day(stamps.dtype)


@cache
def _units_a_day(dtype: np.dtype) -> int:
    one_day_after_1970 = np.datetime64(1, "D").astype(dtype)
    return int(one_day_after_1970.astype(np.int64))


def day_numbers(stamps: np.ndarray) -> np.ndarray:
    """Returns the day of each time stamp, counted from 1970."""
    days = np.empty(len(stamps), np.int32)
    np.floor_divide(stamps.view(np.int64), units_a_day(stamps), out=days, casting="unsafe")
    return days


def are_whole_days(stamps: np.ndarray) -> bool:
    """Returns whether every time stamp is at midnight."""
    day = units_a_day(stamps)
    for block in blocks(len(stamps)):
        units = stamps[block].view(np.int64)
        # NumPy divides by a constant several times faster than it takes a remainder.
        if (units // day * day != units).any():
            return False
    return True


def weekdays(days: np.ndarray) -> np.ndarray:
    """Returns the weekday of each day number, with 0 for Monday."""
    since_a_monday = days + 3
    return since_a_monday - since_a_monday // 7 * 7


def pick_rows(table: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
    """Returns the rows that a mask or positions pick, numbered from 0. Unlike pandas, it builds no index of them."""
    if table.columns.empty:
        return table.iloc[rows].reset_index(drop=True)
    pick = itemgetter(rows) if rows.dtype == bool else methodcaller("take", rows)
    columns = side_by_side(pick, [column.array for _, column in table.items()], len(rows))
    picked = pd.DataFrame(dict(enumerate(columns)), copy=False)
    picked.columns = table.columns
    return picked
