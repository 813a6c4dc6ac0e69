"""Tells by their look whether numbers are returns or levels, and whether returns are fractions or in percent."""

import re
from typing import Literal

import numpy as np

Unit = Literal["fraction", "percent"]
SCALES: dict[Unit, float] = {"fraction": 1, "percent": 0.01}

# Of a yearly mean or volatility. Up to the first it is a fraction, and from the second to the third in percent.
_LARGEST_FRACTION = 1.2
_LEAST_PERCENT = 2.5
_LARGEST_PERCENT = 250
# The correlation with the value before, above which a series is a level.
_PERSISTENT = 0.8
_IN_PERCENT = re.compile(r"%|\bper ?cent")
_LOG = re.compile(r"(?<![a-z])(log|ln)(?![a-z])|^logret")


def is_persistent(values: np.ndarray) -> bool:
    """Returns whether each value lies near the one before, as those of a price do."""
    values = values[np.isfinite(values)]
    return len(values) > 2 and bool(np.diff(values).var() < 2 * (1 - _PERSISTENT) * values.var())


def looks_like_levels(values: np.ndarray) -> bool:
    """Returns whether they are positive, and change by little against their size."""
    values = values[np.isfinite(values)]
    if len(values) < 2 or values.min() <= 0:
        return False
    # A bill's return is steady too, but far under any price or capital.
    return bool(np.median(values) > 0.5 and np.median(np.abs(np.diff(np.log(values)))) < 0.1)


def looks_like_returns(values: np.ndarray) -> bool:
    """Returns whether they have both signs, and each says little of the next."""
    return bool((values > 0).any() and (values < 0).any()) and not is_persistent(values)


def yearly_size(returns: np.ndarray, periods_a_year: float) -> float:
    """Returns the yearly mean or volatility, whichever is larger. A short record's mean counts as it stands."""
    returns = returns[np.isfinite(returns)]
    if not len(returns):
        return 0.0
    mean = abs(returns.mean()) * min(periods_a_year, len(returns))
    return max(mean, returns.std() * np.sqrt(periods_a_year))


def unit_of(header: str, returns: np.ndarray, periods_a_year: float) -> Unit | None:
    """Returns the unit of returns, or None if it is in doubt."""
    size = yearly_size(returns, periods_a_year)
    loses_all = bool((returns < -1).any())
    if size > _LARGEST_PERCENT or (returns < -100).any():
        return None
    if loses_all or size >= _LEAST_PERCENT:
        return "percent"
    # Under a header in percent, small values may be cells whose % sign has been read already.
    if size > _LARGEST_FRACTION:
        return "percent" if says_percent(header) else None
    return "fraction"


def says_percent(header: str) -> bool:
    """Returns whether a header says so. `pct` does not, since pandas' `pct_change` gives fractions."""
    return bool(_IN_PERCENT.search(header))


def as_simple_returns(header: str, returns: np.ndarray, unit: Unit) -> np.ndarray:
    """Returns them as fractions, and as simple returns if the header says that they are logarithms."""
    fractions = returns if unit == "fraction" else returns * SCALES[unit]
    return np.expm1(fractions) if _LOG.search(header) else fractions
