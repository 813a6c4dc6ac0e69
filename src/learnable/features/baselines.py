"""One number a window. A model that cannot beat these has found nothing new."""

import numpy as np
import pandas as pd

from learnable.features.windows import Cohort


def volatility(windows: Cohort) -> pd.DataFrame:
    """Returns the standard deviation of each window's log returns."""
    return pd.DataFrame({"volatility": windows.log_returns().std(axis=1)})


def price_level(windows: Cohort) -> pd.DataFrame:
    """Returns each window's last close."""
    return pd.DataFrame({"price_level": windows.prices[:, -1]})


def distinct_prices(windows: Cohort) -> pd.DataFrame:
    """Returns how many different closes each window has."""
    steps = np.diff(np.sort(windows.prices, axis=1), axis=1)
    return pd.DataFrame({"distinct_prices": 1 + np.count_nonzero(steps, axis=1)})
