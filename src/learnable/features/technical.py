"""The direction study's features, all known at the day's close."""

import numpy as np
import pandas as pd

from learnable.features.volatility import daily_volatility, has_range


def technical(bars: pd.DataFrame, lags: list[int], periods: list[int], window: int) -> pd.DataFrame:
    """Returns each day's bar, volatility, recent returns and trend flags.

    Ratios within a day use raw prices, and comparisons across days use adjusted ones.
    """
    close = bars["adj_close"]
    log_return = np.log(close).diff()
    columns = {}
    if has_range(bars):
        columns["open_to_close"] = np.log(bars["close"] / bars["open"])
        columns["high_to_low"] = np.log(bars["high"] / bars["low"])
    columns["sigma"] = daily_volatility(bars, window)
    for lag in lags:
        columns[f"return_{lag}"] = log_return.shift(lag)
    for lag in lags:
        columns[f"up_{lag}"] = _above(log_return.shift(lag), 0)
    for days in periods:
        columns[f"momentum_{days}"] = _above(close, close.shift(days))
        columns[f"above_sma_{days}"] = _above(close, close.rolling(days).mean())
        columns[f"above_ema_{days}"] = _above(close, close.ewm(span=days, min_periods=days).mean())
    return pd.DataFrame(columns)


def _above(value: pd.Series, level: pd.Series | float) -> pd.Series:
    """Returns 1 where the value is above the level, 0 where it is not, and NaN where either is missing."""
    difference = value - level
    return (difference > 0).astype(float).where(difference.notna())
