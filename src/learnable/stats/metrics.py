"""Scores, each with every row's part in its sampling error, from which any dependence gives an interval."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.splits.folds import has_both_classes
from learnable.stats.ranks import placements


class Estimate(NamedTuple):
    value: float
    # To first order, the error of `value` is the sum of these.
    influence: np.ndarray
    least_error: float = 0.0
    # The error of guesses made by coin, which is the least that the rows can resolve.
    coin_error: float = 0.0
    # A value no larger than this counts for nothing, however sure.
    floor: float = -np.inf

    def minus(self, other: "Estimate") -> "Estimate":
        """A paired difference: both must be of the same rows in the same order."""
        return Estimate(self.value - other.value, self.influence - other.influence)


class Metric(NamedTuple):
    # Its column in the tables.
    name: str
    title: str
    chance: float
    # From the test rows, and the unit that each row's label belongs to.
    estimate: Callable[[pd.DataFrame, np.ndarray], Estimate]
    form: str = "{:.1%}"
    # Of one series' days: the forecast's column and the outcome's, for `without_hindsight`.
    pairs: tuple[str, str] | None = None
    meaning: str = ""

    def show(self, value: float) -> str:
        return "n/a" if pd.isna(value) else self.form.format(value)


def _about_class_means(labels: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    counts = np.bincount(labels)
    means = np.bincount(labels, values) / counts
    return means, (values - means[labels]) / counts[labels]


def _balanced_accuracy(rows: pd.DataFrame, units: np.ndarray) -> Estimate:
    labels, predicted = rows["label"].to_numpy(), rows["predicted"].to_numpy()
    if not has_both_classes(labels):
        return Estimate(np.nan, np.zeros(len(labels)))
    recalls, influence = _about_class_means(labels, predicted == labels)
    coin_error = np.sqrt((1 / np.bincount(labels)).sum()) / 4
    return Estimate(float(recalls.mean()), influence / 2, _shuffled_label_error(labels, predicted, units), coin_error)


def _shuffled_label_error(labels: np.ndarray, predicted: np.ndarray, units: np.ndarray) -> float:
    """The spread of balanced accuracy if the labels were dealt anew among the units: tickers, or days.

    A rare class that happens to be all predicted rightly shows no spread of its own; this one does not vanish.
    """
    unit_variance = (np.bincount(units, predicted - predicted.mean()) ** 2).mean()
    weight = sum(len(np.unique(units[labels == label])) / (labels == label).sum() ** 2 for label in (0, 1))
    return float(np.sqrt(unit_variance * weight) / 2)


def _auc(rows: pd.DataFrame, units: np.ndarray) -> Estimate:
    """The folds' AUCs, weighted by rows, since their scores are not on one scale. Influence as in DeLong."""
    labels, scores = rows["label"].to_numpy(), rows["score"].to_numpy()
    total, rows_used, influence = 0.0, 0, np.zeros(len(labels))
    for fold in rows.groupby("fold").indices.values():
        if has_both_classes(labels[fold]) and not np.isnan(scores[fold]).any():
            means, deviation = _about_class_means(labels[fold], placements(labels[fold], scores[fold]))
            influence[fold] = deviation * len(fold)
            total, rows_used = total + means[1] * len(fold), rows_used + len(fold)
    return Estimate(total / rows_used, influence / rows_used) if rows_used else Estimate(np.nan, influence)


def _spread(rows: pd.DataFrame, units: np.ndarray) -> Estimate:
    """The mean return after a 1 less that after a 0. Errors are about the overall mean, so a rare call gets its due."""
    calls, earned = rows["predicted"].to_numpy(), rows["earned"].to_numpy()
    if not has_both_classes(calls):
        return Estimate(0.0, np.zeros(len(calls)))
    weights = (calls - calls.mean()) / calls.var() / len(calls)
    return Estimate(float(weights @ earned), weights * (earned - earned.mean()), floor=rows["tick"].mean())


def without_hindsight(forecast: np.ndarray, outcome: np.ndarray) -> Estimate:
    """How a forecast goes with the outcome, if each is set against its own past and each outcome against later ones.

    Measured against the whole period's mean, the low points of any random walk seem to foretell rises.
    """
    days = np.arange(len(forecast))
    lead = forecast - forecast.cumsum() / (days + 1)
    # Each weight is known on its day and they add up to zero, so no drift can move the sum.
    weights = lead - (lead / (len(days) - days)).cumsum()
    terms = weights * (outcome - outcome.mean()) / len(days)
    return Estimate(float(terms.sum()), terms)


BALANCED_ACCURACY = Metric(
    "balanced_accuracy",
    "balanced accuracy",
    0.5,
    _balanced_accuracy,
    pairs=("predicted", "label"),
    meaning="the mean of the two classes' hit rates",
)
AUC = Metric("auc", "AUC", 0.5, _auc, "{:.3f}", ("score", "label"))
SPREAD = Metric("spread", "spread", 0.0, _spread, "{:.2%}", ("predicted", "earned"))
