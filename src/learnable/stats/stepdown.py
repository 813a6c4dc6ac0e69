"""Romano and Wolf's step-down: p-values that allow for all the tries, of which correlated ones cost less."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cache

import numpy as np
from scipy.special import ndtr, ndtri

from learnable.core.threads import side_by_side

DRAWS = 4000
_PARTS = 8
_SMALLEST_P = 1e-30


def step_down(
    p_values: np.ndarray, influences: Sequence[np.ndarray], groups: Sequence[Hashable], other_tries: int
) -> np.ndarray:
    """Returns the adjusted p-values. Tries in one group are of the same rows.

    From the best try down, each p-value is multiplied by the effective number of the tries that are left. Each of
    the `other_tries` counts as a whole one, as in Holm's method. So does a try whose p-value is NaN, and it stays NaN.

    Say that three tries have p-values of 0.01, 0.03 and 0.04. If they are independent, they are multiplied by about
    3, 2 and 1. No try may end up ahead of a better one, so that gives 0.03, 0.06 and 0.06. If they are copies of one
    another, they count as one, and nothing changes.
    """
    best_first = [one for one in np.argsort(p_values, kind="stable") if not np.isnan(p_values[one])]
    whole_tries = other_tries + len(p_values) - len(best_first)
    members: dict[Hashable, list[int]] = {}
    for one in best_first:
        members.setdefault(groups[one], []).append(one)
    correlations = {group: _correlation([influences[one] for one in own]) for group, own in members.items()}

    @cache
    def effective_tries(group: Hashable, done: int, z: float) -> float:
        """Returns how many tries a group counts for, once its `done` best are left out."""
        return effective_tests(correlations[group][done:, done:], z)

    done: Counter[Hashable] = Counter()
    adjusted = np.full(len(p_values), np.nan)
    # Of the adjusted p-values so far.
    highest = 0.0
    for position, one in enumerate(best_first):
        p_value = p_values[one]
        # No try counts for more than a whole one, so the costly count is needed only if that could raise `highest`.
        tries_left = whole_tries + len(best_first) - position
        if highest < min(p_value * tries_left, 1):
            # Rounded up, which can only raise the count.
            z = math.ceil(-10 * ndtri(max(p_value, _SMALLEST_P) / 2)) / 10
            tries = whole_tries + sum(effective_tries(group, done[group], z) for group in members)
            highest = min(max(highest, p_value * tries), 1)
        adjusted[one] = highest
        done[groups[one]] += 1
    return adjusted


def _correlation(influences: list[np.ndarray]) -> np.ndarray:
    """Returns the correlations of the tries' errors."""
    centred = np.array(influences)
    centred -= centred.mean(axis=1, keepdims=True)
    centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-300)
    correlation = centred @ centred.T
    np.fill_diagonal(correlation, 1)
    return correlation


def effective_tests(correlation: np.ndarray, z: float) -> float:
    """Returns the chance that the largest of these normal errors passes z, over the chance that one does.

    That is 1 for copies, and nearly their number for independent tries. It is found by importance sampling: each draw
    is made to pass z in one of its errors, so that a far tail takes no more draws than a near one. A draw in which
    k errors pass could have come about in k ways, and so counts as 1 / k.
    """
    count = len(correlation)
    if count < 2:
        return count
    rng = np.random.default_rng(0)
    variances, axes = np.linalg.eigh(correlation)
    square_root = (axes * np.sqrt(variances.clip(0))) @ axes.T
    independent = rng.normal(size=(DRAWS, count))
    beyond_z = -ndtri(rng.uniform(size=DRAWS) * ndtr(-z))

    def count_passing(draws: np.ndarray) -> np.ndarray:
        errors = independent[draws] @ square_root
        chosen = draws % count
        shift = beyond_z[draws] - errors[np.arange(len(draws)), chosen]
        # Moving the chosen error there moves the others as far as they go with it.
        errors += correlation[chosen] * shift[:, None]
        return np.count_nonzero(errors >= z, axis=1)

    passing = np.concatenate(side_by_side(count_passing, np.split(np.arange(DRAWS), _PARTS), independent.size))
    return float(count * np.mean(1 / np.maximum(passing, 1)))
