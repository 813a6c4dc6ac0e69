"""What a fit leaves behind."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd


class GridPoint(NamedTuple):
    params: dict[str, Any]
    cv_auc: float
    cv_accuracy: float
    cv_balanced_accuracy: float

    @property
    def merit(self) -> float:
        """A model with no scores has no AUC."""
        return self.cv_balanced_accuracy if pd.isna(self.cv_auc) else self.cv_auc


class FoldFit(NamedTuple):
    best: GridPoint
    grid: list[GridPoint]
    chosen: list[str]
    n_train: int
    train_accuracy: float
    train_balanced_accuracy: float
    fit_seconds: float
    select_seconds: float
    importance: dict[str, float]
    # What the task found in getting the fold ready.
    tables: Mapping[str, pd.DataFrame]


class Fit(NamedTuple):
    # sample, fold, label, score and predicted, for the test rows
    predictions: pd.DataFrame
    folds: list[FoldFit]
