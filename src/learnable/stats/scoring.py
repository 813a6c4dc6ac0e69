"""The score tables of two-class predictions."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_fscore_support

from learnable.config.sections import Statistics
from learnable.stats.metrics import AUC, BALANCED_ACCURACY
from learnable.stats.outcomes import VARIANT, Outcome, keyed
from learnable.stats.verdicts import Criteria, verdict_table

METRICS = ["n_test", "accuracy", "balanced_accuracy", "precision", "recall", "f1", "auc"]
INTERVALS = ["balanced_accuracy_low", "balanced_accuracy_high", "auc_low", "auc_high"]


def score_row(outcome: Outcome, confidence: float) -> dict[str, Any]:
    labels, predicted = outcome.rows["label"], outcome.rows["predicted"]
    row: dict[str, Any] = {"n_test": len(labels), "accuracy": (labels == predicted).mean()}
    shares = (
        precision_recall_fscore_support(labels.to_numpy(), predicted.to_numpy(), average="binary", zero_division=np.nan)
        if len(labels)
        else [np.nan] * 3
    )
    row |= zip(("precision", "recall", "f1"), shares, strict=False)
    for metric, p_value in ((BALANCED_ACCURACY, "p_value"), (AUC, "auc_p_value")):
        test, name = outcome.test(metric, confidence), metric.name
        row |= {name: outcome.estimate(metric).value, f"{name}_low": test.low, f"{name}_high": test.high}
        row[p_value] = test.p_value
    trained = {name: outcome.mean_of_folds(name) for name in ("train_accuracy", "train_balanced_accuracy")}
    return outcome.key | row | {"positive_share": predicted.mean()} | trained


def score_table(outcomes: list[Outcome], criteria: Criteria, statistics: Statistics, absent: int) -> pd.DataFrame:
    """Sweep points count as tries, and get no row."""
    listed = [row for row, outcome in enumerate(outcomes) if outcome.key["role"] != "sweep"]
    verdicts = verdict_table(outcomes, criteria, statistics, absent).iloc[listed].reset_index(drop=True)
    table = pd.DataFrame(score_row(outcomes[row], statistics.confidence) for row in listed).assign(**verdicts)
    leading = [*table.columns.intersection(["ticker"]), *VARIANT, "protocol", *METRICS, *INTERVALS, *verdicts]
    return table[[*leading, *table.columns.drop(leading)]]


def period_table(outcomes: list[Outcome]) -> pd.DataFrame:
    """The score in each test period."""
    tables = []
    for outcome in outcomes:
        rows = outcome.rows
        right = rows["label"] == rows["predicted"]
        by_class = {f"recall_{label}": right.astype(float).where(rows["label"] == label) for label in (0, 1)}
        periods = rows.assign(right=right, **by_class).groupby("period")
        means = periods[["right", *by_class]].mean()
        table = {"start": periods["first_day"].min(), "end": periods["end"].max(), "n_test": periods.size()}
        table |= {"accuracy": means["right"], "balanced_accuracy": (means["recall_0"] + means["recall_1"]) / 2}
        tables.append(keyed(outcome.key, pd.DataFrame(table)))
    return pd.concat(tables, ignore_index=True)
