"""From scores and calls to shares of the capital."""

import numpy as np
import pandas as pd

from learnable.stats.cross_sections import Sorted
from learnable.stats.rows import quotient

_FEW_LEVELS = 10


def by_rank(ranks: np.ndarray) -> np.ndarray:
    """Returns weights in step with each date's ranks, which lie about zero. They add up to 1 long and 1 short."""
    return quotient(ranks, np.abs(ranks).sum(axis=1, keepdims=True) / 2)


def rank_so_far(scores: np.ndarray) -> np.ndarray:
    """Returns positions in one series, from -1 for a score that is the lowest so far to 1 for the highest."""
    levels = np.unique(scores)
    if len(levels) <= _FEW_LEVELS and not np.isnan(levels).any():
        # A rule with a few outcomes, such as long or short, only needs each counted.
        ranks = np.zeros(len(scores))
        lower = np.zeros(len(scores), int)
        for level in levels:
            is_at_it = scores == level
            equal = is_at_it.cumsum()
            np.copyto(ranks, lower + (equal + 1) / 2, where=is_at_it)
            lower += equal
    else:
        ranks = pd.Series(scores).expanding().rank().to_numpy()
    return (2 * ranks - 1) / np.arange(1, len(scores) + 1) - 1


def long_short(by_score: Sorted, quantiles: int) -> np.ndarray:
    """Returns (dates, tickers) weights that add up to 1 in the top quantile and to -1 in the bottom one."""
    size = np.maximum(by_score.present, 1) / quantiles
    in_top, in_bottom = _in_the_ends(by_score, size)
    return by_score.unsort((in_top - in_bottom) / size)


def of_the_ends(scores: np.ndarray, stocks: np.ndarray, sizes: np.ndarray | float, sells_short: bool) -> np.ndarray:
    """Returns weights that add up to 1 in each date's best `stocks`, and if it sells short to -1 in its worst.

    `stocks` is (dates, 1). Within a side, the weights are in step with the `sizes`.
    """
    by_score = Sorted.of(scores)
    sides = []
    for inside in map(by_score.unsort, _in_the_ends(by_score, stocks)):
        sized = inside * sizes
        # A side whose stocks all have a size of 0 holds them alike.
        sized = np.where(sized.any(axis=1, keepdims=True), sized, inside)
        sides.append(quotient(sized, sized.sum(axis=1, keepdims=True)))
    return sides[0] - sides[1] if sells_short else sides[0]


def _in_the_ends(by_score: Sorted, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns, in sorted order, how much of each ticker lies among the top `size`, and among the bottom.

    Tickers that tie across an edge share what lies inside it.
    """
    ties = by_score.high - by_score.low
    is_present = by_score.low < by_score.present
    in_top = ((by_score.high - (by_score.present - size)) / ties).clip(0, 1)
    in_bottom = ((size - by_score.low) / ties).clip(0, 1)
    return in_top * is_present, in_bottom * is_present


def position_of_daily_calls(calls: np.ndarray, made: np.ndarray, settled: np.ndarray, horizon: int) -> np.ndarray:
    """Returns the share of the capital that is long on each day, from the first call until the last is settled.

    Each call of 1 takes one part in `horizon` from the day that it is `made` until the day that it is `settled`. Days
    count from the first call. A day without a call repeats the last, so the position bears what happens in a gap.
    """
    days = np.arange(settled.max())
    last_call = made.searchsorted(days, "right") - 1
    opened = np.where(days <= made[-1], calls[last_call], 0) / horizon
    closing_days = days + horizon
    closing_days[made] = settled
    closed = np.bincount(closing_days, opened, len(days))[: len(days)]
    return (opened - closed).cumsum().round(12)


def position_of_sparse_calls(calls: np.ndarray, made: np.ndarray, days: int, open_at_once: int) -> np.ndarray:
    """Returns the share of the capital that is long on each day. The last few calls share the capital alike."""
    shares = np.convolve(calls, np.ones(open_at_once))[: len(calls)] / open_at_once
    last_call = made.searchsorted(np.arange(days), "right") - 1
    return shares[last_call]
