"""Estimates of daily volatility."""

import numpy as np
import pandas as pd


def garman_klass(bars: pd.DataFrame, window: int) -> pd.Series:
    """Daily sigma over the `window` days that end on each row. Every ratio is of two raw prices."""
    span, body = np.log(bars["high"] / bars["low"]), np.log(bars["close"] / bars["open"])
    variance = 0.5 * span**2 - (2 * np.log(2) - 1) * body**2
    return np.sqrt(variance.rolling(window).mean().clip(lower=0))


def has_range(bars: pd.DataFrame) -> bool:
    return bool((bars["high"] > bars["low"]).any() and (bars["close"] / bars["open"]).notna().any())


def daily_volatility(bars: pd.DataFrame, window: int) -> pd.Series:
    """From the closes alone, where the bars have no range."""
    return garman_klass(bars, window) if has_range(bars) else np.log(bars["adj_close"]).diff().rolling(window).std()
