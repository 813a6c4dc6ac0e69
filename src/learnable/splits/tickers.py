"""Protocols for windows of many tickers."""

import math

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.splits.folds import Fold
from learnable.stats.ranks import has_both_classes


def random_rows(samples: pd.DataFrame, random_share: float, seed: int) -> list[Fold]:
    """Returns one fold that tests a random share of the windows, as the published study did."""
    order = np.random.default_rng(seed).permutation(len(samples))
    count = math.ceil(random_share * len(samples))
    return _checked([Fold(np.sort(order[count:]), np.sort(order[:count]))], samples, "random_share")


def new_tickers(samples: pd.DataFrame, ticker_folds: int, seed: int) -> list[Fold]:
    """Returns folds that each test every window of one group of tickers, and train on the other groups."""
    group = ticker_groups(samples, ticker_folds, seed)
    folds = [Fold(np.flatnonzero(group != g), np.flatnonzero(group == g)) for g in range(ticker_folds)]
    return _checked(folds, samples, "ticker_folds")


def unseen(samples: pd.DataFrame, ticker_folds: int, later_share: float, date_folds: int, seed: int) -> list[Fold]:
    """Returns folds that each test one group of tickers on later dates, and train on the others' earlier windows.

    With 14 half-overlapping windows and the defaults, each of the four groups has two folds:

        train 0 1 2 3 4            test 6 7 8 9
        train 0 1 2 3 4 5 6 7 8    test 10 11 12 13

    Windows 5 and 9 share days with the first test window, so they sit out.
    """
    group = ticker_groups(samples, ticker_folds, seed)
    starts = np.unique(samples["start"])
    later = starts[starts >= first_test_day(samples, later_share)]
    if not (samples["label_end"] < later[0]).any():
        raise UserError(
            f"of the {len(starts)} window dates, none ends before the test dates begin, so `unseen` and `matched` "
            "have nothing to train on.",
            "Raise windows.history, or lower windows.length or splits.later_share.",
            setting="windows",
        )
    folds = []
    for dates in np.array_split(later, min(date_folds, len(later))):
        before = samples["label_end"] < dates[0]
        during = samples["start"].isin(dates)
        folds += [
            Fold(np.flatnonzero(before & (group != g)), np.flatnonzero(during & (group == g)))
            for g in range(ticker_folds)
        ]
    return _checked([fold for fold in folds if len(fold.test)], samples, "later_share")


def first_test_day(samples: pd.DataFrame, later_share: float) -> np.datetime64:
    """Returns the day on which the first of the later windows starts."""
    starts = np.unique(samples["start"])
    return starts[-max(1, round(later_share * len(starts)))]


def ticker_groups(samples: pd.DataFrame, count: int, seed: int) -> np.ndarray:
    """Returns each sample's group: the tickers of each class, shuffled and dealt out in turn."""
    rng = np.random.default_rng(seed)
    group: dict[str, int] = {}
    for label, rows in samples.groupby("label"):
        tickers = sorted(rows["ticker"].unique())
        if len(tickers) < count:
            raise UserError(
                f"{count} folds need {count} tickers of each class, and class {label} has {len(tickers)}.",
                "Add tickers, or lower splits.ticker_folds or universe.groups.",
                setting="splits.ticker_folds",
            )
        group.update(zip(tickers, rng.permutation(len(tickers)) % count, strict=True))
    return samples["ticker"].map(group).to_numpy()


def _checked(folds: list[Fold], samples: pd.DataFrame, key: str) -> list[Fold]:
    labels = samples["label"].to_numpy()
    if not all(has_both_classes(labels[fold.train]) for fold in folds):
        raise UserError(
            f"{len(samples):,} windows leave a training set with only one class.",
            f"Add tickers or history, or change splits.{key}.",
            setting=f"splits.{key}",
        )
    return folds
