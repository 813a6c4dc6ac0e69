"""One variant's test rows, under one protocol, for one series."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from learnable.models.fits import FoldFit
from learnable.stats.dependence import Dependence
from learnable.stats.inference import Inference, infer
from learnable.stats.metrics import Estimate, Metric, without_hindsight

VARIANT = ["features", "selector", "model"]


@dataclass
class Outcome:
    # features, selector, model, protocol, role; and ticker where each series is judged alone
    key: dict[str, str]
    rows: pd.DataFrame
    folds: list[FoldFit]
    dependence: Dependence
    _estimates: dict[Metric, Estimate] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return " / ".join(self.key[part] for part in VARIANT if self.key[part])

    @property
    def rows_key(self) -> int:
        """The same for outcomes of the same rows, which alone can be paired."""
        return hash(self.rows["sample"].to_numpy().tobytes())

    def estimate(self, metric: Metric) -> Estimate:
        if metric not in self._estimates:
            self._estimates[metric] = metric.estimate(self.rows, self.dependence.units)
        return self._estimates[metric]

    def test(self, metric: Metric, confidence: float) -> Inference:
        """A score below chance is no evidence of learning, however far below."""
        estimate, dependence = self.estimate(metric), self.dependence
        test = infer(estimate, metric.chance, dependence, confidence)
        if np.isnan(test.p_value):
            return test
        p_value = test.p_value if estimate.value > metric.chance else 1.0
        if metric.pairs and dependence.may_drift and p_value < 1:
            check = without_hindsight(*(self.rows[column].to_numpy(float) for column in metric.pairs))
            p_value = max(p_value, infer(check, 0.0, dependence, confidence).p_value if check.value > 0 else 1.0)
        return test._replace(p_value=p_value)

    def trivial_rule(self, name: str, guess: Any) -> "Outcome":
        """A baseline that predicts `guess` for the same rows."""
        key = self.key | {"features": name, "selector": "", "model": "", "role": "baseline"}
        return Outcome(key, self.rows.assign(predicted=guess, score=guess), [], self.dependence)

    def mean_of_folds(self, name: str) -> float:
        return sum(getattr(fold, name) for fold in self.folds) / len(self.folds) if self.folds else np.nan


def with_sample_columns(predictions: pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame:
    return predictions.sort_values("sample", kind="stable").join(samples, on="sample").reset_index(drop=True)


def keyed(key: dict[str, str], table: pd.DataFrame) -> pd.DataFrame:
    """The table with the key's columns in front."""
    return pd.concat([pd.DataFrame(key, table.index), table], axis=1)


def timing_table(outcomes: list[Outcome]) -> pd.DataFrame:
    """CPU seconds for one fold, tuning included. The selector's share is apart, since models share it."""
    return pd.DataFrame(
        outcome.key
        | {"folds": len(outcome.folds)}
        | {name: outcome.mean_of_folds(name) for name in ("fit_seconds", "select_seconds")}
        for outcome in outcomes
    )


def importance_table(outcomes: list[Outcome]) -> pd.DataFrame:
    """The mean over the folds. A feature that a fold screened out counts as 0 there."""
    rows = []
    for outcome in outcomes:
        drops = pd.DataFrame([fold.importance for fold in outcome.folds if fold.importance])
        rows += [outcome.key | {"feature": name, "auc_drop": drop} for name, drop in drops.fillna(0).mean().items()]
    return pd.DataFrame(rows, columns=[*outcomes[0].key, "feature", "auc_drop"])
