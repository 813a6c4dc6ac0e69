"""A fold is two arrays of sample numbers, which are also row positions in samples.parquet."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd


class Fold(NamedTuple):
    train: np.ndarray
    test: np.ndarray


def purged_walk_forward(samples: pd.DataFrame, edges: Sequence[int], gap: int = 0) -> list[Fold]:
    """Returns a fold for each run of samples from one edge up to the next. The samples are in order of `end`.

    Each trains on the samples before its test, less the last `gap` of them, and less any whose label is not yet
    settled when the test begins. With ten samples, the edges 7, 9, 10 and a gap of 1:

        train 0 to 5, test 7 and 8
        train 0 to 7, test 9
    """
    end = samples["end"].to_numpy()
    label_end = samples["label_end"].to_numpy()
    folds = []
    for first, stop in pairwise(edges):
        if first < stop:
            is_settled = label_end[: max(first - gap, 0)] < end[first]
            folds.append(Fold(np.flatnonzero(is_settled), np.arange(first, stop)))
    return folds


def to_table(folds: list[Fold]) -> pd.DataFrame:
    """Returns the folds as a table of `fold`, `sample` and `role`."""
    parts = [part for fold in folds for part in fold]
    part_numbers = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    return pd.DataFrame(
        {
            "fold": part_numbers // 2,
            "sample": np.concatenate([np.empty(0, int), *parts]),
            "role": pd.Categorical.from_codes(part_numbers % 2, Fold._fields),
        }
    )


def from_table(table: pd.DataFrame) -> list[Fold]:
    """Returns the folds that `to_table` was given."""
    folds = []
    for _, rows in table.groupby("fold"):
        samples = rows["sample"].to_numpy()
        is_train = (rows["role"] == "train").to_numpy()
        folds.append(Fold(samples[is_train], samples[~is_train]))
    return folds
