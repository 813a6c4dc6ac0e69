"""Intervals and p-values."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from learnable.core.metrics import Estimate
from learnable.stats.dependence import Dependence, StandardError


class Inference(NamedTuple):
    """All NaN where the data allows no valid test."""

    low: float = np.nan
    high: float = np.nan
    # Two-sided, so that it is under 5% exactly when the 95% interval leaves out the null.
    p_value: float = np.nan
    error: float = np.nan
    degrees_of_freedom: float = np.nan
    # If slow swings have widened the interval: the error without them.
    without_swings: float = np.nan


def infer(estimates: Sequence[Estimate], null: float, dependence: Dependence, confidence: float) -> list[Inference]:
    """Returns the t-test of each estimate. They are all of the same rows, which lets their errors be found at once."""
    if dependence.shortage or not estimates:
        return [Inference()] * len(estimates)
    errors = dependence.standard_errors([estimate.influence for estimate in estimates])
    return [_t_test(estimate, null, error, confidence) for estimate, error in zip(estimates, errors, strict=True)]


def _t_test(estimate: Estimate, null: float, standard_error: StandardError, confidence: float) -> Inference:
    if np.isnan(estimate.value):
        return Inference()
    degrees = standard_error.degrees_of_freedom
    if estimate.value == null and not estimate.influence.any():
        # One answer for every row scores exactly the null, on any data.
        return Inference(null, null, 1.0, 0.0, degrees)
    error = max(standard_error.error, estimate.least_error)
    margin = stdtrit(degrees, (1 + confidence) / 2) * error
    low = estimate.value - margin
    high = estimate.value + margin
    # A value whose null is not 0 is a share.
    if null:
        low = max(low, 0)
        high = min(high, 1)
    p_value = 2 * stdtr(degrees, -abs(estimate.value - null) / error)
    return Inference(low, high, p_value, error, degrees, standard_error.without_swings)


def with_skew(inference: Inference, estimate: Estimate, blocks: np.ndarray) -> Inference:
    """Returns the test of a return above zero, with a higher p-value if it gains often and loses seldom but much.

    A period that happens to hold few such losses has both a high mean and a small error. The correction is Hall's.
    """
    sums = np.bincount(blocks, estimate.influence)
    squares = sums * sums
    if not (inference.p_value < 1 and squares @ sums < 0):
        return inference
    skewness = squares @ sums / squares.sum() ** 1.5
    t = estimate.value / inference.error
    corrected = t + skewness * t**2 / 3 + skewness**2 * t**3 / 27 + skewness / 6
    p_value = 2 * stdtr(inference.degrees_of_freedom, -max(corrected, 0))
    return inference._replace(p_value=max(inference.p_value, p_value))


def against_placebo(inference: Inference, lead: float, shuffles: int) -> Inference:
    """Returns the test of a score that must also `lead` its placebo, which is the mean of some shuffles."""
    if np.isnan(inference.p_value):
        return inference
    if not lead > 0:
        return inference._replace(p_value=1.0)
    # Each shuffle's score is about as uncertain as the real one.
    error = inference.error * np.sqrt(1 + 1 / shuffles)
    p_value = 2 * stdtr(inference.degrees_of_freedom, -lead / error) if error else 1.0
    return inference._replace(p_value=max(inference.p_value, p_value), error=error)


def holm(p_values: pd.Series) -> pd.Series:
    """Returns the p-values with Holm's correction. One that is NaN stays so, and still counts as tried."""
    # Not statsmodels', which spends a tenth of a second a call on collecting garbage.
    ranked = p_values.sort_values(kind="stable")
    tests_left = np.arange(len(ranked), 0, -1)
    return (ranked * tests_left).cummax().clip(upper=1).reindex(p_values.index)
