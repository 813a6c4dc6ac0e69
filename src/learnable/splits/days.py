"""Splitters for daily samples. Every fold lies within one ticker."""

import math

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.splits.folds import Fold, has_both_classes


def holdout(samples: pd.DataFrame, test_share: float, gap: int) -> list[Fold]:
    """Tests the last days. With ten days, a share of 0.3 and a gap of 1: train 0 to 5, test 7 to 9."""
    labels, folds = samples["label"].to_numpy(), []
    for ticker, rows in samples.groupby("ticker").indices.items():
        first = len(rows) - math.ceil(round(test_share * len(rows), 6))
        train = _known_before(samples, rows, first, gap)
        if not has_both_classes(labels[train]):
            raise UserError(
                f"the {len(rows)} days of {ticker} leave {len(train)} to train on, without both classes.",
                "Widen start and end, or lower splits.test_share.",
                setting="splits.test_share",
            )
        folds.append(Fold(train, rows[first:]))
    return folds


def walk_forward(samples: pd.DataFrame, test_share: float, gap: int, refit_days: int) -> list[Fold]:
    """The test days of `holdout`, with a new fit on all the past every `refit_days`.

    With ten days, a share of 0.3, a gap of 1 and a refit every 2: train 0 to 5, test 7 8; train 0 to 7, test 9.
    """
    folds = []
    for rows, (_, test) in zip(
        samples.groupby("ticker").indices.values(), holdout(samples, test_share, gap), strict=True
    ):
        for first in range(len(rows) - len(test), len(rows), refit_days):
            folds.append(Fold(_known_before(samples, rows, first, gap), rows[first : first + refit_days]))
    return folds


def all_dates(samples: pd.DataFrame) -> list[Fold]:
    return [Fold(rows[:0], rows) for rows in samples.groupby("ticker").indices.values()]


def _known_before(samples: pd.DataFrame, rows: np.ndarray, first: int, gap: int) -> np.ndarray:
    """Of one series' rows, those that are `gap` before its `first` and whose labels are settled before that day."""
    earlier = rows[: max(first - gap, 0)]
    return earlier[samples["label_end"].to_numpy()[earlier] < samples["end"].to_numpy()[rows[first]]]
