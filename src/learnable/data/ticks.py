"""How finely prices are rounded."""

import numpy as np

# Many vendors store prices in single precision.
_PRECISION = 1.2e-7
_MOST_DECIMALS = 6
# By the number of decimals in use. Prices with more than the most are taken as not rounded.
_TICKS = np.array([*(10.0**-decimals for decimals in range(_MOST_DECIMALS + 1)), 0])
# Reaching back by each of these in turn covers the ten rows before.
_STEPS_BACK = (1, 2, 4, 3)


def tick_sizes(closes: np.ndarray, codes: np.ndarray | None = None) -> np.ndarray:
    """Returns, for each row, the last decimal place in use on that row and the ten before.

    The closes are of one series, or of several end to end that `codes` tell apart.
    """
    closes = np.fmax(closes, 0)
    decimals = _decimals(closes)
    for step in _STEPS_BACK:
        earlier = decimals[:-step]
        if codes is not None:
            is_same_series = codes[:-step] == codes[step:]
            earlier = earlier * is_same_series
        later = decimals[step:]
        np.maximum(later, earlier, out=later)
    return np.maximum(_TICKS.take(decimals), 4 * _PRECISION * closes)


def last_decimal_place(closes: np.ndarray) -> np.ndarray:
    """Returns the last decimal place in use in each column, and 0 if its prices are not rounded."""
    decimals = _decimals(np.fmax(closes, 0).ravel()).reshape(closes.shape)
    return _TICKS.take(decimals.max(axis=0))


def _decimals(closes: np.ndarray) -> np.ndarray:
    """Returns how many decimals each close needs, up to one more than the most."""
    decimals = np.zeros(len(closes), np.uint8)
    for power in 10.0 ** np.arange(_MOST_DECIMALS + 1):
        shifted = power * closes
        needs_more = np.abs(shifted - np.rint(shifted)) > _PRECISION * shifted
        # A price that fits some decimals fits all longer ones.
        if not needs_more.any():
            break
        decimals += needs_more.view(np.uint8)
    return decimals
