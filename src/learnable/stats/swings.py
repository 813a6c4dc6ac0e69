"""Luck that lasts longer than the bootstrap's blocks, as that of a bet on a sector does.

A series is a sum of cosine waves. Its slowest few say how much its mean over the whole period may owe to luck, as a
few very long blocks would, but they waste less of the data. This is the estimator of Müller and Watson.
"""

from functools import lru_cache

import numpy as np
from scipy.special import chdtri, stdtrit

FEWEST_WAVES = 3
# There is a wave for about this many trading days, and then twice and four times as many are tried.
DAYS_A_WAVE = 630
# How seldom waves would be this large if the bootstrap's blocks were long enough.
LEVEL = 0.01


def with_slow_swings(
    errors: np.ndarray, degrees: float, influences: np.ndarray, trading_days: int, is_one_bet: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Returns the standard errors and their degrees of freedom: the bootstrap's, unless slow waves show more luck.

    `influences` is (estimates, rows). For one standing bet, the slowest waves count whether or not they stand out.
    """
    fewest = max(round(trading_days / DAYS_A_WAVE), FEWEST_WAVES)
    waves = _waves(influences.shape[1], 4 * fewest, influences.dtype)
    # Each is an estimate of the variance, with one degree of freedom.
    variances = 2 * (influences @ waves) ** 2
    chosen_errors = errors.copy()
    chosen_degrees = np.full(len(errors), degrees)
    for count in (fewest, 2 * fewest, 4 * fewest):
        if count >= degrees:
            break
        slow_errors = np.sqrt(variances[:, :count].mean(axis=1))
        stands_out = (slow_errors / errors) ** 2 > chdtri(count, LEVEL) / count
        counts = stands_out | (is_one_bet and count == fewest)
        is_taken = counts & (_margin(slow_errors, count) > _margin(chosen_errors, chosen_degrees))
        # A few waves can be small by luck, so they never count for less than the bootstrap.
        chosen_errors[is_taken] = np.maximum(slow_errors, errors)[is_taken]
        chosen_degrees[is_taken] = count
    return chosen_errors, chosen_degrees


@lru_cache(maxsize=4)
def _waves(rows: int, count: int, dtype: np.dtype) -> np.ndarray:
    """Returns (rows, count): the slowest cosine waves."""
    waves = np.ones((count + 1, rows))
    waves[1] = np.cos(np.pi * (np.arange(rows) + 0.5) / rows)
    # Chebyshev's recurrence is several times as fast as a cosine for each.
    doubled = 2 * waves[1]
    for number in range(2, count + 1):
        waves[number] = doubled * waves[number - 1] - waves[number - 2]
    return waves[1:].T.astype(dtype, copy=False)


def _margin(errors: np.ndarray, degrees: np.ndarray | int) -> np.ndarray:
    """Returns half the width of a 95% interval."""
    return stdtrit(degrees, 0.975) * errors
