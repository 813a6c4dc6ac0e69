"""Ranks, and the metrics of two-class predictions. Searches call them so often that they skip input checks."""

import numpy as np


def has_both_classes(labels: np.ndarray) -> bool:
    """Returns whether some labels are 0 and some are 1."""
    return bool(0 < labels.sum() < len(labels))


def mean_ranks(values: np.ndarray) -> np.ndarray:
    """Returns each value's rank, from 1. Ties share their mean rank."""
    order = values.argsort()
    ordered = values[order]
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    sizes = np.diff(starts, append=len(values))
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
    ordered = scores[order]
    is_one = labels[order] == 1
    ones = ordered[is_one]
    zeros = ordered[~is_one]
    shares = np.empty(len(labels))
    shares[order[is_one]] = _share_below(ones, zeros)
    shares[order[~is_one]] = 1 - _share_below(zeros, ones)
    return shares


def _share_below(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    return (others.searchsorted(values, "left") + others.searchsorted(values, "right")) / (2 * len(others))


def auc(labels: np.ndarray, scores: np.ndarray) -> float:
    """Returns the chance that a row of class 1 scores higher than a row of class 0."""
    return float(placements(labels, scores)[labels == 1].mean())


def balanced_accuracy(labels: np.ndarray, predicted: np.ndarray) -> float:
    """Returns the mean of the two classes' hit rates."""
    return float(predicted[labels == 1].mean() + 1 - predicted[labels == 0].mean()) / 2
