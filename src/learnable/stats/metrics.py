"""The scores that tries are judged by. Each comes with every row's part in its sampling error."""

from functools import partial

import numpy as np
import pandas as pd

from learnable.core.metrics import Estimate, Metric
from learnable.stats.ranks import has_both_classes, placements

# A forecast has no drift if taking the drift out leaves it this well correlated with itself.
_NO_DRIFT = 0.99


def _class_means(labels: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the mean of each class, and each row's influence on its class's mean."""
    counts = np.bincount(labels)
    means = np.bincount(labels, values) / counts
    return means, (values - means[labels]) / counts[labels]


def _balanced_accuracy(rows: pd.DataFrame, units: np.ndarray) -> Estimate:
    labels = rows["label"].to_numpy()
    predicted = rows["predicted"].to_numpy()
    if not has_both_classes(labels):
        return Estimate(np.nan, np.zeros(len(labels)))
    hit_rates, influence = _class_means(labels, predicted == labels)
    return Estimate(
        value=float(hit_rates.mean()),
        influence=influence / 2,
        least_error=_shuffled_label_error(labels, predicted, units),
        coin_error=np.sqrt((1 / np.bincount(labels)).sum()) / 4,
    )


def _shuffled_label_error(labels: np.ndarray, predicted: np.ndarray, units: np.ndarray) -> float:
    """Returns the standard error of balanced accuracy if the labels were dealt anew among the tickers or days.

    A rare class that happens to be all predicted rightly shows no error of its own. This one does not vanish.
    """
    unit_variance = (np.bincount(units, predicted - predicted.mean()) ** 2).mean()
    weight = 0.0
    for label in (0, 1):
        units_of_class = units[labels == label]
        weight += np.count_nonzero(np.bincount(units_of_class)) / len(units_of_class) ** 2
    return float(np.sqrt(unit_variance * weight) / 2)


def rows_by_fit(rows: pd.DataFrame) -> list[np.ndarray]:
    """Returns the positions of the rows that each fit predicted. The scores of two fits are not on one scale."""
    fits = rows["fold"].to_numpy()
    return [np.flatnonzero(fits == fit) for fit in np.flatnonzero(np.bincount(fits))]


def _auc(rows: pd.DataFrame, units: np.ndarray) -> Estimate:
    """Returns the mean of each fit's AUC, weighted by its rows. The influences are DeLong's."""
    labels = rows["label"].to_numpy()
    scores = rows["score"].to_numpy()
    total = 0.0
    rows_used = 0
    influence = np.zeros(len(labels))
    for own in rows_by_fit(rows):
        if has_both_classes(labels[own]) and not np.isnan(scores[own]).any():
            means, deviation = _class_means(labels[own], placements(labels[own], scores[own]))
            influence[own] = deviation * len(own)
            total += means[1] * len(own)
            rows_used += len(own)
    if not rows_used:
        return Estimate(np.nan, influence)
    return Estimate(total / rows_used, influence / rows_used)


def _lead_over_no_change(rows: pd.DataFrame, units: np.ndarray) -> Estimate:
    """Returns the balanced accuracy less that of expecting the `previous_label` again."""
    no_change = rows[["label"]].assign(predicted=rows["previous_label"])
    return _balanced_accuracy(rows, units).minus(_balanced_accuracy(no_change, units))


def edge_within_groups(labels: np.ndarray, predicted: np.ndarray, groups: np.ndarray) -> Estimate:
    """Returns the balanced accuracy's edge over 50%, where each row is compared only with those of its own group."""
    sizes = np.maximum(np.bincount(groups), 1)
    labels_left = labels - (np.bincount(groups, labels) / sizes)[groups]
    predicted_left = predicted - (np.bincount(groups, predicted) / sizes)[groups]
    variation = labels_left @ labels_left
    if not variation:
        return Estimate(0.0, np.zeros(len(labels)))
    # How much more often a row of class 1 is called 1 than a row of class 0 is. That is twice the edge.
    slope = labels_left @ predicted_left / variation
    return Estimate(float(slope / 2), labels_left * (predicted_left - slope * labels_left) / variation / 2)


def _spread_of_calls(rows: pd.DataFrame, units: np.ndarray) -> Estimate:
    """Returns the mean return after a 1 less that after a 0."""
    calls = rows["predicted"].to_numpy()
    earned = rows["earned"].to_numpy()
    if not has_both_classes(calls):
        return Estimate(0.0, np.zeros(len(calls)))
    weights = (calls - calls.mean()) / calls.var() / len(calls)
    # About the overall mean, so that a rare call has an error too.
    influence = weights * (earned - earned.mean())
    return Estimate(float(weights @ earned), influence)


def _mean_of(column: str, rows: pd.DataFrame, units: np.ndarray) -> Estimate:
    values = rows[column].to_numpy()
    if not len(values):
        return Estimate(np.nan, values)
    return Estimate(values.mean(), (values - values.mean()) / len(values))


def without_drift(forecast: np.ndarray, happened: np.ndarray) -> Estimate | None:
    """Returns how a forecast goes with what happened, in a way that no drift can bias. None if it has no drift.

    Measured against the whole period's mean, the low points of any random walk seem to foretell rises. So each
    forecast is set against the mean of the earlier ones, and each outcome against the mean of the later ones.
    """
    days = np.arange(len(forecast))
    above_its_past = forecast - forecast.cumsum() / (days + 1)
    # Each weight is known on its day and they add up to zero, so no drift can move the sum.
    weights = above_its_past - (above_its_past / (len(days) - days)).cumsum()
    centred = forecast - forecast.mean()
    if weights @ centred > _NO_DRIFT * np.linalg.norm(weights) * np.linalg.norm(centred):
        return None
    terms = weights * (happened - happened.mean()) / len(days)
    return Estimate(float(terms.sum()), terms)


# Of two-class predictions. Each row is a sample.
BALANCED_ACCURACY = Metric(
    "balanced_accuracy",
    "balanced accuracy",
    0.5,
    _balanced_accuracy,
    drift_columns=("predicted", "label"),
    meaning="the mean of the two classes' hit rates",
)
AUC = Metric("auc", "AUC", 0.5, _auc, "{:.3f}", ("score", "label"))
SPREAD_OF_CALLS = Metric("spread", "spread", 0.0, _spread_of_calls, "{:.2%}", ("predicted", "earned"))
LEAD_OVER_NO_CHANGE = Metric("lead", "lead in balanced accuracy", 0.0, _lead_over_no_change)

# Of rankings. Each row is a date.
RANK_IC = Metric(
    "rank_ic",
    "rank IC",
    0.0,
    partial(_mean_of, "rank_ic"),
    "{:.3f}",
    meaning="the rank correlation of score and return",
)
SPREAD_OF_QUANTILES = Metric("spread", "spread", 0.0, partial(_mean_of, "spread"), "{:.2%}")
