"""How finely prices are rounded."""

import numpy as np
from scipy.ndimage import minimum_filter1d

# Many vendors store prices in single precision.
_PRECISION = 1.2e-7
_ROWS_SEEN = 11


def tick_sizes(closes: np.ndarray) -> np.ndarray:
    """For each row of one series, the last decimal place in use on that row and the ten before."""
    slack = _PRECISION * np.nan_to_num(closes)
    ticks = np.where(np.isnan(closes), 1.0, 0.0)
    for decimals in range(6, -1, -1):
        ticks[np.abs(closes - closes.round(decimals)) <= slack] = 10.0**-decimals
    return np.maximum(minimum_filter1d(ticks, _ROWS_SEEN, origin=_ROWS_SEEN // 2, mode="nearest"), 4 * slack)
