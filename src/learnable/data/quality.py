"""Finds faults in prices. An impossible value becomes null; a merely odd one is reported and kept."""

import numpy as np
import pandas as pd

from learnable.data.frames import PRICE_FIELDS, Loaded, Note, count_by_ticker
from learnable.errors import UserError

# No exchange holiday leaves a longer break than this, bar a few national weeks off.
MAX_GAP_DAYS = 7
# Vendors round the four prices of a bar separately.
RANGE_TOLERANCE = 0.001
INTERPOLATED_SHARE = 0.01
SPIKE_RATIO = 2
# A lone price this many times its neighbours' is in the wrong unit, such as pence for pounds.
WRONG_UNIT_RATIO = 50
SPLIT_RATIOS = np.log([2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 30, 50, 100])
_RANGE = ["open", "high", "low"]


def check_prices(prices: pd.DataFrame) -> Loaded:
    """Sorted by ticker and date, with each day once and no impossible value."""
    prices, notes = collapse_duplicates(prices)
    notes += _blank_impossible(prices)
    notes += _check_moves(prices)
    gaps = _continues(prices) & (prices["date"].diff() > pd.Timedelta(days=MAX_GAP_DAYS))
    notes += count_by_ticker(prices[gaps], f"gap of over {MAX_GAP_DAYS} days", "left unfilled")
    return Loaded(prices, notes)


def collapse_duplicates(prices: pd.DataFrame) -> Loaded:
    tickers = prices["ticker"].astype("category").cat.remove_unused_categories()
    prices = prices.assign(ticker=tickers.cat.reorder_categories(tickers.cat.categories.sort_values()))
    order = np.lexsort((prices["date"].to_numpy(), prices["ticker"].cat.codes.to_numpy()))
    prices = prices.take(order).reset_index(drop=True)
    repeats = np.flatnonzero(_continues(prices) & (prices["date"].diff() == pd.Timedelta(0)))
    if not len(repeats):
        return Loaded(prices, [])
    values = prices.drop(columns=["date", "ticker"])
    later, earlier = values.iloc[repeats].to_numpy(float), values.iloc[repeats - 1].to_numpy(float)
    differs = ~np.isclose(later, earlier, rtol=1e-9, atol=0, equal_nan=True)
    if differs.any():
        row, column = np.argwhere(differs)[0]
        ticker, day = prices.loc[repeats[row], ["ticker", "date"]]
        raise UserError(
            f"{ticker} has conflicting duplicate rows for {day:%Y-%m-%d}: {values.columns[column]} is "
            f"{earlier[row, column]:.10g} and {later[row, column]:.10g} ({differs.any(axis=1).sum():,} such "
            "rows in all). Keep one row for each ticker and date. If the file holds several tickers, name "
            "their column with `columns: {ticker: ...}`."
        )
    notes = count_by_ticker(prices.iloc[repeats], "duplicate date", "identical rows collapsed")
    return Loaded(prices.drop(index=repeats).reset_index(drop=True), notes)


def drop_filled_days(prices: pd.DataFrame) -> Loaded:
    """Drops bars that someone made up for days with no trading. A model would learn when the market is shut.

    `prices` has been through `check_prices`.
    """
    bars = prices.reindex(columns=[*_RANGE, "close"])
    volume = prices.reindex(columns=["volume"])["volume"]
    follows, idle = _continues(prices), ~(volume > 0)
    copied = (bars == bars.shift()).all(axis=1) & (idle | (volume == volume.shift()))
    flat = bars.eq(bars["close"].shift(), axis=0).all(axis=1) & idle
    # Prices in whole cents can lie halfway by chance, but a line drawn across a weekend does so often.
    halfway = ((2 * bars - bars.shift() - bars.shift(-1)).abs() <= 1e-7 * bars).all(axis=1) & (bars.diff() != 0).any(
        axis=1
    )
    halfway &= halfway.groupby(prices["ticker"], observed=True).transform("mean") > INTERPOLATED_SHARE
    filled = follows & (copied | flat | halfway)
    notes = count_by_ticker(prices[filled], "bar filled in for a day with no trading", "row left out")
    return Loaded(prices[~filled].reset_index(drop=True), notes)


def _continues(prices: pd.DataFrame) -> pd.Series:
    """Whether each row has the same ticker as the row before."""
    codes = prices["ticker"].cat.codes
    return codes == codes.shift()


def _blank(prices: pd.DataFrame, rows: pd.Series, fields: list[str], check: str) -> list[Note]:
    present = [field for field in fields if field in prices]
    if not rows.any():
        return []
    prices.loc[rows, present] = np.nan
    return count_by_ticker(prices[rows], check, f"{', '.join(present)} set to null")


def _blank_impossible(prices: pd.DataFrame) -> list[Note]:
    notes = []
    if "open" in prices:
        notes += _blank(prices, prices["open"] == 0, ["open"], "zero open")
    for field in PRICE_FIELDS:
        if field in prices:
            bad = (prices[field] <= 0) | np.isinf(prices[field])
            notes += _blank(prices, bad, [field], "non-positive price")
    if "high" in prices and "low" in prices:
        notes += _blank(prices, prices["high"] < prices["low"], _RANGE, "high below low")
        outside = pd.Series(False, prices.index)
        for field in prices.columns.intersection(["open", "close"]):
            outside |= prices[field] > prices["high"] * (1 + RANGE_TOLERANCE)
            outside |= prices[field] < prices["low"] * (1 - RANGE_TOLERANCE)
        notes += _blank(prices, outside, _RANGE, "open or close outside the day's range")
        wild = prices["high"] > prices["low"] * WRONG_UNIT_RATIO
        notes += _blank(prices, wild, _RANGE, f"high over {WRONG_UNIT_RATIO} times the low")
    return notes


def _check_moves(prices: pd.DataFrame) -> list[Note]:
    move = np.log(prices["adj_close"]).diff().where(_continues(prices))
    size = move.abs()
    spike = (size > np.log(SPIKE_RATIO)) & ((move + move.shift(-1)).abs() < 0.2 * size)
    wrong_unit = spike & (size > np.log(WRONG_UNIT_RATIO))
    # The way back from one wrong price is no second one, even if a third follows it.
    wrong_unit &= ~wrong_unit.shift(fill_value=False)
    jumps = size[(size > 0.6) & ~spike & ~spike.shift(fill_value=False)]
    like_split = np.abs(jumps.to_numpy()[:, None] - SPLIT_RATIOS).min(axis=1) < 0.04
    return [
        *count_by_ticker(prices[spike & ~wrong_unit], "spike that reverses", "kept"),
        *count_by_ticker(prices.loc[jumps.index[like_split]], "jump like an unapplied split", "kept"),
        *_blank(prices, wrong_unit, PRICE_FIELDS, f"spike of over {WRONG_UNIT_RATIO} times that reverses"),
    ]
