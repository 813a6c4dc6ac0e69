"""The feature set that qlib publishes as Alpha158, from its formulas. docs/ranking.md lists where the two differ.

Only the sampled days are computed. A sample's history of one field is a row: today's value and the 60 before it, newest
first. One product of such rows with a mask then gives the sums over all five windows.
"""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from learnable.features.adjusted import adjusted

if TYPE_CHECKING:
    from learnable.core.panel import Panel

WINDOWS = np.array([5, 10, 20, 30, 60])
_LONGEST = 60
# (days, windows): 1 where the day lies in the window.
_IN_WINDOW = (np.arange(_LONGEST)[:, None] < WINDOWS).astype(float)
# (days, windows): how many days ago it was, where it lies in the window.
_AGES = np.arange(_LONGEST)[:, None] * _IN_WINDOW
# qlib adds this to a divisor that may be zero.
_TINY = 1e-12
# Below this standard deviation, qlib gives no correlation.
_MIN_STD = 2e-5
_ROWS_AT_ONCE = 400

# Each feature's name in qlib, and its values: (samples, windows), or (samples, 1) if it has no window.
Features = Iterator[tuple[str, np.ndarray]]


def alpha158(panel: Panel, day: np.ndarray, place: np.ndarray) -> pd.DataFrame:
    """Returns the features that the panel's fields allow, for the samples at these rows and columns of it."""
    histories = {}
    for field in ("close", "volume", "open", "high", "low"):
        values = panel.closes if field == "close" else adjusted(panel, field)
        if (values > 0).any():
            histories[field] = _histories(values)

    # Ticker by ticker, the rows lie close together in memory.
    order = np.argsort(place, kind="stable")
    names: list[str] = []
    table = np.empty((0, 0), np.float32)
    for start in range(0, len(day), _ROWS_AT_ONCE):
        rows = order[start : start + _ROWS_AT_ONCE]
        batch = {field: history[place[rows], day[rows]] for field, history in histories.items()}
        with np.errstate(all="ignore"):
            features = dict(_features(batch))
            if start == 0:
                names = _column_names(features)
                table = np.empty((len(day), len(names)), np.float32)
            table[rows] = np.hstack(list(features.values()))
    return pd.DataFrame(table, columns=names, copy=False)


def _histories(values: np.ndarray) -> np.ndarray:
    """Returns a view of (tickers, days, 61): each day's value and the 60 before it, newest first."""
    newest_first = np.pad(values[::-1].T, ((0, 0), (0, _LONGEST)), constant_values=np.nan)
    histories = sliding_window_view(np.ascontiguousarray(newest_first), _LONGEST + 1, axis=1)
    return histories[:, ::-1]


def _column_names(features: Mapping[str, np.ndarray]) -> list[str]:
    """Returns a name for each column, such as KLEN, MA5 and MA10."""
    names = []
    for name, values in features.items():
        if values.shape[1] == 1:
            names.append(name)
        else:
            names += [f"{name}{days}" for days in WINDOWS]
    return names


def _features(history: Mapping[str, np.ndarray]) -> Features:
    """Yields the features that these fields allow."""
    close = history["close"]
    yield from _close_features(close)
    if "high" in history and "low" in history:
        yield from _range_features(close, history["high"], history["low"])
        if "open" in history:
            today = {field: values[:, :1] for field, values in history.items()}
            yield from _candle_features(today["open"], today["high"], today["low"], today["close"])
    if "volume" in history:
        yield from _volume_features(close, history["volume"])


class _Rolling:
    """Statistics of each row over each window, as (samples, windows). They skip missing values."""

    def __init__(self, history: np.ndarray, centred: bool = True) -> None:
        history = history[:, :_LONGEST]
        # Measured from today's value, so that squares lose no digits.
        self.origin = np.nan_to_num(history[:, :1], posinf=0, neginf=0) if centred else 0.0
        self.values = history - self.origin
        self.present = np.isfinite(history)
        if self.present.all():
            self.count = WINDOWS.astype(float)
        else:
            self.values[~self.present] = 0
            self.count = self.present @ _IN_WINDOW
        self.sum = self.values @ _IN_WINDOW

    def mean(self) -> np.ndarray:
        return self.origin + self.sum / self.count

    def covariance(self, other: _Rolling) -> np.ndarray:
        """Returns the sample covariance with another series, which must be missing on the same days."""
        products = (self.values * other.values) @ _IN_WINDOW
        return (products - self.sum * other.sum / self.count) / (self.count - 1)

    def std(self) -> np.ndarray:
        # Rounding can take a variance below zero.
        return np.sqrt(self.covariance(self).clip(0))


