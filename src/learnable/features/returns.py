"""Features of a window's log returns. None uses the price level, or counts ticks or zero returns."""

import numpy as np
import pandas as pd

from learnable.features.dft import magnitudes, real_and_imaginary, terms
from learnable.features.market import Market
from learnable.features.windows import Cohort
from learnable.stats.rows import autocorrelation, beta, correlation, less_the_market, quotient, standardised

QUANTILES = (5, 25, 75, 95)
AUTOCORRELATION_LAGS = (1, 2, 5)


def log_returns(windows: Cohort) -> pd.DataFrame:
    """Returns each day's log return."""
    return pd.DataFrame(windows.log_returns()).add_prefix("day ")


def returns_modulus(windows: Cohort, count: int) -> pd.DataFrame:
    """Returns the magnitudes of the first `count` DFT terms of the log returns."""
    return magnitudes(terms(windows.log_returns(), count))


def returns_complex(windows: Cohort, count: int) -> pd.DataFrame:
    """Returns the real and imaginary parts of the first `count` DFT terms of the log returns."""
    return real_and_imaginary(terms(windows.log_returns(), count))


def return_stats(windows: Cohort) -> pd.DataFrame:
    """Returns each of `statistics` as a percentile among all tickers on the same days.

    A percentile carries from calm years to wild ones, as the statistic itself does not.
    """
    market = Market(windows.market)
    values = statistics(windows.log_returns(), market)
    reference = statistics(market.returns, market)
    return pd.DataFrame({name: percentile(values[name], reference[name]) for name in values})


def percentile(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Returns the share of the reference below each value, with ties counted as half."""
    # Rounded, so that a stock ties with its own row of the market.
    values = values.round(10)
    reference = np.sort(reference.round(10))
    below = reference.searchsorted(values, "left")
    below_or_tied = reference.searchsorted(values, "right")
    return (below + below_or_tied) / (2 * len(reference))


def statistics(returns: np.ndarray, market: Market) -> dict[str, np.ndarray]:
    """Returns statistics of each row of returns, by name.

    Those named `own` are of the residuals: what is left of the returns after the market's part.
    """
    residuals = less_the_market(returns, market.mean)
    return {
        **_distribution(returns, residuals),
        **_serial_dependence(returns, residuals),
        **_comovement(returns, residuals, market),
        **market.peer_statistics(returns),
    }


def _distribution(returns: np.ndarray, residuals: np.ndarray) -> dict[str, np.ndarray]:
    """Returns the statistics that ignore the order of the days."""
    columns = {"volatility": returns.std(axis=1), "mean_absolute_return": np.abs(returns).mean(axis=1)}
    for level, values in zip(QUANTILES, np.percentile(returns, QUANTILES, axis=1), strict=True):
        columns[f"quantile_{level}"] = values

    residual_std = residuals.std(axis=1)
    mean_deviation = np.abs(residuals - residuals.mean(axis=1, keepdims=True)).mean(axis=1)
    lower_quartile, upper_quartile = np.percentile(residuals, [25, 75], axis=1)
    z_scores = standardised(returns)
    return columns | {
        "own_volatility": residual_std,
        "own_deviation": mean_deviation,
        "own_quartile_range": upper_quartile - lower_quartile,
        "skewness": (z_scores**3).mean(axis=1),
        "kurtosis": (z_scores**4).mean(axis=1),
        "own_evenness": quotient(mean_deviation, residual_std),
    }


def _serial_dependence(returns: np.ndarray, residuals: np.ndarray) -> dict[str, np.ndarray]:
    """Returns how each day's return follows from earlier ones."""
    columns = {f"autocorrelation_{lag}": autocorrelation(returns, lag) for lag in AUTOCORRELATION_LAGS}
    columns["own_autocorrelation"] = autocorrelation(residuals)
    columns["volatility_clustering"] = autocorrelation(np.abs(returns))
    return columns


def _comovement(returns: np.ndarray, residuals: np.ndarray, market: Market) -> dict[str, np.ndarray]:
    """Returns how the returns move with the market, and their residuals with those of its portfolios."""
    columns = {
        "beta": beta(returns, market.mean),
        "market_correlation": correlation(returns, market.mean),
        "lagged_market_correlation": correlation(returns[:, 1:], market.mean[:, :-1]),
    }
    for name, portfolio in market.portfolios.items():
        columns[f"moves with {name}"] = correlation(residuals, less_the_market(portfolio, market.mean))
    return columns
