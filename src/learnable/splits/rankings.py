"""Protocols for many tickers on each date. The samples are in order of date, and no fold parts a date."""

from datetime import date

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.splits.folds import Fold, purged_walk_forward


def walk_forward(samples: pd.DataFrame, test_start: date | None, test_share: float, refit_days: int) -> list[Fold]:
    """Returns folds that test the later dates, with a new fit on all the past every `refit_days`."""
    end = samples["end"].to_numpy()
    panel_rows = samples["row"].to_numpy()
    dates = pd.unique(end)
    first_date = np.datetime64(test_start) if test_start else dates[int((1 - test_share) * len(dates))]
    first_test = end.searchsorted(first_date)
    folds = []
    if first_test < len(end):
        refit_rows = np.arange(panel_rows[first_test], panel_rows[-1] + 1, refit_days)
        folds = purged_walk_forward(samples, [*panel_rows.searchsorted(refit_rows), len(samples)])
    if not folds or not len(folds[0].train):
        span = " to ".join(np.datetime_as_string(end[[0, -1]], "D"))
        raise UserError(
            f"the dates run from {span}, which leaves none to {'train' if folds else 'test'} on.",
            setting="splits.test_start" if test_start else "splits.test_share",
        )
    return folds


def all_dates(samples: pd.DataFrame) -> list[Fold]:
    """Returns one fold, which trains on nothing and tests every date."""
    return [Fold(np.empty(0, int), np.arange(len(samples)))]
