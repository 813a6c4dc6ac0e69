"""Finds faults within single rows of prices. An impossible value becomes null."""

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.core.notes import Note
from learnable.core.panel import PRICE_FIELDS
from learnable.data.arrays import blocks, codes_of, distinct_tickers, units_a_day
from learnable.data.frames import COLUMNS, Loaded, blank, count_by_ticker, in_order

# No exchange holiday leaves a longer break than this, bar a few national weeks off.
MAX_GAP_DAYS = 7
# Vendors round the four prices of a bar separately.
RANGE_TOLERANCE = 0.001
# A high this many times the low is in the wrong unit, such as pence for pounds.
WRONG_UNIT_RATIO = 50
_RANGE = ["open", "high", "low"]


def check_prices(prices: pd.DataFrame) -> Loaded:
    """Returns the prices sorted by ticker and date, with each day once and no impossible value."""
    prices, notes = collapse_duplicates(prices)
    notes += _blank_impossible(prices)
    notes += count_by_ticker(prices[_follows_a_gap(prices)], f"gap of over {MAX_GAP_DAYS} days", "left unfilled")
    return Loaded(prices, notes)


def collapse_duplicates(prices: pd.DataFrame) -> Loaded:
    """Returns the prices sorted by ticker and date, with each day once. Rows that disagree are an error."""
    tickers = prices["ticker"].astype("category")
    held = distinct_tickers(tickers)
    if not held.equals(tickers.cat.categories):
        tickers = tickers.cat.set_categories(held)
    prices, repeats = in_order(prices.assign(ticker=tickers))
    if not len(repeats):
        return Loaded(prices, [])

    further = [name for name in prices if name not in COLUMNS]
    _require_identical(prices.drop(columns=further), repeats)
    notes = count_by_ticker(prices.iloc[repeats], "duplicate date", "identical rows collapsed")
    if further:
        # Overlapping downloads may differ in a further column, which is no reason to refuse their prices.
        rows = prices.iloc[np.union1d(repeats - 1, repeats)]
        days = rows.groupby(["ticker", "date"], observed=True)[further]
        lowest = days.transform("min")
        highest = days.transform("max")
        prices.loc[rows.index, further] = lowest.where(lowest == highest)
        unsettled = rows[(lowest < highest).any(axis=1)]
        notes += count_by_ticker(unsettled, "duplicates differ in a further column", "value set to null")
    return Loaded(prices.drop(index=repeats).reset_index(drop=True), notes)


def _require_identical(prices: pd.DataFrame, repeats: np.ndarray) -> None:
    """Refuses a repeated day whose values are not those of the row before."""
    values = prices.drop(columns=["date", "ticker"])
    later = values.iloc[repeats].to_numpy(float)
    earlier = values.iloc[repeats - 1].to_numpy(float)
    differs = ~np.isclose(later, earlier, rtol=1e-9, atol=0, equal_nan=True)
    if not differs.any():
        return
    row, column = np.argwhere(differs)[0]
    ticker, day = prices.loc[repeats[row], ["ticker", "date"]]
    raise UserError(
        f"{ticker} has conflicting duplicate rows for {day:%Y-%m-%d}: {values.columns[column]} is "
        f"{earlier[row, column]:.10g} and {later[row, column]:.10g} ({differs.any(axis=1).sum():,} such "
        "rows in all).",
        "Keep one row for each ticker and date. If the file holds several tickers, call their column `ticker`.",
    )


def _follows_a_gap(prices: pd.DataFrame) -> np.ndarray:
    """Returns whether each row comes too long after the one before in its series."""
    dates = prices["date"].to_numpy()
    longest = MAX_GAP_DAYS * units_a_day(dates)
    stamps = dates.view(np.int64)
    codes = codes_of(prices["ticker"])
    follows = np.zeros(len(prices), bool)
    follows[1:] = codes[1:] == codes[:-1]
    for block in blocks(len(prices) - 1):
        follows[1:][block] &= stamps[1:][block] - stamps[:-1][block] > longest
    return follows


def _blank_impossible(prices: pd.DataFrame) -> list[Note]:
    """Returns notes of the values that it sets to null, in place."""
    notes = []
    if "open" in prices:
        notes += blank(prices, prices["open"] == 0, ["open"], "zero open")
    for field in PRICE_FIELDS:
        if field in prices:
            bad = (prices[field] <= 0) | np.isinf(prices[field])
            notes += blank(prices, bad, [field], "non-positive price")
    if "high" in prices and "low" in prices:
        notes += blank(prices, prices["high"] < prices["low"], _RANGE, "high below low")
        outside = pd.Series(False, prices.index)
        for field in prices.columns.intersection(["open", "close"]):
            outside |= prices[field] > prices["high"] * (1 + RANGE_TOLERANCE)
            outside |= prices[field] < prices["low"] * (1 - RANGE_TOLERANCE)
        notes += blank(prices, outside, _RANGE, "open or close outside the day's range")
        wild = prices["high"] > prices["low"] * WRONG_UNIT_RATIO
        notes += blank(prices, wild, _RANGE, f"high over {WRONG_UNIT_RATIO} times the low")
    return notes
