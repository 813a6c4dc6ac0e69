"""How finely prices are rounded."""

import numpy as np
from scipy.ndimage import maximum_filter1d

# Many vendors store prices in single precision.
_PRECISION = 1.2e-7
_ROWS_SEEN = 11
_POWERS = 10.0 ** np.arange(7)[:, None]
_TICKS = np.array([*(10.0**-decimals for decimals in range(7)), 0])


def tick_sizes(closes: np.ndarray) -> np.ndarray:
    """For each row of one series, the last decimal place in use on that row and the ten before."""
    closes = np.fmax(closes, 0)
    shifted = _POWERS * closes
    # A price that fits some decimals fits all longer ones.
    decimals = (np.abs(shifted - np.rint(shifted)) > _PRECISION * shifted).sum(axis=0, dtype=np.uint8)
    decimals = maximum_filter1d(decimals, _ROWS_SEEN, origin=_ROWS_SEEN // 2, mode="nearest")
    return np.maximum(_TICKS.take(decimals), 4 * _PRECISION * closes)
