"""What all the tickers did during a window. It uses no label, and no day outside the window."""

import numpy as np

from learnable.stats.rows import beta, correlation

# Tickers are ranked by each trait and cut into this many portfolios, lowest first.
_CUTS = [("volatility", 3), ("volatility", 6), ("correlation", 3), ("beta", 3), ("autocorrelation", 3)]
PORTFOLIOS = [f"{trait} {number}/{count}" for trait, count in _CUTS for number in range(1, count + 1)]
SERIES = ["all", "dispersion", *PORTFOLIOS]
# One stock's takeover or data error must not move a series.
MOVE_CAP = 0.2


def market_series(prices: np.ndarray) -> np.ndarray:
    """From (tickers, length) closes to (SERIES, length - 1).

    Each day: the mean log return of all tickers, their mean distance from it, and each portfolio's mean.
    """
    returns = np.diff(np.log(prices), axis=1).clip(-MOVE_CAP, MOVE_CAP)
    returns = returns[np.isfinite(returns).all(axis=1)]
    if not len(returns):
        return np.zeros((len(SERIES), prices.shape[1] - 1))
    mean = returns.mean(axis=0, keepdims=True)
    traits = {
        "volatility": returns.std(axis=1),
        "correlation": correlation(returns, mean),
        "beta": beta(returns, mean),
        "autocorrelation": correlation(returns[:, 1:], returns[:, :-1]),
    }
    portfolios = [
        returns[members].mean(axis=0) if len(members) else mean[0]
        for trait, count in _CUTS
        for members in np.array_split(np.argsort(traits[trait], kind="stable"), count)
    ]
    return np.array([mean[0], np.abs(returns - mean).mean(axis=0), *portfolios])
