"""For each direction variant: what tuning chose, and where its predictions go wrong."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr

from learnable.core.tables import Table
from learnable.stats.metrics import rows_by_fit
from learnable.stats.ranks import has_both_classes
from learnable.tasks.common.classes import ClassScores, class_scores, confusion
from learnable.tasks.common.tables import params_text, stacked
from learnable.tasks.examination import VariantOutcome

Columns = Mapping[str, ArrayLike]

_FALSE_POSITIVE_RATES = np.linspace(0, 1, 201)
# The title and the note of each table that getting a fold ready may leave.
_OF_SCREENING = {
    "screening": ("What screening kept", "Your own columns are screened only on request."),
    "adf": ("Stationarity (ADF)", "On training days. A small p-value says stationary; others are dropped."),
    "vif": (
        "Collinearity (VIF)",
        "On training days. The feature with the highest factor is dropped until all are under the limit.",
    ),
    "scree": ("Variance by component", "The values behind the scree plot."),
}


def pesaran_timmermann_p(rows: pd.DataFrame) -> float:
    """Returns the usual one-sided test of directional skill. It assumes independent days, so no verdict uses it."""
    counts = confusion(rows)
    days = counts.sum()
    happened = counts[1].sum() / days
    called = counts[:, 1].sum() / days
    if not (0 < happened < 1 and 0 < called < 1):
        return np.nan
    right_by_chance = happened * called + (1 - happened) * (1 - called)
    # The paper's variance, less its term in 1 / days², comes to this.
    variance = 4 * happened * (1 - happened) * called * (1 - called) / days
    z = (counts.trace() / days - right_by_chance) / np.sqrt(variance)
    return float(ndtr(-z))


def _for_each(outcomes: Sequence[VariantOutcome], columns_of: Callable[[VariantOutcome], Columns]) -> pd.DataFrame:
    return stacked((outcome.key, columns_of(outcome)) for outcome in outcomes)


def fit_tables(outcomes: Sequence[VariantOutcome]) -> dict[str, Table]:
    """Returns what screening and the grid searches found. There is none of either for a signal."""
    tables = _screening_tables(outcomes)
    tuned = [outcome for outcome in outcomes if outcome.folds[0].grid]
    if not tuned:
        return tables
    note = "What the grid search picked, on training days only."
    tables["choices"] = Table(_for_each(tuned, _choices), "features", "Chosen parameters and features", note)
    has_a_choice = any(len(outcome.folds[0].grid) > 1 for outcome in tuned)
    note = "Mean scores over the tuning splits of the first fit."
    tables["grid"] = Table(_for_each(tuned, _grid), "features" if has_a_choice else "", "Every grid point", note)
    return tables


def _screening_tables(outcomes: Sequence[VariantOutcome]) -> dict[str, Table]:
    # Screening comes before the selector and the model, so one variant speaks for its features. PCA's has most to say.
    speakers: dict[tuple[str, str, str], VariantOutcome] = {}
    for outcome in outcomes:
        key = (outcome.key["ticker"], outcome.key["features"], outcome.key["protocol"])
        if key not in speakers or len(outcome.folds[0].tables) >= len(speakers[key].folds[0].tables):
            speakers[key] = outcome
    parts: dict[str, list[tuple[dict[str, str], Columns]]] = {}
    for (ticker, features, protocol), outcome in speakers.items():
        for number, fold in zip(outcome.rows["fold"].unique(), outcome.folds, strict=True):
            for name, table in fold.tables.items():
                where = {"ticker": ticker, "features": features, "protocol": protocol}
                parts.setdefault(name, []).append((where, dict(table.assign(fold=number).items())))
    return {name: Table(stacked(own), "features", *_OF_SCREENING[name]) for name, own in parts.items()}


def _choices(outcome: VariantOutcome) -> Columns:
    folds = outcome.folds
    return {
        "test_start": outcome.rows.groupby("fold", sort=False)["end"].min(),
        "n_train": [fold.n_train for fold in folds],
        "params": [params_text(fold.best.params) for fold in folds],
        "chosen_features": [", ".join(fold.chosen) for fold in folds],
        "train_accuracy": [fold.train_scores["train_accuracy"] for fold in folds],
        "cv_accuracy": [fold.best.score("cv_accuracy") for fold in folds],
        "cv_auc": [fold.best.score("cv_auc") for fold in folds],
    }


def _grid(outcome: VariantOutcome) -> Columns:
    """Returns the search before the first test day."""
    first = outcome.folds[0]
    columns: dict[str, ArrayLike] = {"params": [params_text(point.params) for point in first.grid]}
    for name in ("cv_auc", "cv_accuracy", "cv_balanced_accuracy"):
        columns[name] = [point.score(name) for point in first.grid]
    columns["chosen"] = [point is first.best for point in first.grid]
    return columns


def error_tables(outcomes: Sequence[VariantOutcome]) -> dict[str, Table]:
    """Returns each variant's ROC curve, confusion counts and classification report."""
    reports = _for_each(outcomes, _classification_report)
    note = "Precision is n/a for a class that the model never predicts."
    counts = _for_each(outcomes, _confusion)
    return {
        "roc": Table(_for_each(outcomes, _roc)),
        "classification_report": Table(reports, "results", "Classification reports", note),
        "confusion": Table(counts, "results", "Confusion counts", "Test days by true and predicted class."),
    }


