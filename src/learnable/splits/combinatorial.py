"""Combinatorial purged cross-validation, after López de Prado."""

from itertools import combinations

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.splits.folds import Fold


def cpcv(samples: pd.DataFrame, groups: int, test_groups: int, embargo: int) -> list[Fold]:
    """Returns a fold for every choice of `test_groups` runs of each series' days, with a fit to the other runs.

    A training day is purged if its label's days meet a test label's, and so are the `embargo` days after those.
    """
    if test_groups >= groups:
        raise UserError(
            f"testing {test_groups} of {groups} groups leaves none to train on.", setting="splits.test_groups"
        )
    folds = []
    for rows in samples.groupby("ticker").indices.values():
        end = samples["end"].to_numpy()[rows]
        label_end = samples["label_end"].to_numpy()[rows]
        days = np.arange(len(rows))
        for tested in combinations(np.array_split(days, groups), test_groups):
            trains = np.ones(len(rows), bool)
            for run in tested:
                is_settled_before = label_end < end[run[0]]
                first_day_after = end.searchsorted(label_end[run].max(), "right") + embargo
                trains &= is_settled_before | (days >= first_day_after)
            folds.append(Fold(rows[trains], rows[np.concatenate(tested)]))
    return folds
