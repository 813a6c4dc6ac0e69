"""Whether two columns hold the same numbers, but for how they were rounded."""

import numpy as np

FEWEST_ROWS = 10
# The share of rows that must agree. The rest may have dividends or splits that only one side allows for.
AGREE = 0.9
_MOST_DECIMALS = 7


def are_equal(numbers: np.ndarray, other: np.ndarray, slack: float = 0) -> bool:
    """Returns whether they differ by no more than rounding, and by little against how much they vary.

    `slack` is the rounding of whatever `other` was computed from.
    """
    both = np.isfinite(numbers) & np.isfinite(other)
    if both.sum() < FEWEST_ROWS:
        return False
    numbers = numbers[both]
    other = other[both]
    deviation = np.median(np.abs(other - np.median(other)))
    agrees = np.abs(numbers - other) <= allowance(rounding(numbers) + slack, deviation)
    return bool(deviation > 0 and agrees.mean() >= AGREE)


def allowance(rounding_error: np.ndarray | float, deviation: np.ndarray | float) -> np.ndarray:
    """Returns how far equal numbers may lie apart, given their median deviation from their median."""
    return np.minimum(rounding_error, 0.25 * deviation) + 0.02 * deviation


def rounding(numbers: np.ndarray) -> float:
    """Returns half a unit of the last decimal that the numbers are written with, or 0 if they are not rounded."""
    return float(roundings(numbers[np.isfinite(numbers)]).min(initial=0.5))


def roundings(numbers: np.ndarray) -> np.ndarray:
    """Returns the rounding of each number by itself."""
    halves = np.zeros(numbers.shape)
    for decimals in range(_MOST_DECIMALS, -1, -1):
        rounded = numbers.round(decimals)
        fits = np.abs(numbers - rounded) <= 1e-12 * np.abs(rounded)
        # A number that needs more decimals than these fits no fewer.
        if not fits.any():
            break
        halves[fits] = 0.5 * 10.0**-decimals
    return halves
