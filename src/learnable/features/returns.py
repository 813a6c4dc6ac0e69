"""Features of a window's log returns. None uses the price level, or counts ticks or zero returns."""

import numpy as np
import pandas as pd

from learnable.features.dft import magnitudes, real_and_imaginary, terms
from learnable.features.market import Market
from learnable.features.windows import Cohort
from learnable.stats.rows import beta, correlation, less_the_market, quotient, standardised

QUANTILES = (5, 25, 75, 95)
AUTOCORRELATION_LAGS = (1, 2, 5)


def log_returns(windows: Cohort) -> pd.DataFrame:
    return pd.DataFrame(windows.log_returns()).add_prefix("day ")


def returns_modulus(windows: Cohort, count: int) -> pd.DataFrame:
    return magnitudes(terms(windows.log_returns(), count))


def returns_complex(windows: Cohort, count: int) -> pd.DataFrame:
    return real_and_imaginary(terms(windows.log_returns(), count))


def return_stats(windows: Cohort) -> pd.DataFrame:
    """Each statistic is a percentile among all tickers on the same days, so it carries from calm years to wild ones."""
    market = Market(windows.market)
    values, reference = (statistics(returns, market) for returns in (windows.log_returns(), market.returns))
    return pd.DataFrame({name: percentile(values[name], reference[name]) for name in values})


def percentile(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The share of the reference below each value, with ties counted as half."""
    # Rounded, so that a stock ties with its own row of the market.
    values, reference = values.round(10), np.sort(reference.round(10))
    return (reference.searchsorted(values, "left") + reference.searchsorted(values, "right")) / (2 * len(reference))


def statistics(returns: np.ndarray, market: Market) -> dict[str, np.ndarray]:
    """`own` returns are what is left after the market's part."""
    standard, own = standardised(returns), less_the_market(returns, market.mean)
    own_deviation = np.abs(own - own.mean(axis=1, keepdims=True)).mean(axis=1)
    return {
        "volatility": returns.std(axis=1),
        "mean_absolute_return": np.abs(returns).mean(axis=1),
        **{f"quantile_{q}": v for q, v in zip(QUANTILES, np.percentile(returns, QUANTILES, axis=1), strict=True)},
        "own_volatility": own.std(axis=1),
        "own_deviation": own_deviation,
        "own_quartile_range": np.ptp(np.percentile(own, [25, 75], axis=1), axis=0),
        "skewness": (standard**3).mean(axis=1),
        "kurtosis": (standard**4).mean(axis=1),
        "own_evenness": quotient(own_deviation, own.std(axis=1)),
        **{f"autocorrelation_{lag}": correlation(returns[:, lag:], returns[:, :-lag]) for lag in AUTOCORRELATION_LAGS},
        "own_autocorrelation": correlation(own[:, 1:], own[:, :-1]),
        "volatility_clustering": correlation(np.abs(returns[:, 1:]), np.abs(returns[:, :-1])),
        "beta": beta(returns, market.mean),
        "market_correlation": correlation(returns, market.mean),
        "lagged_market_correlation": correlation(returns[:, 1:], market.mean[:, :-1]),
        **{
            f"moves with {name}": correlation(own, less_the_market(portfolio, market.mean))
            for name, portfolio in market.portfolios.items()
        },
        **market.peer_statistics(returns),
    }
