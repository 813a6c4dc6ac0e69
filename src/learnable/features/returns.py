"""Features of a window's log returns. None uses the price level, or counts ticks or zero returns."""

import numpy as np
import pandas as pd

from learnable.features.dft import magnitudes, real_and_imaginary, terms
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
    returns, market = windows.log_returns(), windows.market[windows.period]
    volatility, standard = returns.std(axis=1), _standardised(returns)
    correlation = _correlation(returns, market)
    beta = correlation * _ratio(volatility, market.std(axis=1))
    own = returns - beta[:, None] * market
    own_deviation = np.abs(own - own.mean(axis=1, keepdims=True)).mean(axis=1)
    columns = {
        "volatility": volatility,
        "mean_absolute_return": np.abs(returns).mean(axis=1),
        "skewness": (standard**3).mean(axis=1),
        "kurtosis": (standard**4).mean(axis=1),
        **{f"quantile_{q}": v for q, v in zip(QUANTILES, np.percentile(returns, QUANTILES, axis=1), strict=True)},
        **{f"autocorrelation_{lag}": _correlation(returns[:, lag:], returns[:, :-lag]) for lag in AUTOCORRELATION_LAGS},
        "volatility_clustering": _correlation(np.abs(returns[:, 1:]), np.abs(returns[:, :-1])),
        "market_correlation": correlation,
        "lagged_market_correlation": _correlation(returns[:, 1:], market[:, :-1]),
        "beta": beta,
        "own_volatility": own.std(axis=1),
        "own_deviation": own_deviation,
        "own_deviation_to_market": _ratio(own_deviation, market.std(axis=1)),
        "own_autocorrelation": _correlation(own[:, 1:], own[:, :-1]),
    }
    return pd.DataFrame(columns)


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, whole, out=np.zeros_like(part), where=whole > 0)


def _standardised(rows: np.ndarray) -> np.ndarray:
    return _ratio(rows - rows.mean(axis=1, keepdims=True), rows.std(axis=1, keepdims=True))


def _correlation(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (_standardised(first) * _standardised(second)).mean(axis=1)
