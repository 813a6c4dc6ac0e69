"""Intervals and p-values."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit
from statsmodels.stats.multitest import multipletests

from learnable.stats.dependence import Dependence
from learnable.stats.metrics import Estimate


class Inference(NamedTuple):
    low: float = np.nan
    high: float = np.nan
    # Two-sided, so that it is under 5% exactly when the 95% interval leaves out the null.
    p_value: float = np.nan
    error: float = np.nan
    degrees: float = np.nan


def infer(estimate: Estimate, null: float, dependence: Dependence, confidence: float) -> Inference:
    """All NaN where the data allows no valid test. The null is the middle of the value's range."""
    if dependence.shortage or np.isnan(estimate.value):
        return Inference()
    error, degrees = dependence.spread(estimate.influence)
    if estimate.value == null and not estimate.influence.any():
        # One answer for every row scores exactly the null, on any data.
        return Inference(null, null, 1.0, 0.0, degrees)
    error = max(error, estimate.least_error)
    reach = stdtrit(degrees, (1 + confidence) / 2) * error
    low, high = max(estimate.value - reach, 2 * null - 1), min(estimate.value + reach, 1)
    return Inference(low, high, 2 * stdtr(degrees, -abs(estimate.value - null) / error), error, degrees)


def holm(p_values: pd.Series) -> pd.Series:
    """A row that could not be tested stays NaN, and still counts as tried."""
    adjusted = multipletests(p_values.fillna(1), method="holm")[1]
    return pd.Series(adjusted, p_values.index).where(p_values.notna())
