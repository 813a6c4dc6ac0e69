"""Features of a window's log returns. None uses the price level, or counts ticks or zero returns."""

import numpy as np
import pandas as pd

from learnable.features.dft import magnitudes, real_and_imaginary, terms
from learnable.stats.rows import beta, correlation, less_the_market, quotient, standardised
from learnable.tasks.market import PORTFOLIOS, SERIES
from learnable.tasks.windows import Windows

QUANTILES = (5, 25, 75, 95)
AUTOCORRELATION_LAGS = (1, 2, 5)


def log_returns(windows: Windows) -> pd.DataFrame:
    return pd.DataFrame(windows.log_returns()).add_prefix("day ")


def returns_modulus(windows: Windows, count: int) -> pd.DataFrame:
    return magnitudes(terms(windows.log_returns(), count))


def returns_complex(windows: Windows, count: int) -> pd.DataFrame:
    return real_and_imaginary(terms(windows.log_returns(), count))


def return_stats(windows: Windows) -> pd.DataFrame:
    """Sizes are in units of the window's dispersion across stocks, so they carry from calm years to wild ones."""
    returns = windows.log_returns()
    series = dict(zip(SERIES, np.swapaxes(windows.market, 0, 1), strict=True))
    market, standard = series["all"][windows.period], standardised(returns)
    own = less_the_market(returns, market)
    own_deviation = np.abs(own - own.mean(axis=1, keepdims=True)).mean(axis=1)
    sizes = {
        "volatility": returns.std(axis=1),
        "mean_absolute_return": np.abs(returns).mean(axis=1),
        **{f"quantile_{q}": v for q, v in zip(QUANTILES, np.percentile(returns, QUANTILES, axis=1), strict=True)},
        "own_volatility": own.std(axis=1),
        "own_deviation": own_deviation,
        "own_quartile_range": np.ptp(np.percentile(own, [25, 75], axis=1), axis=0),
    }
    shapes = {
        "skewness": (standard**3).mean(axis=1),
        "kurtosis": (standard**4).mean(axis=1),
        "own_evenness": quotient(own_deviation, own.std(axis=1)),
        **{f"autocorrelation_{lag}": correlation(returns[:, lag:], returns[:, :-lag]) for lag in AUTOCORRELATION_LAGS},
        "own_autocorrelation": correlation(own[:, 1:], own[:, :-1]),
        "volatility_clustering": correlation(np.abs(returns[:, 1:]), np.abs(returns[:, :-1])),
    }
    ties = {
        "beta": beta(returns, market),
        "market_correlation": correlation(returns, market),
        "lagged_market_correlation": correlation(returns[:, 1:], market[:, :-1]),
        **{
            f"moves with {name}": correlation(own, less_the_market(series[name], series["all"])[windows.period])
            for name in PORTFOLIOS
        },
    }
    dispersion = series["dispersion"].mean(axis=1)[windows.period]
    return pd.DataFrame({name: quotient(size, dispersion) for name, size in sizes.items()} | shapes | ties)
