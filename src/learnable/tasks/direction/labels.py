"""The questions that can be asked of one series."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from learnable.portfolio.returns import forward_return
from learnable.tasks.direction.settings import Label

USUAL_DAYS = 252


class Question(NamedTuple):
    """What is asked, and of which days."""

    label: Label
    start: date | None
    end: date | None

    def covers(self, days: pd.DatetimeIndex) -> np.ndarray:
        """Returns which of the days lie from `start` to `end`."""
        first = pd.Timestamp(self.start or days.min())
        last = pd.Timestamp(self.end or days.max())
        return (days >= first) & (days <= last)


class Labels(NamedTuple):
    """One series' labels, by day."""

    # 1, 0, or NaN where it cannot be told.
    value: pd.Series
    # The trading days until it is settled.
    days: np.ndarray | int
    # The answer of someone who expects no change; by default, that of the newest label that is surely settled.
    now: pd.Series | None = None
    warm_up: int = 0
    # Of the user's own: 1 if it goes with a rise, -1 if with a fall, and 0 if with neither.
    side: int = 0


class Kind(NamedTuple):
    # From the adjusted closes and their daily volatility. The user's own label has none.
    make: Callable[[pd.Series, pd.Series, Label], Labels] | None
    # Follows "Does the past tell", with the label's settings, `period`, `sigma` and `threshold` to fill in.
    question: str
    classes: tuple[str, str]
    is_return: bool = False
    # A price adds up its past returns, which lets hindsight in. Nothing adds up past volatility that way.
    may_drift: bool = True


def _above(value: pd.Series, level: pd.Series | float) -> pd.Series:
    """Returns 1 where the value is above the level, 0 where it is not, and NaN where either is missing."""
    return (value > level).astype(float).where(value.notna() & pd.notna(level))


def _return(close: pd.Series, sigma: pd.Series, label: Label) -> Labels:
    today = np.arange(len(close))
    log_return = np.log1p(forward_return(close.to_numpy(), today, today + label.horizon))
    # With no threshold, a day needs no sigma.
    threshold = label.k * np.sqrt(label.horizon) * sigma if label.k else 0
    return Labels(_above(pd.Series(log_return, close.index), threshold), label.horizon)


def _barrier(close: pd.Series, sigma: pd.Series, label: Label) -> Labels:
    log_price = np.log(close.to_numpy())
    later = np.append(log_price[1:], np.full(label.horizon, np.nan))
    # (days, horizon): the log return from each day's close to each of the next ones.
    paths = sliding_window_view(later, label.horizon) - log_price[:, None]
    unit = sigma.to_numpy()[:, None] * np.sqrt(label.horizon)
    is_reached = (paths >= label.take_profit * unit) | (paths <= -label.stop_loss * unit)
    last_step = np.where(is_reached.any(axis=1), is_reached.argmax(axis=1), label.horizon - 1)
    at_the_end = pd.Series(paths[np.arange(len(paths)), last_step], close.index)
    return Labels(_above(at_the_end.where(sigma.notna()), 0), last_step + 1)


def _volatility(close: pd.Series, sigma: pd.Series, label: Label) -> Labels:
    squares = np.log(close).diff() ** 2
    recent = np.sqrt(squares.rolling(label.horizon).mean().clip(lower=0))
    # One bad price must not cost a year of samples.
    usual = recent.rolling(USUAL_DAYS, min_periods=USUAL_DAYS // 2).median()
    return Labels(
        value=_above(recent.shift(-label.horizon), usual),
        days=label.horizon,
        now=_above(recent, usual),
        warm_up=USUAL_DAYS + label.horizon - 1,
    )


KINDS = {
    "return": Kind(
        _return, "whether the log return over {period} will exceed {threshold}", ("not up", "up"), is_return=True
    ),
    "barrier": Kind(
        _barrier,
        "whether the close will rise by {take_profit:g} sigma before it falls by {stop_loss:g} within {period}, "
        "or else end higher, where sigma is {sigma}",
        ("stop loss first", "take profit first"),
        is_return=True,
    ),
    "volatility": Kind(
        _volatility,
        f"whether the daily moves over {{period}} will be larger than their median of the past {USUAL_DAYS} days, by "
        "root mean square",
        ("calmer", "stormier"),
        may_drift=False,
    ),
    "own": Kind(None, "your own label over {period}{described}", ("0", "1")),
}