def _close_features(close: np.ndarray) -> Features:
    """Yields the features that need only closes."""
    today = close[:, :1]
    rolling = _Rolling(close)
    count = rolling.count
    std = rolling.std()
    yield "ROC", close[:, WINDOWS] / today
    yield "MA", rolling.mean() / today
    yield "STD", std / today

    # A least-squares line through the closes. Age runs against time, which turns the slope's sign.
    age_sum = rolling.present @ _AGES
    age_squares = rolling.present @ _AGES**2 - age_sum**2 / count
    slope = (age_sum * rolling.sum / count - rolling.values @ _AGES) / age_squares
    r_squared = slope**2 * age_squares / (count - 1) / std**2
    residual = -(rolling.sum + slope * age_sum) / count
    yield "BETA", slope / today
    yield "RSQR", np.where(std > _MIN_STD, r_squared, np.nan)
    yield "RESI", residual / today

    sorted_windows = [np.sort(close[:, :days].astype(np.float32)) for days in WINDOWS]
    yield "QTLU", _quantile(sorted_windows, count, 0.8) / today
    yield "QTLD", _quantile(sorted_windows, count, 0.2) / today
    above_less_below = np.sign(rolling.values) @ _IN_WINDOW
    yield "RANK", (count + 1 - above_less_below) / 2 / count

    changes = close[:, :-1] - close[:, 1:]
    share_up = (changes > 0) @ _IN_WINDOW / count
    share_down = (changes < 0) @ _IN_WINDOW / count
    yield "CNTP", share_up
    yield "CNTN", share_down
    yield "CNTD", share_up - share_down
    yield from _gains_and_losses("", changes)


def _quantile(sorted_windows: list[np.ndarray], count: np.ndarray, level: float) -> np.ndarray:
    """Returns each window's quantile, interpolated. `count` says how many of its values are not missing."""
    rows = np.arange(len(sorted_windows[0]))
    positions = np.broadcast_to(level * (count - 1), (len(rows), len(WINDOWS)))
    quantiles = []
    for values, position in zip(sorted_windows, positions.T, strict=True):
        below = values[rows, np.floor(position).astype(int)]
        above = values[rows, np.ceil(position).astype(int)]
        quantiles.append(below + (above - below) * (position % 1))
    return np.column_stack(quantiles)


def _gains_and_losses(prefix: str, changes: np.ndarray) -> Features:
    """Yields the shares of all the movement that were up and down, and their difference."""
    net = _Rolling(changes, centred=False).sum
    sizes = _Rolling(np.abs(changes), centred=False)
    total = np.where(sizes.count > 0, sizes.sum, np.nan)
    yield f"{prefix}SUMP", (total + net) / 2 / (total + _TINY)
    yield f"{prefix}SUMN", (total - net) / 2 / (total + _TINY)
    yield f"{prefix}SUMD", net / (total + _TINY)


def _range_features(close: np.ndarray, high: np.ndarray, low: np.ndarray) -> Features:
    """Yields the features of each window's highest and lowest prices."""
    today = close[:, :1]
    highest, highest_position = _maximum(high)
    negated_lowest, lowest_position = _maximum(-low)
    lowest = -negated_lowest
    yield "MAX", highest / today
    yield "MIN", lowest / today
    yield "RSV", (today - lowest) / (highest - lowest + _TINY)
    yield "IMAX", highest_position
    yield "IMIN", lowest_position
    yield "IMXD", highest_position - lowest_position


def _maximum(history: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns each window's highest value, and how far through the window it came; the oldest, of equals."""
    history = np.where(np.isnan(history), -np.inf, history)
    from_oldest = np.column_stack([history[:, days - 1 :: -1].argmax(axis=1) for days in WINDOWS])
    highest = np.take_along_axis(history, WINDOWS - 1 - from_oldest, axis=1)
    highest[highest == -np.inf] = np.nan
    position = np.where(np.isfinite(highest), (from_oldest + 1) / WINDOWS, np.nan)
    return highest, position


def _candle_features(open_: np.ndarray, high: np.ndarray, low: np.ndarray, close: np.ndarray) -> Features:
    """Yields the shape of today's bar. Each part comes as a share of the open, and then of the range."""
    parts = {
        "KMID": close - open_,
        "KUP": high - np.maximum(open_, close),
        "KLOW": np.minimum(open_, close) - low,
        "KSFT": 2 * close - high - low,
    }
    yield "KLEN", (high - low) / open_
    for name, part in parts.items():
        yield name, part / open_
        yield f"{name}2", part / (high - low + _TINY)
    yield "OPEN0", open_ / close
    yield "HIGH0", high / close
    yield "LOW0", low / close


def _volume_features(close: np.ndarray, volume: np.ndarray) -> Features:
    """Yields the features of the volume, and of how it moves with the price."""
    price_ratio = close[:, :-1] / close[:, 1:]
    volume_ratio = volume[:, :-1] / volume[:, 1:]
    yield "CORR", _correlation(close, np.log(volume + 1))
    yield "CORD", _correlation(price_ratio, np.log(volume_ratio + 1))

    today = volume[:, :1] + _TINY
    rolling = _Rolling(volume)
    yield "VMA", rolling.mean() / today
    yield "VSTD", rolling.std() / today

    weighted_moves = _Rolling(np.abs(price_ratio - 1) * volume[:, :-1])
    yield "WVMA", weighted_moves.std() / (weighted_moves.mean() + _TINY)
    yield from _gains_and_losses("V", volume[:, :-1] - volume[:, 1:])


def _correlation(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Returns the correlation in each window, over the days on which both have a value."""
    both_present = np.isfinite(first) & np.isfinite(second)
    x = _Rolling(np.where(both_present, first, np.nan))
    y = _Rolling(np.where(both_present, second, np.nan))
    x_std = x.std()
    y_std = y.std()
    both_vary = np.minimum(x_std, y_std) > _MIN_STD
    return np.where(both_vary, x.covariance(y) / x_std / y_std, np.nan)
