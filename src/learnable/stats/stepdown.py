"""Romano and Wolf's step-down: p-values that allow for all the tries, of which correlated ones cost less."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.special import ndtr, ndtri

from learnable.stats.sketches import directions_of

MOST_DRAWS = 4000
FEWEST_DRAWS = 1000
# The draws are as many as keep them to about this many errors in all.
_ERRORS = 1_000_000
# The tries that are left are counted again once they are down to this share. Until then the last count stands.
_RECOUNTED_AT = 0.9
_SMALLEST_P = 1e-30
# Past this z, a p-value is so small that a rough count will do.
_FAR_TAIL = 5


def step_down(
    p_values: np.ndarray, sketches: Sequence[np.ndarray], earlier: Sequence[np.ndarray] = (), whole_tries: int = 0
) -> np.ndarray:
    """Returns the adjusted p-values. `sketches` are of these tries' errors, and `earlier` of those in the record.

    From the best try down, each p-value is multiplied by the effective number of the tries that are left, among
    which the earlier ones always are. Each of the `whole_tries` adds one, as in Holm's method. So does a try whose
    p-value is NaN, and it stays NaN.

    Say that three tries have p-values of 0.01, 0.03 and 0.04. If they are independent, they are multiplied by about
    3, 2 and 1. No try may end up ahead of a better one, so that gives 0.03, 0.06 and 0.06. If they are copies of one
    another, they count as one, and nothing changes.
    """
    best_first = [one for one in np.argsort(p_values, kind="stable") if not np.isnan(p_values[one])]
    adjusted = np.full(len(p_values), np.nan)
    if not best_first:
        return adjusted
    whole_tries += len(p_values) - len(best_first)
    errors = TriesErrors(np.array([*(sketches[one] for one in best_first), *earlier]))
    effective_tries = cache(errors.effective_tries)
    # Of the adjusted p-values so far.
    highest = 0.0
    counted_from = 0
    for position, one in enumerate(best_first):
        p_value = p_values[one]
        left = errors.count - position
        if left <= _RECOUNTED_AT * (errors.count - counted_from):
            counted_from = position
        # No try counts for more than a whole one, so the costly count is needed only if that could raise `highest`.
        if highest < min(p_value * (whole_tries + left), 1):
            tries = whole_tries + min(effective_tries(counted_from, _z_of(p_value)), left)
            highest = min(max(highest, p_value * tries), 1)
        adjusted[one] = highest
    return adjusted


def _z_of(p_value: float) -> float:
    """Returns the z of a two-sided p-value. It is rounded up, which can only raise the count."""
    z = -ndtri(max(p_value, _SMALLEST_P) / 2)
    return math.ceil(z) if z > _FAR_TAIL else math.ceil(10 * z) / 10


class TriesErrors:
    """Random draws of the tries' errors, which are as correlated as their sketches."""

    def __init__(self, sketches: np.ndarray) -> None:
        """`sketches` has a row for each try."""
        self.count = len(sketches)
        self._directions = directions_of(sketches)
        self._draws = min(max(_ERRORS // self.count, FEWEST_DRAWS), MOST_DRAWS)
        self._errors = _standard_normals(sketches.shape[1])[: self._draws] @ self._directions.T

    def luckiest(self) -> np.ndarray:
        """Returns the largest error of any try in each draw, in standard errors."""
        return self._errors.max(axis=1)

    def effective_tries(self, first: int, z: float) -> float:
        """Returns the chance that the largest error of the tries from `first` on passes z, over that for one try.

        That is 1 for copies, and nearly their number for independent tries. It is found by importance sampling: each
        draw is made to pass z in one of its errors, so that a far tail takes no more draws than a near one. A draw in
        which k errors pass could have come about in k ways, and so counts as 1 / k.
        """
        directions = self._directions[first:]
        errors = self._errors[:, first:]
        count = len(directions)
        if count < 2:
            return count
        draws = np.arange(self._draws)
        chosen = draws * count // self._draws
        beyond_z = -ndtri(np.random.default_rng(0).uniform(size=self._draws) * ndtr(-z))
        shift = (beyond_z - errors[draws, chosen]).astype(np.float32)
        distinct, position = np.unique(chosen, return_inverse=True)
        # Moving the chosen error there moves the others as far as they go with it.
        moved = (directions[distinct] @ directions.T)[position]
        moved *= shift[:, None]
        moved += errors
        passing = np.count_nonzero(moved >= z, axis=1)
        return float(count * np.mean(1 / np.maximum(passing, 1)))


@cache
def _standard_normals(buckets: int) -> np.ndarray:
    return np.random.default_rng(0).standard_normal((MOST_DRAWS, buckets), np.float32)
