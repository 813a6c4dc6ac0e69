"""From cleaned prices, with a row for each bar, to a Panel."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from learnable.core.panel import Panel
from learnable.data.calendar import numbered


def to_panel(prices: pd.DataFrame, only: Collection[str] | None = None) -> Panel:
    """Returns the prices as arrays of times by tickers: every field that they have, or `only` these."""
    rows, times = numbered(prices["date"])
    columns, tickers = ticker_columns(prices)
    shape = (len(times), len(tickers))
    cells = rows.astype(np.intp)
    cells *= len(tickers)
    cells += columns
    present = np.zeros(shape, bool)
    present.ravel()[cells] = True
    fields = {}
    for name in prices.columns.drop(["date", "ticker"]):
        if only is None or name in only:
            fields[name] = np.full(shape, np.nan)
            fields[name].ravel()[cells] = prices[name].to_numpy(float)
    return Panel(pd.DatetimeIndex(times, name="date"), tickers, fields, present)


def ticker_columns(prices: pd.DataFrame) -> tuple[np.ndarray, pd.Index]:
    """Returns each bar's column in the panel, and the ticker of each column."""
    tickers = prices["ticker"].astype("category").cat
    codes = tickers.codes.to_numpy()
    is_held = np.zeros(len(tickers.categories), bool)
    is_held[codes] = True
    if not is_held.all():
        codes = (is_held.cumsum() - 1).astype(codes.dtype)[codes]
    return codes, pd.Index(tickers.categories[is_held].astype(str))
