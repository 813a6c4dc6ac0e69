"""The questions that can be asked of one series. A path is the log return since today's close."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from learnable.features.guard import DayGuard
from learnable.features.own import OwnFunction
from learnable.tasks.direction.settings import Label

USUAL_DAYS = 252


class Labels(NamedTuple):
    # 1, 0, or NaN where it cannot be told.
    value: pd.Series
    # The trading days until it is settled.
    days: np.ndarray | int
    # The answer of someone who expects no change; by default, that of the newest label that is surely settled.
    now: pd.Series | None = None
    warm_up: int = 0


class Kind(NamedTuple):
    make: Callable[[pd.Series, pd.Series, Label], Labels] | None
    # Follows "Does the past tell", with the label's settings, `days`, `period` and `sigma` to fill in.
    question: str
    classes: tuple[str, str]
    is_return: bool = False
    # A price adds up its past returns, which lets hindsight in. Nothing adds up past volatility that way.
    may_drift: bool = True


def _above(value: pd.Series, level: pd.Series | float) -> pd.Series:
    return (value > level).astype(float).where((value + level).notna())


def _return(log_price: pd.Series, sigma: pd.Series, label: Label) -> Labels:
    path = log_price.shift(-label.horizon) - log_price
    return Labels(_above(path, label.k * np.sqrt(label.horizon) * (sigma if label.k else 0)), label.horizon)


def _barrier(log_price: pd.Series, sigma: pd.Series, label: Label) -> Labels:
    prices, unit = log_price.to_numpy(), sigma.to_numpy()[:, None] * np.sqrt(label.horizon)
    paths = sliding_window_view(np.append(prices[1:], [np.nan] * label.horizon), label.horizon) - prices[:, None]
    reached = (paths >= label.take_profit * unit) | (paths <= -label.stop_loss * unit)
    last = np.where(reached.any(axis=1), reached.argmax(axis=1), label.horizon - 1)
    return Labels(_above(pd.Series(paths[np.arange(len(paths)), last]), 0 * sigma), last + 1)


def _volatility(log_price: pd.Series, sigma: pd.Series, label: Label) -> Labels:
    recent = np.sqrt((log_price.diff() ** 2).rolling(label.horizon).mean().clip(lower=0))
    # One bad price must not cost a year of samples.
    usual = recent.rolling(USUAL_DAYS, min_periods=USUAL_DAYS // 2).median()
    warm_up = USUAL_DAYS + label.horizon - 1
    return Labels(_above(recent.shift(-label.horizon), usual), label.horizon, _above(recent, usual), warm_up)


def own_labels(function: OwnFunction, bars: pd.DataFrame, horizon: int) -> Labels:
    table = DayGuard(function, function.by_day, horizon=horizon).checked(bars, bars.index[len(bars) // 4 :].to_series())
    values = table.iloc[:, 0]
    if table.shape[1] > 1:
        raise function.error("the function must return one column.")
    if len(odd := values[values.notna() & ~values.isin([0, 1])]):
        raise function.error(f"it gives {odd.iloc[0]:g} on {odd.index[0]:%Y-%m-%d}. A label is 0, 1 or null.")
    return Labels(values.reset_index(drop=True), horizon)


KINDS = {
    "return": Kind(_return, "whether the log return over {period} will exceed {threshold}", ("not up", "up"), True),
    "barrier": Kind(
        _barrier,
        "whether the close will rise by {take_profit:g} sigma before it falls by {stop_loss:g} within {period}, "
        "or else end higher, where sigma is {sigma}",
        ("stop loss first", "take profit first"),
        True,
    ),
    "volatility": Kind(
        _volatility,
        f"whether the daily moves over {{period}} will be larger than their median of the past {USUAL_DAYS} days, by "
        "root mean square",
        ("calmer", "stormier"),
        may_drift=False,
    ),
    "own": Kind(None, "your own label{described}, which is settled over {period}", ("0", "1")),
}


def question(label: Label, ranged: set[bool], described: str) -> str:
    """`ranged` says, for the series, whether they have a range."""
    estimator = " or ".join(
        name for name, has in {"Garman-Klass": True, "close-to-close": False}.items() if has in ranged
    )
    scaled = f", scaled to {label.horizon} days" * (label.horizon > 1)
    sigma = f"the {label.window}-day {estimator} daily volatility{scaled}"
    words = {
        "period": "the next day" if label.horizon == 1 else f"the next {label.horizon} days",
        "sigma": sigma,
        "threshold": f"{label.k:g} times {sigma}" if label.k else "zero",
        "described": described and f" ({described.rstrip('.')})",
    }
    return f"Does the past tell {KINDS[label.kind].question.format(**vars(label), **words)}?"
