"""Intervals and p-values."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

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
    """All NaN where the data allows no valid test. A value whose null is not 0 is a share."""
    if dependence.shortage or np.isnan(estimate.value):
        return Inference()
    error, degrees = dependence.spread(estimate.influence)
    if estimate.value == null and not estimate.influence.any():
        # One answer for every row scores exactly the null, on any data.
        return Inference(null, null, 1.0, 0.0, degrees)
    error = max(error, estimate.least_error)
    reach = stdtrit(degrees, (1 + confidence) / 2) * error
    low, high = estimate.value - reach, estimate.value + reach
    if null:
        low, high = max(low, 0), min(high, 1)
    return Inference(low, high, 2 * stdtr(degrees, -abs(estimate.value - null) / error), error, degrees)


def holm(p_values: pd.Series) -> pd.Series:
    """A row that could not be tested stays NaN, and still counts as tried."""
    # Not statsmodels', which spends a tenth of a second a call on collecting garbage.
    ranked = p_values.sort_values(kind="stable")
    return (ranked * np.arange(len(ranked), 0, -1)).cummax().clip(upper=1).reindex(p_values.index)
