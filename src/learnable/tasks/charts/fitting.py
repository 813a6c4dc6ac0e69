"""Gets a fold of windows ready for a model."""

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.models.prepare import Prepared, prepare
from learnable.models.specs import Selection
from learnable.splits.folds import Fold
from learnable.splits.inner import by_ticker


def prepare_fold(features: pd.DataFrame, samples: pd.DataFrame, fold: Fold, spec: Selection) -> Prepared:
    """Returns the fold, scaled and selected. Where the model has a grid, its tuning splits hold out whole tickers."""
    labels = samples["label"].to_numpy()
    tickers = samples["column"].to_numpy()

    def inner_splits(rows: np.ndarray, count: int = 0) -> list[Fold]:
        return by_ticker(labels[rows], tickers[rows])

    tuning = inner_splits(fold.train) if spec.tuned else []
    if spec.tuned and not tuning:
        raise UserError(
            f"a training set of {len(fold.train)} windows has too few tickers to tune a grid on.",
            "Add tickers, or fix the values under `params`.",
            setting="models",
        )
    return prepare(features, labels, fold, tuning, inner_splits, spec)
