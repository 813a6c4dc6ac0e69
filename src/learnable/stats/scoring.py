"""The score table: one row for each variant, protocol and series."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from learnable.stats.dependence import Dependence
from learnable.stats.estimates import Estimate, estimate_auc, estimate_balanced_accuracy, shuffled_label_error
from learnable.stats.inference import CHANCE, add_verdicts, infer, p_above_chance
from learnable.stats.metrics import class_metrics, ratio

VARIANT = ["features", "selector", "model"]
METRICS = ["n_test", "accuracy", "balanced_accuracy", "precision", "recall", "f1", "auc"]
INTERVALS = ["balanced_accuracy_low", "balanced_accuracy_high", "auc_low", "auc_high"]
VERDICT = ["p_value", "p_bonferroni", "p_adjusted", "verdict", "detectable_edge", "reason"]


@dataclass
class Result:
    """One variant's test predictions, under one protocol, for one series."""

    # features, selector, model, protocol, role; and ticker in a direction study
    key: dict[str, str]
    # In sample order, joined to the samples' own columns.
    predictions: pd.DataFrame
    # One entry a fold, from the fit.
    details: list[dict[str, Any]]
    dependence: Dependence

    @cached_property
    def balanced_accuracy(self) -> Estimate:
        least_error = shuffled_label_error(self.predictions, self.dependence.units)
        return estimate_balanced_accuracy(self.predictions)._replace(least_error=least_error)

    @property
    def name(self) -> str:
        return " / ".join(self.key[part] for part in VARIANT if self.key[part])

    def trivial_rule(self, name: str, guess: Any) -> "Result":
        """A baseline that predicts `guess` for the same rows."""
        key = self.key | {"features": name, "selector": "", "model": "", "role": "baseline"}
        return Result(key, self.predictions.assign(predicted=guess, score=guess), [], self.dependence)

    def mean_detail(self, name: str) -> float:
        return ratio(sum(fold[name] for fold in self.details), len(self.details))


def score_row(result: Result, confidence: float) -> dict[str, Any]:
    labels, predicted = (result.predictions[column].to_numpy() for column in ("label", "predicted"))
    auc = estimate_auc(result.predictions)
    accuracy_test = infer(result.balanced_accuracy, CHANCE, result.dependence, confidence)
    auc_test = infer(auc, CHANCE, result.dependence, confidence)
    shortage = result.dependence.shortage
    # A constant prediction has no spread of its own, yet the data detects no less than coin flips allow.
    coin_error = np.sqrt((1 / np.bincount(labels, minlength=2).clip(1)).sum()) / 4
    return result.key | {
        "n_test": len(labels),
        "accuracy": ratio((labels == predicted).sum(), len(labels)),
        "balanced_accuracy": result.balanced_accuracy.value,
        **class_metrics(labels, predicted),
        "auc": auc.value,
        "balanced_accuracy_low": accuracy_test.low,
        "balanced_accuracy_high": accuracy_test.high,
        "auc_low": auc_test.low,
        "auc_high": auc_test.high,
        "p_value": p_above_chance(result.balanced_accuracy, accuracy_test),
        "auc_p_value": p_above_chance(auc, auc_test),
        "reason": f"too little data: {shortage}" if shortage else "",
        "positive_share": ratio(predicted.sum(), len(labels)),
        "train_accuracy": result.mean_detail("train_accuracy"),
        "train_balanced_accuracy": result.mean_detail("train_balanced_accuracy"),
        "error": np.maximum(accuracy_test.error, coin_error),
        "degrees": accuracy_test.degrees,
    }


def score_table(results: list[Result], alpha: float, confidence: float) -> pd.DataFrame:
    """In the order of `results`. Each protocol's rows, across all series, are one family of tests."""
    rows = pd.DataFrame([score_row(result, confidence) for result in results])
    table = pd.concat([add_verdicts(family, alpha) for _, family in rows.groupby("protocol")]).sort_index()
    leading = [*table.columns.intersection(["ticker"]), *VARIANT, "protocol", *METRICS, *INTERVALS, *VERDICT]
    return table[[*leading, *table.columns.drop([*leading, "error", "degrees"])]]


def period_table(results: list[Result]) -> pd.DataFrame:
    """The score in each test period."""
    tables = []
    for result in results:
        rows = result.predictions
        right = rows["label"] == rows["predicted"]
        by_class = {f"recall_{label}": right.astype(float).where(rows["label"] == label) for label in (0, 1)}
        periods = rows.assign(right=right, **by_class).groupby("period")
        table = periods.agg(start=("first_day", "min"), end=("end", "max"), n_test=("label", "size"))
        means = periods[["right", *by_class]].mean()
        table["accuracy"] = means["right"]
        table["balanced_accuracy"] = (means["recall_0"] + means["recall_1"]) / 2
        tables.append(keyed(result.key, table))
    return pd.concat(tables, ignore_index=True)


def keyed(key: dict[str, str], table: pd.DataFrame) -> pd.DataFrame:
    """The table with the key's columns in front."""
    return table.assign(**key)[[*key, *table.columns]]
