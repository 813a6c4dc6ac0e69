"""What the stationary bootstrap's errors come to with endless resamples. It takes no draws for a new length."""

import math
from functools import lru_cache

import numpy as np


def errors_of_sums(values: np.ndarray, block: int) -> np.ndarray:
    """Returns how much the sum of each row varies between resamples, whose blocks have this mean length.

    Two values that lie k apart are drawn together with a chance of `stay` to the power of k. So the variance is the
    sum of each pair's product, times that chance (Politis and Romano, 1994).
    """
    stay = 1 - 1 / block
    count = values.shape[1]
    # The rows are cut into pieces, so that all the pairs come from two small tables of chances.
    length = math.isqrt(count) + 1
    within, between = _chances(stay, length)
    padded = np.zeros((len(values), length * length))
    padded[:, :count] = values
    pieces = padded.reshape(len(values), length, length)
    spread = pieces @ within
    # The last value of a piece, and the first of the next, are one apart.
    of_other_pieces = 2 * stay * np.vecdot(spread[:, :, -1] @ between, spread[:, :, 0])
    return np.sqrt((np.vecdot(spread, pieces).sum(axis=1) + of_other_pieces).clip(0))


@lru_cache(maxsize=8)
def _chances(stay: float, length: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns that chance for two values of one piece, and over the whole pieces that lie between two others."""
    apart = np.arange(length) - np.arange(length)[:, None]
    return stay ** np.abs(apart), np.where(apart > 0, stay ** (length * (apart - 1).clip(0)), 0)
