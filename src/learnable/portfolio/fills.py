"""The prices at which one series could really be traded."""

from typing import Literal

import numpy as np
import pandas as pd

from learnable.data.ticks import tick_sizes

_DAYS = 63
# Prices that stand still this often show their true step, even where an adjustment has hidden the cents.
_UNCHANGED_SHARE = 0.05


def fill_prices(bars: pd.DataFrame, fill: Literal["next_open", "close"]) -> np.ndarray:
    """Returns the adjusted price for an order made at each day's close. With no price then, it waits for the next."""
    close = bars["adj_close"]
    if fill == "close":
        return close.bfill().ffill().to_numpy()
    adjusted_open = (bars["open"] * close / bars["close"]).fillna(close)
    next_open = adjusted_open.shift(-1)
    # The last day has no next one.
    next_open.iloc[-1] = close.iloc[-1]
    return next_open.bfill().ffill().to_numpy()


def relative_ticks(bars: pd.DataFrame) -> np.ndarray:
    """Returns the smallest step of the price on each day, as a share of the price."""
    close = bars["close"].fillna(bars["adj_close"]).ffill().bfill()
    steps = close.diff().abs()
    is_coarse = (steps == 0).rolling(_DAYS, min_periods=1).mean() > _UNCHANGED_SHARE
    smallest_step = steps.where(steps > 0).rolling(_DAYS, min_periods=1).min().where(is_coarse)
    return np.fmax(smallest_step.to_numpy(), tick_sizes(close.to_numpy())) / close.to_numpy()
