"""Derives the adjusted close from a vendor's split, factor or return column."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from learnable.core.notes import Note
from learnable.data.files.cells import Cells, as_text
from learnable.data.files.numbers import decimal_mark, to_numbers
from learnable.data.frames import count_by_ticker

# In order of preference: a return holds dividends too.
ADJUSTMENTS = ["total_return", "factor", "divisor", "split", "past_split"]
# Returns come with six decimals.
_ROUNDING = 1e-5
# Beside closes that are adjusted as a rule, a smaller split cannot be told from a day's move.
_PLAIN_SPLIT = np.log(1.2)
_LARGEST_DIVIDEND = 0.04


def read_adjustment(cells: Cells, field: str, mark: str, header: str) -> np.ndarray:
    """Returns a column's ratios, with NaN for an impossible one. A return becomes the ratio of one plus itself."""
    text = as_text(cells).to_pandas()
    # A split may be written 3:2 or 3/2.
    fraction = text.str.extract(r"^(\d+(?:\.\d+)?) ?[:/] ?(\d+(?:\.\d+)?)$").astype(float)
    is_fraction = fraction[0].notna()
    # CRSP writes letters, or -66 and below, for a missing return.
    is_missing = text.str.fullmatch("[A-Z]?")
    plain = pa.table({"cells": text.mask(is_fraction | is_missing)})[0]
    values = to_numbers(plain, decimal_mark([plain], mark, None), header)
    values = np.where(is_fraction, fraction[0] / fraction[1], values)
    if field == "total_return":
        values += 1
    # Only a delisting can leave nothing.
    is_possible = values >= 0 if field == "total_return" else values > 0
    return np.where(is_possible & np.isfinite(values), values, np.nan)


def _by_factor(factor: pd.Series, move: pd.Series, tickers: pd.Series) -> pd.Series:
    """Returns what each day's log return lacks, by the log of a column of factors.

    Tushare's factor runs on from day to day. JPX's is 1 but on the day of a split or on the day before.
    """
    before = factor.groupby(tickers, observed=True).shift()
    after = factor.groupby(tickers, observed=True).shift(-1)
    next_move = move.groupby(tickers, observed=True).shift(-1)
    is_event = (factor != 0) & (before == 0) & (after == 0)
    event = -factor.where(is_event, 0)
    today = event.where((move + event).abs() < move.abs(), 0)
    tomorrow = event.where((today == 0) & ((next_move + event).abs() < next_move.abs()), 0)
    step = factor.mask(is_event, 0).groupby(tickers, observed=True).diff()
    # Vendors differ on whether a factor multiplies or divides, so the close must bear a large step out.
    is_large = step.abs() >= _PLAIN_SPLIT
    step = step.mask(is_large & ((move - step).abs() < (move + step).abs()), -step)
    step = step.mask(is_large & ((move + step).abs() >= move.abs()), 0)
    return step + today + tomorrow.groupby(tickers, observed=True).shift(fill_value=0)


def _lacking_returns(days: pd.DataFrame, fields: list[str]) -> pd.Series:
    """Returns what each day's log return lacks, by the best of the fields that has a value."""
    logs = np.log(days[["close", *fields]].replace(0, np.nan)).reindex(columns=["close", *ADJUSTMENTS])
    levels = logs[["close", "factor", "divisor"]].groupby(days["ticker"], observed=True).ffill()
    changes = levels.groupby(days["ticker"], observed=True).diff()
    move = changes["close"]
    split = logs["split"].fillna(logs["past_split"].where(logs["past_split"].abs() >= _PLAIN_SPLIT))

    by_return = logs["total_return"] - move
    by_factor = _by_factor(levels["factor"], move, days["ticker"])
    by_divisor = -changes["divisor"]
    # The closes may allow for the split already.
    by_split = split.where((move + split).abs() < move.abs())
    lacking = by_return.fillna(by_factor).fillna(by_divisor).fillna(by_split)
    return lacking.where(lacking.abs() > _ROUNDING, 0)


class Adjusted(NamedTuple):
    prices: pd.DataFrame
    # Of where the adjusted close was changed.
    notes: list[Note]
    holds_dividends: bool


def with_adjustments(prices: pd.DataFrame) -> Adjusted:
    """Returns the prices with `adj_close` derived from any such columns.

    It takes the whole source, since a ticker may span files.
    """
    fields = [field for field in ADJUSTMENTS if field in prices]
    if not fields:
        return Adjusted(prices, [], holds_dividends=False)
    keys = ["ticker", "date"]
    days = prices.loc[prices["close"] > 0, [*keys, "close", *fields]].drop_duplicates(keys).sort_values(keys)
    lacking = _lacking_returns(days, fields)
    notes = count_by_ticker(days[lacking != 0], "split or payout in the vendor's columns", "adjusted close derived")
    # Some vendors' factors allow only for splits.
    has_small_steps = "factor" in fields and lacking.abs().between(0, _LARGEST_DIVIDEND, "neither").any()
    adjusted = with_returns_added(prices.drop(columns=fields), days, lacking)
    return Adjusted(adjusted, notes, holds_dividends=bool("total_return" in fields or has_small_steps))


def with_returns_added(prices: pd.DataFrame, days: pd.DataFrame, lacking: pd.Series) -> pd.DataFrame:
    """Returns the prices with what the log returns of these `days` lack in `adj_close`. The newest stays as it is."""
    keys = ["ticker", "date"]
    so_far = lacking.groupby(days["ticker"], observed=True).cumsum()
    scales = days[keys].assign(scale=np.exp(so_far - so_far.groupby(days["ticker"], observed=True).transform("last")))
    scale = prices[keys].merge(scales, how="left")["scale"].fillna(1).to_numpy()
    return prices.assign(adj_close=prices["adj_close"] * scale)
