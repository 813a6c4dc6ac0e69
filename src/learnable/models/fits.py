"""What a fit leaves behind."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.models.specs import Point


class GridPoint(NamedTuple):
    params: Point
    # Its mean scores over the tuning splits, by name. The first that has a value decides.
    cv_scores: Mapping[str, float] = {}

    @property
    def merit(self) -> float:
        """The score that the search goes by, rounded so that equal points tie."""
        return next((round(score, 12) for score in self.cv_scores.values() if not np.isnan(score)), np.nan)

    def score(self, name: str) -> float:
        """Returns one of its scores, or NaN if it has none of that name."""
        return self.cv_scores.get(name, np.nan)


class FoldFit(NamedTuple):
    """An account of one fold's fit. The defaults are those of a signal, for which nothing is fitted."""

    best: GridPoint = GridPoint({})
    grid: Sequence[GridPoint] = ()
    # The columns that screening kept, and those that the model was given.
    screened: Sequence[str] = ()
    chosen: Sequence[str] = ()
    n_train: int = 0
    # On its own training rows, by name.
    train_scores: Mapping[str, float] = {}
    fit_seconds: float = 0.0
    select_seconds: float = 0.0
    importance: Mapping[str, float] = {}
    # What the task found in getting the fold ready.
    tables: Mapping[str, pd.DataFrame] = {}


class Fit(NamedTuple):
    # sample, fold, label, score and, for classes, predicted, with a model's percentile: of the test rows
    predictions: pd.DataFrame
    folds: list[FoldFit]
