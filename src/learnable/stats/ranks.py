"""Metrics of two-class predictions. Grid searches call them thousands of times, so they skip input checks."""

import numpy as np


def placements(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each row, the share of the other class that the scores order rightly against it; ties count half."""
    positive = labels == 1

    def share_below(rows: np.ndarray) -> np.ndarray:
        others = np.sort(scores[~rows])
        return (others.searchsorted(scores[rows], "left") + others.searchsorted(scores[rows], "right")) / (
            2 * len(others)
        )

    shares = np.empty(len(labels))
    shares[positive], shares[~positive] = share_below(positive), 1 - share_below(~positive)
    return shares


def auc(labels: np.ndarray, scores: np.ndarray) -> float:
    return float(placements(labels, scores)[labels == 1].mean())


def balanced_accuracy(labels: np.ndarray, predicted: np.ndarray) -> float:
    return float(predicted[labels == 1].mean() + 1 - predicted[labels == 0].mean()) / 2
