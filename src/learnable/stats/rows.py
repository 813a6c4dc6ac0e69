"""Statistics of each row of an array. Where a row does not vary they are 0, not NaN."""

import numpy as np


def quotient(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, whole, out=np.zeros_like(part), where=whole > 0)


def standardised(rows: np.ndarray) -> np.ndarray:
    return quotient(rows - rows.mean(axis=1, keepdims=True), rows.std(axis=1, keepdims=True))


def correlation(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (standardised(first) * standardised(second)).mean(axis=1)


def beta(returns: np.ndarray, market: np.ndarray) -> np.ndarray:
    return correlation(returns, market) * quotient(returns.std(axis=1), market.std(axis=1))


def less_the_market(returns: np.ndarray, market: np.ndarray) -> np.ndarray:
    return returns - beta(returns, market)[:, None] * market
