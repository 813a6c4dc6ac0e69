"""Splitters for daily samples. Every fold lies within one ticker."""

import math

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
