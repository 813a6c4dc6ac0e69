"""Splitters for daily samples. Every fold lies within one ticker."""

import math

import numpy as np
import pandas as pd

from learnable.errors import UserError
from learnable.protocols.folds import Fold, has_both_classes


def holdout(samples: pd.DataFrame, test_share: float, gap: int) -> list[Fold]:
    """Tests the last days. With ten days, a share of 0.3 and a gap of 1: train 0 to 5, test 7 to 9."""
    labels, folds = samples["label"].to_numpy(), []
    for ticker, rows in samples.groupby("ticker").indices.items():
        first = len(rows) - math.ceil(round(test_share * len(rows), 6))
        train = rows[: max(first - gap, 0)]
        if not has_both_classes(labels[train]):
            raise UserError(
                f"splits.test_share: the {len(rows)} days of {ticker} leave {len(train)} to train on, without "
                "both classes. Widen start and end, or lower splits.test_share."
            )
        folds.append(Fold(train, rows[first:]))
    return folds


def walk_forward(samples: pd.DataFrame, test_share: float, gap: int, refit_days: int) -> list[Fold]:
    """The test days of `holdout`, with a new fit on all the past every `refit_days`.

    With ten days, a share of 0.3, a gap of 1 and a refit every 2: train 0 to 5, test 7 8; train 0 to 7, test 9.
    """
    folds = []
    for train, test in holdout(samples, test_share, gap):
        for start in range(0, len(test), refit_days):
            folds.append(Fold(np.arange(train[0], test[start] - gap), test[start : start + refit_days]))
    return folds
