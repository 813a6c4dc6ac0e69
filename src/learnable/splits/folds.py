"""A fold is two arrays of sample numbers, which are also row positions in samples.parquet."""

from typing import NamedTuple

import numpy as np
import pandas as pd


class Fold(NamedTuple):
    train: np.ndarray
    test: np.ndarray


def to_table(folds: list[Fold]) -> pd.DataFrame:
    parts = [part for fold in folds for part in fold]
    index = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    return pd.DataFrame(
        {
            "fold": index // 2,
            "sample": np.concatenate([np.empty(0, int), *parts]),
            "role": pd.Categorical.from_codes(index % 2, Fold._fields),
        }
    )


def from_table(table: pd.DataFrame) -> list[Fold]:
    return [
        Fold(*(rows.loc[rows["role"] == role, "sample"].to_numpy() for role in Fold._fields))
        for _, rows in table.groupby("fold")
    ]


def has_both_classes(labels: np.ndarray) -> bool:
    return 0 < labels.sum() < len(labels)
