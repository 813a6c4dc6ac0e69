"""Intervals, p-values and verdicts."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit
from statsmodels.stats.multitest import multipletests

from learnable import catalog
from learnable.stats.dependence import Dependence
from learnable.stats.estimates import Estimate

CHANCE = 0.5
POWER = 0.8
LEARNABLE, NOT_SHOWN, IN_PERIOD = "learnable", "not shown", "in-period"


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


def p_above_chance(estimate: Estimate, test: Inference) -> float:
    """A score below chance is no evidence of learning, however far below."""
    return 1.0 if estimate.value < CHANCE and not np.isnan(test.p_value) else test.p_value


def holm(p_values: pd.Series) -> pd.Series:
    """A row that could not be tested stays NaN, and still counts as tried."""
    adjusted = multipletests(p_values.fillna(1), method="holm")[1]
    return pd.Series(adjusted, p_values.index).where(p_values.notna())


def add_verdicts(family: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """`family` is all the rows of one study and protocol."""
    listed = family["role"] == "variant"
    adjusted = holm(family["p_value"])
    in_period = family["protocol"].isin(catalog.IN_PERIOD)
    verdict = np.select([in_period, adjusted < alpha], [IN_PERIOD, LEARNABLE], NOT_SHOWN)
    # Holm holds the best row to alpha / rows.
    errors_needed = stdtrit(family["degrees"], 1 - alpha / len(family) / 2) + stdtrit(family["degrees"], POWER)
    return family.assign(
        p_bonferroni=(family["p_value"] * listed.sum()).clip(upper=1).where(listed),
        p_adjusted=adjusted,
        verdict=verdict,
        detectable_edge=(errors_needed * family["error"]).where(verdict == NOT_SHOWN),
    )
