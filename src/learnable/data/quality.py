"""Finds faults within single rows of prices. An impossible value becomes null."""

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.data.frames import COLUMNS, PRICE_FIELDS, Loaded, Note, blank, continues, count_by_ticker, in_order

# No exchange holiday leaves a longer break than this, bar a few national weeks off.
MAX_GAP_DAYS = 7
# Vendors round the four prices of a bar separately.
RANGE_TOLERANCE = 0.001
# A high this many times the low is in the wrong unit, such as pence for pounds.
WRONG_UNIT_RATIO = 50
_RANGE = ["open", "high", "low"]


def check_prices(prices: pd.DataFrame) -> Loaded:
    """Sorted by ticker and date, with each day once and no impossible value."""
    prices, notes = collapse_duplicates(prices)
    notes += _blank_impossible(prices)
    gaps = continues(prices) & (prices["date"].diff() > pd.Timedelta(days=MAX_GAP_DAYS))
    notes += count_by_ticker(prices[gaps], f"gap of over {MAX_GAP_DAYS} days", "left unfilled")
    return Loaded(prices, notes)


def collapse_duplicates(prices: pd.DataFrame) -> Loaded:
    tickers = prices["ticker"].astype("category").cat
    held = tickers.categories[np.bincount(tickers.codes, minlength=len(tickers.categories)) > 0]
    prices = prices.assign(ticker=tickers.set_categories(held.sort_values()))
    prices, repeats = in_order(prices)
    if not len(repeats):
        return Loaded(prices, [])
    further = [name for name in prices if name not in COLUMNS]
    values = prices.drop(columns=["date", "ticker", *further])
    later = values.iloc[repeats].to_numpy(float)
    earlier = values.iloc[repeats - 1].to_numpy(float)
    differs = ~np.isclose(later, earlier, rtol=1e-9, atol=0, equal_nan=True)
    if differs.any():
        row, column = np.argwhere(differs)[0]
        ticker, day = prices.loc[repeats[row], ["ticker", "date"]]
        raise UserError(
            f"{ticker} has conflicting duplicate rows for {day:%Y-%m-%d}: {values.columns[column]} is "
            f"{earlier[row, column]:.10g} and {later[row, column]:.10g} ({differs.any(axis=1).sum():,} such "
            "rows in all).",
            "Keep one row for each ticker and date. If the file holds several tickers, call their column `ticker`.",
        )
    notes = count_by_ticker(prices.iloc[repeats], "duplicate date", "identical rows collapsed")
    if further:
        # Overlapping downloads may differ in a further column, which is no reason to refuse their prices.
        rows = prices.iloc[np.union1d(repeats - 1, repeats)]
        days = rows.groupby(["ticker", "date"], observed=True)[further]
        low, high = days.transform("min"), days.transform("max")
        prices.loc[rows.index, further] = low.where(low == high)
        unsettled = rows[(low < high).any(axis=1)]
        notes += count_by_ticker(unsettled, "duplicates differ in a further column", "value set to null")
    return Loaded(prices.drop(index=repeats).reset_index(drop=True), notes)


def _blank_impossible(prices: pd.DataFrame) -> list[Note]:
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
