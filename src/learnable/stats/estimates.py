"""A score with each row's part in its sampling error, from which any dependence gives an interval."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.protocols.folds import has_both_classes
from learnable.stats.metrics import placements


class Estimate(NamedTuple):
    value: float
    # To first order, the error of `value` is the sum of these.
    influence: np.ndarray
    least_error: float = 0.0

    def minus(self, other: "Estimate") -> "Estimate":
        """A paired difference: both must be of the same rows in the same order."""
        return Estimate(self.value - other.value, self.influence - other.influence)


def _about_class_means(labels: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    counts = np.bincount(labels)
    means = np.bincount(labels, values) / counts
    return means, (values - means[labels]) / counts[labels]


def estimate_balanced_accuracy(predictions: pd.DataFrame) -> Estimate:
    labels = predictions["label"].to_numpy()
    if not has_both_classes(labels):
        return Estimate(np.nan, np.zeros(len(labels)))
    recalls, influence = _about_class_means(labels, predictions["predicted"].to_numpy() == labels)
    return Estimate(float(recalls.mean()), influence / 2)


def shuffled_label_error(predictions: pd.DataFrame, units: np.ndarray) -> float:
    """The spread of balanced accuracy if the labels were dealt anew among the units: tickers, or days.

    A rare class that happens to be all predicted rightly shows no spread of its own; this one does not vanish.
    """
    labels, predicted = predictions["label"].to_numpy(), predictions["predicted"].to_numpy()
    if not has_both_classes(labels):
        return 0.0
    unit_variance = (np.bincount(units, predicted - predicted.mean()) ** 2).mean()
    weight = sum(len(np.unique(units[labels == label])) / (labels == label).sum() ** 2 for label in (0, 1))
    return float(np.sqrt(unit_variance * weight) / 2)


def estimate_auc(predictions: pd.DataFrame) -> Estimate:
    """The folds' AUCs, weighted by rows, since their scores are not on one scale. Influence as in DeLong."""
    labels, scores = predictions["label"].to_numpy(), predictions["score"].to_numpy()
    total, rows_used, influence = 0.0, 0, np.zeros(len(labels))
    for rows in predictions.groupby("fold").indices.values():
        if has_both_classes(labels[rows]):
            means, deviation = _about_class_means(labels[rows], placements(labels[rows], scores[rows]))
            influence[rows] = deviation * len(rows)
            total, rows_used = total + means[1] * len(rows), rows_used + len(rows)
    return Estimate(total / rows_used, influence / rows_used) if rows_used else Estimate(np.nan, influence)
