"""The Garman-Klass estimate of daily volatility."""

import numpy as np
import pandas as pd


def garman_klass(bars: pd.DataFrame, window: int) -> pd.Series:
    """Daily sigma over the `window` days that end on each row. Every ratio is of two raw prices."""
    span, body = np.log(bars["high"] / bars["low"]), np.log(bars["close"] / bars["open"])
    variance = 0.5 * span**2 - (2 * np.log(2) - 1) * body**2
    return np.sqrt(variance.rolling(window).mean().clip(lower=0))
