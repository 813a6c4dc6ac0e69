"""The probability of backtest overfitting, after Bailey, Borwein, López de Prado and Zhu."""

from collections.abc import Sequence

import numpy as np

from learnable.core.metrics import Estimate

MOST_BLOCKS = 16
FEWEST_BLOCKS = 4
# A smaller difference is rounding.
_TIE = 5e-13
# Of halves by tries. So many stay in the processor's cache.
_SCORES_AT_ONCE = 100_000


def scores_by_block(estimates: Sequence[Estimate], date_blocks: Sequence[np.ndarray]) -> np.ndarray | None:
    """Returns (tries, blocks): each score's part in an even number of blocks of dates. None if there are too few.

    `date_blocks` has the block of each row, for each estimate.
    """
    date_block_count = max(own.max() for own in date_blocks) + 1
    count = min(MOST_BLOCKS, date_block_count) // 2 * 2
    if count < FEWEST_BLOCKS:
        return None
    joined = np.arange(date_block_count) * count // date_block_count
    # To first order, a score is the sum of these parts.
    parts = (one.influence + one.value / len(one.influence) for one in estimates)
    return np.array([np.bincount(joined[own], part, count) for own, part in zip(date_blocks, parts, strict=True)])


def overfitting_probability(performance: np.ndarray) -> float:
    """Returns how often the best try on one half of the blocks is below the median on the other half.

    `performance` is (tries, blocks). A try that is exactly at the median counts half.
    """
    blocks = performance.shape[1]
    subsets = (np.arange(2**blocks)[:, None] >> np.arange(blocks) & 1).astype(float)
    halves = subsets[subsets.sum(axis=1) == blocks // 2]
    leads = []
    at_once = _SCORES_AT_ONCE // len(performance) + 1
    for start in range(0, len(halves), at_once):
        some = halves[start : start + at_once]
        best = (some @ performance.T).argmax(axis=1)
        later = (1 - some) @ performance.T
        best_later = later[np.arange(len(some)), best][:, None]
        # How many more tries the best one then beats than it loses to.
        leads.append(
            np.count_nonzero(later < best_later - _TIE, axis=1) - np.count_nonzero(later > best_later + _TIE, axis=1)
        )
    return float((1 - np.sign(np.concatenate(leads))).mean() / 2)
