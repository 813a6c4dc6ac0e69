"""Combinatorial purged cross-validation, after López de Prado."""

from itertools import combinations

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.splits.folds import Fold


def cpcv(samples: pd.DataFrame, groups: int, test_groups: int, embargo: int) -> list[Fold]:
    """Cuts each series into runs of days, and tests every choice of `test_groups` of them on a fit to the others.

    A training day is purged if its label's days meet a test label's, and so are the `embargo` days after those.
    """
    if test_groups >= groups:
        raise UserError(
            f"testing {test_groups} of {groups} groups leaves none to train on.", setting="splits.test_groups"
        )
    folds = []
    for rows in samples.groupby("ticker").indices.values():
        end, label_end = (samples[column].to_numpy()[rows] for column in ("end", "label_end"))
        for runs in combinations(np.array_split(np.arange(len(rows)), groups), test_groups):
            trains = np.ones(len(rows), bool)
            for run in runs:
                after = end.searchsorted(label_end[run].max(), "right") + embargo
                trains &= (label_end < end[run[0]]) | (np.arange(len(rows)) >= after)
            folds.append(Fold(rows[trains], rows[np.concatenate(runs)]))
    return folds
