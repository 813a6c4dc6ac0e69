"""Protocols for series that are each studied alone. Every fold lies within one ticker."""

import math

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.splits.folds import Fold, purged_walk_forward
from learnable.stats.ranks import has_both_classes


def holdout(samples: pd.DataFrame, test_share: float, gap: int) -> list[Fold]:
    """Returns one fold for each series, which tests its last days."""
    return walk_forward(samples, test_share, gap, refit_days=len(samples))


def walk_forward(samples: pd.DataFrame, test_share: float, gap: int, refit_days: int) -> list[Fold]:
    """Returns folds that test the last days of each series, with a new fit on all the past every `refit_days`."""
    labels = samples["label"].to_numpy()
    times = samples[["end", "label_end"]]
    folds = []
    for ticker, rows in samples.groupby("ticker").indices.items():
        first_test = len(rows) - math.ceil(round(test_share * len(rows), 6))
        edges = [*range(first_test, len(rows), refit_days), len(rows)]
        own = [Fold(rows[train], rows[test]) for train, test in purged_walk_forward(times.iloc[rows], edges, gap)]
        if not has_both_classes(labels[own[0].train]):
            raise UserError(
                f"the {len(rows)} days of {ticker} leave {len(own[0].train)} to train on, without both classes.",
                "Widen start and end, or lower splits.test_share.",
                setting="splits.test_share",
            )
        folds += own
    return folds


def all_dates(samples: pd.DataFrame) -> list[Fold]:
    """Returns one fold for each series, which trains on nothing and tests every day."""
    return [Fold(np.empty(0, int), rows) for rows in samples.groupby("ticker").indices.values()]
