"""Labels the days of one series."""

from contextlib import suppress

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.core.panel import Panel
from learnable.features.volatility import daily_volatility
from learnable.tasks.direction.labels import KINDS, Labels
from learnable.tasks.direction.settings import Label
from learnable.tasks.direction.shuffling import with_other_futures


def labels_of(ticker: str, bars: pd.DataFrame, sigma: pd.Series, label: Label, is_placebo: bool) -> Labels:
    """Returns the label of each day, by a built-in rule or by the user's function."""
    if make := KINDS[label.kind].make:
        return make(bars["adj_close"], sigma, label)
    from learnable.tasks.direction.own_labels import own_labels

    return own_labels(ticker, bars, label, is_placebo)


def label_with_other_futures(series: Panel, label: Label) -> np.ndarray:
    """Returns how often each day's label is 1 if the bars after it are drawn anew, and NaN where none were.

    A further column may have been made from the prices. On shuffled bars it would no longer match them, so it would
    not show how much of the label it knows in advance. Beside the real past it does.
    """
    ones = np.zeros(len(series.times))
    draws = np.zeros(len(series.times))
    for rows, redrawn in with_other_futures(series, label.horizon, np.random.default_rng(0)):
        bars = redrawn.bars(0)
        with suppress(UserError):
            labels = labels_of(series.tickers[0], bars, daily_volatility(bars, label.window), label, is_placebo=True)
            values = labels.value.to_numpy()[rows]
            ones[rows] += values == 1
            draws[rows] += ~np.isnan(values)
    return ones / np.where(draws > 0, draws, np.nan)
