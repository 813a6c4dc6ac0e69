"""Ranks, and the metrics of two-class predictions. Searches call them so often that they skip input checks."""

import numpy as np


def has_both_classes(labels: np.ndarray) -> bool:
    """Returns whether some labels are 0 and some are 1."""
    return bool(0 < labels.sum() < len(labels))


def _runs(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns where each run of equal values starts, and its size."""
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    return starts, np.diff(starts, append=len(ordered))


def mean_ranks(values: np.ndarray) -> np.ndarray:
    """Returns each value's rank, from 1. Ties share their mean rank."""
    order = values.argsort()
    starts, sizes = _runs(values[order])
    ranks = np.empty(len(values))
    ranks[order] = (starts + (sizes + 1) / 2).repeat(sizes)
    return ranks


def rank_correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Returns Spearman's correlation over the rows that have both values, and NaN if either does not vary."""
    both = ~(np.isnan(first) | np.isnan(second))
    if not (both.any() and np.ptp(first[both]) and np.ptp(second[both])):
        return np.nan
    return float(np.corrcoef(mean_ranks(first[both]), mean_ranks(second[both]))[0, 1])


def placements(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Returns, for each row, the share of the other class that the scores order rightly against it.

    Ties count half.
    """
    order = scores.argsort()
    starts, sizes = _runs(scores[order])
    is_one = labels[order] == 1
    # Of each run of equal scores.
    ones = np.add.reduceat(is_one, starts, dtype=np.intp)
    zeros = sizes - ones
    zeros_below = (zeros.cumsum() - zeros / 2) / zeros.sum()
    ones_above = 1 - (ones.cumsum() - ones / 2) / ones.sum()
    shares = np.empty(len(labels))
    shares[order] = np.where(is_one, zeros_below.repeat(sizes), ones_above.repeat(sizes))
    return shares


def auc(labels: np.ndarray, scores: np.ndarray) -> float:
    """Returns the chance that a row of class 1 scores higher than a row of class 0."""
    return float(placements(labels, scores)[labels == 1].mean())


def balanced_accuracy(labels: np.ndarray, predicted: np.ndarray) -> float:
    """Returns the mean of the two classes' hit rates."""
    return float(predicted[labels == 1].mean() + 1 - predicted[labels == 0].mean()) / 2
