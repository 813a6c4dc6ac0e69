"""Statistics of each row of an array. Where a row does not vary they are 0, not NaN."""

import numpy as np


def quotient(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Returns `part / whole`, or 0 where the whole is not positive."""
    return np.divide(part, whole, out=np.zeros_like(part), where=whole > 0)


def standardised(rows: np.ndarray) -> np.ndarray:
    """Returns each row less its mean, over its standard deviation."""
    return quotient(rows - rows.mean(axis=1, keepdims=True), rows.std(axis=1, keepdims=True))


def correlation(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Returns the correlation of each pair of rows. Either array may be one row, which then serves for all."""
    return (standardised(first) * standardised(second)).mean(axis=1)


def autocorrelation(rows: np.ndarray, lag: int = 1) -> np.ndarray:
    """Returns each row's correlation with itself, `lag` columns earlier."""
    return correlation(rows[:, lag:], rows[:, :-lag])


def beta(returns: np.ndarray, market: np.ndarray) -> np.ndarray:
    """Returns the slope of each row's regression on the market, which is one row."""
    return correlation(returns, market) * quotient(returns.std(axis=1), market.std(axis=1))


def less_the_market(returns: np.ndarray, market: np.ndarray) -> np.ndarray:
    """Returns the residuals: each row less its beta times the market."""
    return returns - beta(returns, market)[:, None] * market
