"""Operators on single values. What has a missing input is missing, and so is what would be infinite."""

import numpy as np

# A mean that is this close to a value, as a share of it, differs from it only by rounding.
_ROUNDING = 2.0**-46


def finite(values: np.ndarray) -> np.ndarray:
    """Returns the values with NaN for infinity. It works in place."""
    np.copyto(values, np.nan, where=np.isinf(values))
    return values


def exact_if_constant(means: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Returns the means, mended in place. Else a price that stands still would be above or below its own mean."""
    np.copyto(means, values, where=np.abs(means - values) < _ROUNDING * np.abs(values))
    return means


def divide(dividend: np.ndarray, divisor: np.ndarray) -> np.ndarray:
    return finite(dividend / divisor)


def multiply(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return finite(first * second)


def power(base: np.ndarray, exponent: np.ndarray) -> np.ndarray:
    # NumPy has 1 for NaN to the power of 0, and for 1 to the power of NaN.
    return _missing_with(finite(base**exponent), base, exponent)


def signed_power(base: np.ndarray, exponent: np.ndarray) -> np.ndarray:
    """Returns the power of the base's size, with the base's sign."""
    return np.sign(base) * power(np.abs(base), exponent)


def log(values: np.ndarray) -> np.ndarray:
    return finite(np.log(values))


def exp(values: np.ndarray) -> np.ndarray:
    return finite(np.exp(values))


def _missing_with(result: np.ndarray, *inputs: np.ndarray) -> np.ndarray:
    """Returns the result as floats, with NaN wherever an input has it."""
    result = result.astype(float, copy=False)
    for values in inputs:
        np.copyto(result, np.nan, where=np.isnan(values))
    return result


def is_less(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return _missing_with(first < second, first, second)


def is_at_most(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return _missing_with(first <= second, first, second)


def is_equal(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return _missing_with(first == second, first, second)


def is_unequal(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return _missing_with(first != second, first, second)


def both(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return _missing_with((first != 0) & (second != 0), first, second)


def either(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return _missing_with((first != 0) | (second != 0), first, second)


def negation(values: np.ndarray) -> np.ndarray:
    return _missing_with(values == 0, values)


def choose(condition: np.ndarray, if_true: np.ndarray, if_false: np.ndarray) -> np.ndarray:
    """Returns one of two values. It does not matter if the other is missing."""
    return _missing_with(np.where(condition != 0, if_true, if_false), condition)


def fill(values: np.ndarray, stand_in: np.ndarray) -> np.ndarray:
    """Returns the values, with the stand-in where they are missing."""
    return np.where(np.isnan(values), stand_in, values)
