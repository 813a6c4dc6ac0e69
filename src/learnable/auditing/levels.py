"""Forecasts of the price itself. They follow it whatever their skill, so only the return that they imply counts."""

from typing import NamedTuple

import numpy as np
import pandas as pd

# In log price. Further off than this, a forecast is on another scale, as after a split that only one side allows for.
FAR = 0.35
_FOLLOWS = 0.5
_RECENT_DAYS = 21
# In forecasts, one after the other.
_SHORTEST_SCALE, _LONGEST_LAG = 5, 63
_ROWS_JUDGED = 20_000


class Forecast(NamedTuple):
    on_another_scale: int
    # The median distance, in log price, to the close a horizon before its date, on it, and a horizon after it.
    to_earlier: float
    to_last: float
    to_target: float
    # That of the last close to the one a horizon after it.
    no_change: float

    def is_astray(self) -> bool:
        return min(self.to_earlier, self.to_last, self.to_target) > 3 * self.no_change

    def copies(self) -> bool:
        return min(self.to_earlier, self.to_last) < self.to_target and self.to_target > 0.98 * self.no_change


def shifted(prices: pd.DataFrame, field: str, rows: np.ndarray, days: int) -> np.ndarray:
    """The price so many rows on, or NaN past the ticker's own."""
    codes = prices["ticker"].cat.codes.to_numpy()
    at = (rows + days).clip(0, len(prices) - 1)
    return np.where((codes[at] == codes[rows]) & (at == rows + days), prices[field].to_numpy()[at], np.nan)


def _on_another_scale(
    is_far: np.ndarray, values: np.ndarray, prices: pd.DataFrame, field: str, rows: np.ndarray
) -> np.ndarray:
    """Returns which of the far forecasts are on another scale. The others are misses, and count.

    Another scale lasts for many forecasts. So does the lag behind a crash, but that begins near a recent price.
    """
    forecast = np.flatnonzero(np.isfinite(values))
    far = is_far[forecast]
    codes = prices["ticker"].cat.codes.to_numpy()[rows[forecast]]
    if not far.any():
        return is_far
    is_first = np.diff(codes, prepend=-1) != 0
    begins = is_first | np.append(True, far[1:] != far[:-1])
    starts, run = np.flatnonzero(begins), begins.cumsum() - 1
    lengths = np.bincount(run)
    is_whole_series = is_first[starts] & np.append(is_first[starts][1:], True)
    first = forecast[starts]
    recent = np.array([shifted(prices, field, rows[first], -day) for day in range(1, _RECENT_DAYS + 1)])
    with np.errstate(invalid="ignore", divide="ignore"):
        lags_a_move = (np.abs(np.log(values[first] / recent)) <= FAR / 2).any(axis=0) & (lengths <= _LONGEST_LAG)
    is_a_scale = far[starts] & ((lengths >= _SHORTEST_SCALE) | is_whole_series) & ~lags_a_move
    found = np.zeros(len(values), bool)
    found[forecast] = is_a_scale[run]
    return found


def as_forecast(
    values: np.ndarray, prices: pd.DataFrame, rows: np.ndarray, horizon: int, is_known: bool
) -> tuple[np.ndarray, Forecast] | None:
    """The implied returns. None unless the values are near the prices and follow them, or are known to be prices."""
    some = np.flatnonzero(np.isfinite(values))
    some = some[:: len(some) // _ROWS_JUDGED + 1]
    levels = pd.Series(values[some])
    if not is_known and not (levels > 0).mean() > 0.99:
        return None
    logs = np.log(levels.where(levels > 0))

    def distance(field: str, days: int = 0, of: pd.Series = logs) -> float:
        return (of - np.log(shifted(prices, field, rows[some], days))).abs().median()

    field = min(
        prices.columns.intersection(["adj_close", "close"]), key=lambda name: np.nan_to_num(distance(name), nan=9)
    )
    last = pd.Series(np.log(shifted(prices, field, rows[some], 0)))
    with np.errstate(invalid="ignore", divide="ignore"):
        if not is_known and not (distance(field) < FAR and logs.nunique() > 2 and logs.corr(last) > _FOLLOWS):
            return None
        returns = values / prices[field].to_numpy()[rows] - 1
        far = np.isfinite(returns) & ~(np.abs(np.log1p(returns)) <= FAR * max(np.sqrt(horizon / 21), 1))
    far = _on_another_scale(far, values, prices, field, rows)
    # What is left of an exact copy is the rounding of a float32.
    returns = np.where(far, np.nan, np.where(np.abs(returns) < 1e-6, 0, returns))
    earlier, today, target = (distance(field, days) for days in (-horizon, 0, horizon))
    return returns, Forecast(int(far.sum()), earlier, today, target, distance(field, horizon, last))
