"""The tables of two-class predictions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.tables import Table
from learnable.core.variants import VARIANT
from learnable.stats.judge import Judgement
from learnable.stats.metrics import AUC, BALANCED_ACCURACY
from learnable.stats.outcomes import against_chance, by_dependence
from learnable.tasks.common.tables import mean_of_folds, stacked, verdict_columns
from learnable.tasks.examination import VariantOutcome

METRICS = ["n_test", "accuracy", "balanced_accuracy", "precision", "recall", "f1", "auc"]
INTERVALS = ["balanced_accuracy_low", "balanced_accuracy_high", "auc_low", "auc_high"]
BASELINES_NOTE = "What can be had with next to no information, on the same test rows."


class ClassScores(NamedTuple):
    """How well one class is predicted. A share of no rows is NaN."""

    precision: float
    recall: float
    f1: float
    support: int


def confusion(rows: pd.DataFrame) -> np.ndarray:
    """Returns (labels, predictions): how many test rows have each pair."""
    pairs = 2 * rows["label"].to_numpy(int) + rows["predicted"].to_numpy(int)
    return np.bincount(pairs, minlength=4).reshape(2, 2)


def class_scores(counts: np.ndarray, label: int) -> ClassScores:
    """Returns what scikit-learn's `precision_recall_fscore_support` does, from the `confusion` counts."""
    right = counts[label, label]
    predicted = counts[:, label].sum()
    support = counts[label].sum()
    return ClassScores(
        _share(right, predicted), _share(right, support), _share(2 * right, predicted + support), support
    )


def _share(part: int, whole: int) -> float:
    return part / whole if whole else np.nan


def metric_rows(outcomes: Sequence[VariantOutcome], confidence: float) -> pd.DataFrame:
    """Returns every metric of each outcome, with intervals and p-values that allow for no other try."""
    balanced_tests = against_chance(outcomes, BALANCED_ACCURACY, confidence)
    auc_tests = against_chance(outcomes, AUC, confidence)
    rows = []
    for outcome, balanced, auc in zip(outcomes, balanced_tests, auc_tests, strict=True):
        counts = confusion(outcome.rows)
        of_class_1 = class_scores(counts, 1)
        row = {
            **outcome.key,
            "n_test": counts.sum(),
            "accuracy": _share(counts.trace(), counts.sum()),
            "precision": of_class_1.precision,
            "recall": of_class_1.recall,
            "f1": of_class_1.f1,
            "balanced_accuracy": outcome.estimate(BALANCED_ACCURACY).value,
            "balanced_accuracy_low": balanced.low,
            "balanced_accuracy_high": balanced.high,
            "p_value": balanced.p_value,
            "auc": outcome.estimate(AUC).value,
            "auc_low": auc.low,
            "auc_high": auc.high,
            "auc_p_value": auc.p_value,
            "positive_share": _share(counts[:, 1].sum(), counts.sum()),
        }
        for name in ("train_accuracy", "train_balanced_accuracy"):
            row[name] = mean_of_folds([fold.train_scores.get(name, np.nan) for fold in outcome.folds])
        rows.append(row)
    return pd.DataFrame(rows)


def class_score_table(outcomes: Sequence[VariantOutcome], judgements: Sequence[Judgement]) -> pd.DataFrame:
    """Returns scores.csv: each outcome's metrics and its verdict."""
    verdicts = verdict_columns(judgements)
    table = metric_rows(outcomes, judgements[0].candidate.confidence).assign(**verdicts)
    first = [*table.columns.intersection(["ticker"]), *VARIANT, "protocol", *METRICS, *INTERVALS, *verdicts]
    return table[[*first, *table.columns.drop(first)]]


def period_table(outcomes: Sequence[VariantOutcome]) -> Table:
    """Returns the score in each test period. The rows have `period`, and their `start` and `end`."""
    columns = {}
    for peers in by_dependence(outcomes):
        periods = peers[0].rows.groupby("period")
        numbers = periods.ngroup().to_numpy()
        spans = {"start": periods["start"].min().to_numpy(), "end": periods["end"].max().to_numpy()}
        for outcome in peers:
            columns[outcome] = spans | _scores_by_period(outcome.rows, numbers)
    table = stacked((outcome.key, columns[outcome]) for outcome in outcomes)
    return Table(table, "results", "Scores by test period", "One row for each variant and period.")


def _scores_by_period(rows: pd.DataFrame, periods: np.ndarray) -> dict[str, np.ndarray]:
    labels = rows["label"].to_numpy(int)
    is_right = labels == rows["predicted"].to_numpy()
    cells = 2 * periods + labels
    size = 2 * (periods.max(initial=-1) + 1)
    # Both are (periods, classes).
    counts = np.bincount(cells, minlength=size).reshape(-1, 2)
    right = np.bincount(cells, is_right, size).reshape(-1, 2)
    hit_rates = right / np.where(counts > 0, counts, np.nan)
    return {
        "n_test": counts.sum(axis=1),
        "accuracy": right.sum(axis=1) / counts.sum(axis=1),
        "balanced_accuracy": hit_rates.mean(axis=1),
    }


def importance_table(outcomes: Sequence[VariantOutcome]) -> Table:
    """Returns each feature's mean importance over the folds. In a fold that screened it out, it counts as 0."""
    rows = []
    for outcome in outcomes:
        by_fold = [fold.importance for fold in outcome.folds if fold.importance]
        if by_fold:
            means = pd.DataFrame(by_fold).fillna(0).mean()
            rows += [{**outcome.key, "feature": name, "auc_drop": drop} for name, drop in means.items()]
    table = pd.DataFrame(rows, columns=[*outcomes[0].key, "feature", "auc_drop"])
    note = "The fall in test AUC when a feature is shuffled, once a fold."
    return Table(table, "results", "Permutation importance", note)
