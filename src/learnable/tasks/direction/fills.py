"""The prices at which one series could really be traded."""

import numpy as np
import pandas as pd

from learnable.data.ticks import tick_sizes

_DAYS = 63
# Prices that stand still this often show their true step, even where an adjustment has hidden the cents.
_UNCHANGED_SHARE = 0.05


def fill_prices(bars: pd.DataFrame, fill: str) -> pd.Series:
    """The adjusted price for an order made at each day's close. With no price that day, it waits for the next."""
    close = bars["adj_close"]
    if fill == "next_open":
        opening = (bars["open"] * close / bars["close"]).fillna(close)
        close = opening.shift(-1).fillna({close.index[-1]: close.iloc[-1]})
    return close.bfill().ffill()


def relative_ticks(bars: pd.DataFrame) -> pd.Series:
    """The smallest step of the price, as a share of it."""
    close = bars["close"].fillna(bars["adj_close"]).ffill().bfill()
    steps = close.diff().abs()
    coarse = (steps == 0).rolling(_DAYS, min_periods=1).mean() > _UNCHANGED_SHARE
    smallest = steps.where(steps > 0).rolling(_DAYS, min_periods=1).min().where(coarse)
    return np.fmax(smallest, tick_sizes(close.to_numpy())) / close
