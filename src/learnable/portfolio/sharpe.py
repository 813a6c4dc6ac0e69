"""Sharpe ratios: of a period, of its resamples, and deflated for all that was tried."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from learnable.stats.dependence import Days


def sharpe_ratio(returns: np.ndarray) -> float:
    """Returns the mean over the standard deviation, for one period. It is 0 where nothing moves."""
    return float(_from_sums(np.array(returns.sum()), np.array(returns @ returns), len(returns)))


def resampled_sharpe_ratios(returns: Sequence[np.ndarray], days: Days) -> np.ndarray:
    """Returns (series, resamples): each series' Sharpe ratio on the days that each resample draws."""
    sums = days.resampled_sums(returns)
    sums_of_squares = days.resampled_sums([series**2 for series in returns])
    return _from_sums(sums, sums_of_squares, len(days.units))


def _from_sums(sums: np.ndarray, sums_of_squares: np.ndarray, periods: int) -> np.ndarray:
    mean = sums / periods
    variance = (sums_of_squares / periods - mean**2) * periods / max(periods - 1, 1)
    return np.divide(mean, np.sqrt(variance.clip(0)), out=np.zeros_like(mean), where=variance > 1e-18)


def luckiest_of(tries: int) -> float:
    """Returns the expected maximum of that many standard normal draws, by Bailey and López de Prado's formula."""
    if tries < 2:
        return 0
    return float((1 - np.euler_gamma) * ndtri(1 - 1 / tries) + np.euler_gamma * ndtri(1 - 1 / (tries * np.e)))


def shape_of(returns: np.ndarray, periods_a_year: float) -> dict[str, float]:
    """Returns what `deflate` needs to know of a record, beside its Sharpe ratio."""
    standard = (returns - returns.mean()) / (returns.std() or 1)
    squares = standard * standard
    return {
        "days": len(returns),
        "days_a_year": periods_a_year,
        "skewness": squares @ standard / len(returns),
        "excess_kurtosis": squares @ squares / len(returns) - 3,
    }


def years_needed(records: pd.DataFrame, alpha: float) -> pd.Series:
    """Returns how long a record must be for its Sharpe ratio to pass a two-sided test at this level, as the only try.

    This is Bailey and López de Prado's minimum track record length. `records` are as for `deflate`.
    """
    ratio = (records["sharpe"] / np.sqrt(records["days_a_year"])).where(records["sharpe"] > 0)
    periods = 1 + _variance_of_ratio(records, ratio) * (ndtri(1 - alpha / 2) / ratio) ** 2
    return periods / records["days_a_year"]


def _variance_of_ratio(records: pd.DataFrame, ratio: pd.Series) -> pd.Series:
    """Returns the variance of one period's Sharpe ratio, times the number of periods."""
    variance = 1 - records["skewness"] * ratio + (records["excess_kurtosis"] + 2) / 4 * ratio**2
    return variance.where(variance > 0)


def deflate(records: pd.DataFrame, tries: int) -> pd.DataFrame:
    """Returns each yearly Sharpe ratio less the best that luck would give, and the chance that it is truly more.

    `records` has `sharpe`, `sharpe_low`, `days`, `days_a_year`, `skewness` and `excess_kurtosis`.
    """
    to_yearly = np.sqrt(records["days_a_year"])
    daily = records["sharpe"] / to_yearly
    # Near-identical variants differ little, but luck is never less than one track record's noise.
    deviation = np.fmax(records["sharpe"].std() / to_yearly, 1 / np.sqrt(records["days"]))
    excess = daily - deviation * luckiest_of(tries)
    probability = ndtr(excess * np.sqrt((records["days"] - 1) / _variance_of_ratio(records, daily)))
    is_testable = records["sharpe_low"].notna()
    return pd.DataFrame({"deflated_sharpe": excess * to_yearly, "deflated_probability": probability.where(is_testable)})
