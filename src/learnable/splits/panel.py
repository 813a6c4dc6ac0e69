"""Splitters for many tickers on each date. The samples are in order of date."""

from datetime import date

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.splits.folds import Fold


def walk_forward(samples: pd.DataFrame, test_start: date | None, test_share: float, refit_days: int) -> list[Fold]:
    """Tests the later dates, with a new fit every `refit_days` on all whose labels are settled by then."""
    end, day = samples["end"].to_numpy(), samples["day"].to_numpy()
    dates = pd.unique(end)
    first = end.searchsorted(np.datetime64(test_start) if test_start else dates[int((1 - test_share) * len(dates))])
    folds = [
        fold
        for start in (range(day[first], day[-1] + 1, refit_days) if first < len(end) else [])
        if len((fold := before(samples, *day.searchsorted([start, start + refit_days]))).test)
    ]
    if not folds or not len(folds[0].train):
        span = " to ".join(np.datetime_as_string(end[[0, -1]], "D"))
        raise UserError(
            f"the dates run from {span}, which leaves none to {'train' if folds else 'test'} on.",
            setting=f"splits.{'test_start' if test_start else 'test_share'}",
        )
    return folds


def before(samples: pd.DataFrame, first: int, stop: int) -> Fold:
    """Tests those rows, and trains on the ones whose labels are settled before them."""
    settled = samples["label_end"].to_numpy().searchsorted(samples["end"].to_numpy()[first])
    return Fold(np.arange(settled), np.arange(first, stop))


def all_dates(samples: pd.DataFrame) -> list[Fold]:
    return [Fold(np.arange(0), np.arange(len(samples)))]
