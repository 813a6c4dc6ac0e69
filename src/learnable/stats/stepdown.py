"""Romano and Wolf's step-down: p-values that allow for all the tries, of which correlated ones cost less."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cache

import numpy as np
from scipy.special import ndtr, ndtri

DRAWS = 4000
_SMALLEST_P = 1e-30


def step_down(
    p_values: np.ndarray, influences: Sequence[np.ndarray], groups: Sequence[Hashable], absent: int
) -> np.ndarray:
    """Tests in one group are of the same rows. Each of the `absent` tries costs a whole test, as in Holm's method.

    A row that could not be tested stays NaN, and still counts as tried.
    """
    order = [row for row in np.argsort(p_values, kind="stable") if not np.isnan(p_values[row])]
    absent += len(p_values) - len(order)
    members: dict[Hashable, list[int]] = {}
    for row in order:
        members.setdefault(groups[row], []).append(row)
    correlations = {group: _correlation([influences[row] for row in rows]) for group, rows in members.items()}
    passed: Counter[Hashable] = Counter()

    @cache
    def cost(group: Hashable, gone: int, z: float) -> float:
        return effective_tests(correlations[group][gone:, gone:], z)

    adjusted, highest = np.full(len(p_values), np.nan), 0.0
    for row in order:
        if highest < 1:
            # Rounded up, which can only raise the cost.
            z = math.ceil(-10 * ndtri(max(p_values[row], _SMALLEST_P) / 2)) / 10
            tests = absent + sum(cost(group, passed[group], z) for group in members)
            highest = min(max(highest, p_values[row] * tests), 1)
        adjusted[row] = highest
        passed[groups[row]] += 1
    return adjusted


def _correlation(influences: list[np.ndarray]) -> np.ndarray:
    rows = np.array(influences) - np.mean(influences, axis=1, keepdims=True)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)
    return np.where(np.eye(len(rows)), 1, rows @ rows.T)


def effective_tests(correlation: np.ndarray, z: float) -> float:
    """The chance that the largest of these normal errors passes z, over the chance that one does.

    Each draw is made to pass z in one place, so that a far tail takes no more draws than a near one.
    """
    count = len(correlation)
    if count < 2:
        return count
    rng, (variances, axes) = np.random.default_rng(0), np.linalg.eigh(correlation)
    errors = rng.normal(size=(DRAWS, count)) @ ((axes * np.sqrt(variances.clip(0))) @ axes.T)
    place = np.arange(DRAWS) % count
    beyond = -ndtri(rng.uniform(size=DRAWS) * ndtr(-z))
    errors += correlation[place] * (beyond - errors[np.arange(DRAWS), place])[:, None]
    return float(count * np.mean(1 / np.maximum((errors >= z).sum(axis=1), 1)))