def _roc(outcome: VariantOutcome) -> Columns:
    """Returns the mean of the fits' curves, since their scores are not on one scale."""
    labels = outcome.rows["label"].to_numpy()
    scores = outcome.rows["score"].to_numpy()
    fits = [
        own for own in rows_by_fit(outcome.rows) if has_both_classes(labels[own]) and not np.isnan(scores[own]).any()
    ]
    mean = np.full(len(_FALSE_POSITIVE_RATES), np.nan)
    if fits:
        curves = [true_positive_rates(labels[own], scores[own]) for own in fits]
        mean = np.average(curves, axis=0, weights=[len(own) for own in fits])
    return {"false_positive_rate": _FALSE_POSITIVE_RATES, "true_positive_rate": mean}


def true_positive_rates(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Returns the ROC curve at evenly spaced false positive rates. scikit-learn's takes several times as long."""
    highest_first = scores.argsort()[::-1]
    # A cut cannot part equal scores.
    cuts = np.flatnonzero(np.diff(scores[highest_first], append=-np.inf))
    true_positives = np.append(0, labels[highest_first].cumsum()[cuts])
    false_positives = np.append(0, cuts + 1) - true_positives
    return np.interp(_FALSE_POSITIVE_RATES, false_positives / false_positives[-1], true_positives / true_positives[-1])


def _confusion(outcome: VariantOutcome) -> Columns:
    return {"label": [0, 0, 1, 1], "predicted": [0, 1, 0, 1], "days": confusion(outcome.rows).ravel()}


def _classification_report(outcome: VariantOutcome) -> Columns:
    counts = confusion(outcome.rows)
    classes = [class_scores(counts, label) for label in (0, 1)]
    support = counts.sum(axis=1)
    columns: dict[str, ArrayLike] = {"class": ["0", "1", "macro average", "weighted average"]}
    for name in ClassScores._fields[:-1]:
        values = np.array([getattr(scores, name) for scores in classes])
        columns[name] = [*values, _average(values, np.ones(2)), _average(values, support)]
    columns["support"] = [*support, support.sum(), support.sum()]
    return columns


def _average(values: np.ndarray, weights: np.ndarray) -> float:
    """Returns the weighted mean of the values that are not NaN, as scikit-learn's report has it."""
    known = ~np.isnan(values)
    if not weights[known].sum():
        return values[known].mean()
    return values[known] @ weights[known] / weights[known].sum()
