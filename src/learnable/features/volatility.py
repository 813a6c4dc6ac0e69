"""Estimates of daily volatility."""

import numpy as np
import pandas as pd


def garman_klass(bars: pd.DataFrame, window: int) -> pd.Series:
    """Returns Garman and Klass's daily volatility over the `window` days that end on each row."""
    # Raw prices will do, since each ratio is within one day.
    span = np.log(bars["high"] / bars["low"])
    body = np.log(bars["close"] / bars["open"])
    variance = 0.5 * span**2 - (2 * np.log(2) - 1) * body**2
    return np.sqrt(variance.rolling(window).mean().clip(lower=0))


def has_range(bars: pd.DataFrame) -> bool:
    """Returns whether the bars have opens, highs and lows, and not closes alone."""
    has_span = (bars["high"] > bars["low"]).any()
    has_body = (bars["close"] / bars["open"]).notna().any()
    return bool(has_span and has_body)


def daily_volatility(bars: pd.DataFrame, window: int) -> pd.Series:
    """Returns the daily volatility over `window` days: from the bars' range if they have one, else from closes."""
    if has_range(bars):
        return garman_klass(bars, window)
    log_returns = np.log(bars["adj_close"]).diff()
    return log_returns.rolling(window).std()
