"""Alpha as the intercept of a regression on factors."""

from typing import NamedTuple

import numpy as np

from learnable.core.metrics import Estimate


class Regressed(NamedTuple):
    # A period's.
    alpha: float
    # One for each factor.
    loadings: np.ndarray
    residuals: np.ndarray


class Regression:
    """Least squares on one set of factors, which any number of series can share."""

    def __init__(self, factors: np.ndarray) -> None:
        """`factors` is (periods, factors). With no factor, the alpha is the mean."""
        periods = len(factors)
        self._design = np.column_stack([np.ones(periods), factors])
        # Each coefficient is a weighted sum of the returns.
        self._weights = np.linalg.pinv(self._design)
        # Residuals are smaller than the true errors, since the fit has used some of those up.
        self._correction = np.sqrt(periods / max(periods - self._design.shape[1], 1))

    def fit(self, returns: np.ndarray) -> Regressed:
        """Returns the alpha, the loadings and what they leave."""
        coefficients = self._weights @ returns
        return Regressed(float(coefficients[0]), coefficients[1:], returns - self._design @ coefficients)

    def hedged(self, fitted: Regressed) -> np.ndarray:
        """Returns each period's return with the factors taken out. Their mean is the alpha, and its error is theirs."""
        return fitted.alpha + fitted.residuals * self._weights[0] * (len(fitted.residuals) * self._correction)

    def loadings(self, fitted: Regressed) -> list[Estimate]:
        """Returns each loading with the makings of its error."""
        influences = self._weights[1:] * fitted.residuals * self._correction
        return list(map(Estimate, fitted.loadings.tolist(), influences, strict=True))


def mean_of(returns: np.ndarray, least_error: float = 0.0) -> Estimate:
    """Returns the estimate of their mean."""
    mean = float(returns.mean(dtype=float))
    return Estimate(mean, (returns - mean) / len(returns), least_error)


def with_neighbours(market: np.ndarray, spans: tuple[range, ...]) -> np.ndarray:
    """Returns (periods, spans): the market's return summed over each span of lags. A lag of -1 is the next period."""
    reach = max(max(abs(lag) for lag in span) for span in spans)
    padded = np.pad(market, reach, constant_values=market.mean())
    return np.column_stack([sum(padded[reach - lag :][: len(market)] for lag in span) for span in spans])


def beta_so_far(returns: np.ndarray, market: np.ndarray, fewest: int) -> np.ndarray:
    """Returns, for each period, the beta over those before it. The first `fewest` periods share their own."""
    count = np.arange(1, len(market) + 1)
    market_sums = market.cumsum()
    covariances = (returns * market).cumsum() - returns.cumsum() * market_sums / count
    variances = (market**2).cumsum() - market_sums**2 / count
    betas = np.divide(covariances, variances, out=np.zeros(len(market)), where=variances > 1e-18)
    last_known = np.maximum(np.arange(len(market)) - 1, min(fewest, len(market)) - 1)
    return betas[last_known]
