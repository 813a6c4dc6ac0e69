"""Forecasts of the price itself. They follow it whatever their skill, so only the return that they imply counts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.data.arrays import codes_of, run_starts

# In log price. Further off than this, a forecast is on another scale, as after a split that only one side allows for.
FAR = 0.35
# The correlation with the log price above which values follow it.
_FOLLOWS = 0.5
_DAYS_A_MONTH = 21
# In forecasts, one after the other.
_SHORTEST_SCALE = 5
_LONGEST_LAG = 63
_ROWS_JUDGED = 20_000
# What is left of an exact copy of the last price is the rounding of a float32.
_NO_RETURN = 1e-6


class Forecast(NamedTuple):
    """What a column of forecasts of the price is like."""

    # How many are left out for that.
    on_another_scale: int
    # The median distance, in log price, to the close a horizon before its date, on it, and a horizon after it.
    to_earlier: float
    to_last: float
    to_target: float
    # That of the last close to the one a horizon after it.
    no_change: float

    def is_astray(self) -> bool:
        """Returns whether the forecasts are far from every price that they might stand for."""
        return min(self.to_earlier, self.to_last, self.to_target) > 3 * self.no_change

    def copies(self) -> bool:
        """Returns whether they are nearer to a known price than to their target, and no better than the last close."""
        return min(self.to_earlier, self.to_last) < self.to_target and self.to_target > 0.98 * self.no_change


def prices_around(prices: pd.DataFrame, field: str, rows: np.ndarray, days: Sequence[int]) -> np.ndarray:
    """Returns a (rows, days) array of the price so many days after each row, or NaN past the ticker's own."""
    codes = codes_of(prices["ticker"])
    wanted = rows[:, None] + np.array(days)
    reached = wanted.clip(0, len(prices) - 1)
    is_own = (reached == wanted) & (codes.take(reached) == codes.take(rows)[:, None])
    return np.where(is_own, prices[field].to_numpy().take(reached), np.nan)


def shifted(prices: pd.DataFrame, field: str, rows: np.ndarray, days: int) -> np.ndarray:
    """Returns the price so many days after each row, or NaN past the ticker's own."""
    return prices_around(prices, field, rows, [days]).ravel()


def as_forecast(
    values: np.ndarray, prices: pd.DataFrame, rows: np.ndarray, horizon: int, is_known: bool
) -> tuple[np.ndarray, Forecast] | None:
    """Returns the returns that forecasts of the price imply, and what the forecasts are like.

    It returns None unless the values are near the prices and follow them, or are known to be prices.
    """
    sample = np.flatnonzero(np.isfinite(values))
    sample = sample[:: len(sample) // _ROWS_JUDGED + 1]
    is_positive = values[sample] > 0
    if not is_known and not (len(sample) and is_positive.mean() > 0.99):
        return None
    logs = np.log(np.where(is_positive, values[sample], np.nan))

    def log_prices(field: str, days: int) -> np.ndarray:
        return np.log(shifted(prices, field, rows[sample], days))

    fields = prices.columns.intersection(["adj_close", "close"])
    distances = {field: _median_distance(logs, log_prices(field, 0)) for field in fields}
    field = min(distances, key=lambda name: np.nan_to_num(distances[name], nan=9))
    last = log_prices(field, 0)
    if not is_known and not (distances[field] < FAR and _follows(logs, last)):
        return None

    with np.errstate(invalid="ignore", divide="ignore"):
        returns = values / prices[field].to_numpy()[rows] - 1
        is_near = np.abs(np.log1p(returns)) <= FAR * max(np.sqrt(horizon / _DAYS_A_MONTH), 1)
    off_scale = _on_another_scale(np.isfinite(returns) & ~is_near, values, prices, field, rows)
    returns[np.abs(returns) < _NO_RETURN] = 0
    returns[off_scale] = np.nan

    target = log_prices(field, horizon)
    return returns, Forecast(
        on_another_scale=int(off_scale.sum()),
        to_earlier=_median_distance(logs, log_prices(field, -horizon)),
        to_last=distances[field],
        to_target=_median_distance(logs, target),
        no_change=_median_distance(last, target),
    )


def _median_distance(first: np.ndarray, second: np.ndarray) -> float:
    """Returns the median size of the differences, or NaN if no row has both values."""
    distances = np.abs(first - second)
    distances = distances[~np.isnan(distances)]
    return np.median(distances) if len(distances) else np.nan


def _follows(logs: np.ndarray, log_prices: np.ndarray) -> bool:
    """Returns whether the values rise and fall with the prices, and are no mere two classes."""
    values = pd.Series(logs)
    with np.errstate(invalid="ignore", divide="ignore"):
        return values.nunique() > 2 and values.corr(pd.Series(log_prices)) > _FOLLOWS


def _on_another_scale(
    is_far: np.ndarray, values: np.ndarray, prices: pd.DataFrame, field: str, rows: np.ndarray
) -> np.ndarray:
    """Returns which of the far forecasts are on another scale. The others are misses, and count.

    Another scale lasts for many forecasts. So does the lag behind a crash, but that begins near a recent price.
    """
    if not is_far.any():
        return is_far
    forecasts = np.flatnonzero(np.isfinite(values))
    far = is_far[forecasts]

    # A run is of one ticker's forecasts, all far or all near.
    series_starts = run_starts(codes_of(prices["ticker"])[rows[forecasts]])
    starts = np.union1d(series_starts, run_starts(far))
    lengths = np.diff(starts, append=len(forecasts))
    begins_a_series = np.isin(starts, series_starts)
    ends_a_series = np.append(begins_a_series[1:], True)
    lasts = (lengths >= _SHORTEST_SCALE) | (begins_a_series & ends_a_series)

    firsts = forecasts[starts]
    recent = prices_around(prices, field, rows[firsts], range(-_DAYS_A_MONTH, 0))
    with np.errstate(invalid="ignore", divide="ignore"):
        begins_near = (np.abs(np.log(values[firsts, None] / recent)) <= FAR / 2).any(axis=1)
    lags_a_move = begins_near & (lengths <= _LONGEST_LAG)

    found = np.zeros(len(values), bool)
    found[forecasts] = np.repeat(far[starts] & lasts & ~lags_a_move, lengths)
    return found
