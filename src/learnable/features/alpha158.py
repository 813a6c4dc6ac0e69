"""The feature set that qlib publishes as Alpha158, from its formulas. docs/ranking.md lists where the two differ.

Only the sampled days are computed. Each sample's last 60 days are one row, newest first, so that one product with a
mask gives the sums of all five windows.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from learnable.core.panel import Panel

WINDOWS = np.array([5, 10, 20, 30, 60])
_DAYS = 60
_IN_WINDOW = (np.arange(_DAYS)[:, None] < WINDOWS).astype(float)
_AGES = np.arange(_DAYS)[:, None] * _IN_WINDOW
_TINY = 1e-12
# Below this standard deviation, qlib gives no correlation.
_STILL = 2e-5
_ROWS_AT_ONCE = 400
# Each with one value, or one for each window.
Columns = Iterator[tuple[str, np.ndarray]]


def alpha158(panel: Panel, day: np.ndarray, place: np.ndarray) -> pd.DataFrame:
    close, quoted = panel.fields["adj_close"], panel.values("close")
    factor, bar = close / quoted, {name: panel.values(name) for name in ("open", "high", "low")}
    # A price that equals the close must still do so. Else a bar with no range divides rounding errors.
    inputs = {name: np.where(values == quoted, close, values * factor) for name, values in bar.items()}
    inputs |= {"close": close, "volume": panel.values("volume") / factor}
    pasts = {name: _pasts(values) for name, values in inputs.items() if (values > 0).any()}
    # Ticker by ticker, the rows lie close together in memory.
    order, table, names = np.argsort(place, kind="stable"), np.empty((0, 0), np.float32), []
    with np.errstate(all="ignore"):
        for start in range(0, len(day), _ROWS_AT_ONCE):
            rows = order[start : start + _ROWS_AT_ONCE]
            columns = dict(_columns(**{name: past[place[rows], day[rows]] for name, past in pasts.items()}))
            if not start:
                names = [f"{n}{w}" for n, values in columns.items() for w in (WINDOWS if values.shape[1] > 1 else [""])]
                table = np.empty((len(day), len(names)), np.float32)
            table[rows] = np.hstack(list(columns.values()))
    return pd.DataFrame(table, columns=names, copy=False)


def _pasts(values: np.ndarray) -> np.ndarray:
    """(tickers, days, 61): each day's value and the 60 before it, newest first."""
    backwards = np.pad(values[::-1].T, ((0, 0), (0, _DAYS)), constant_values=np.nan)
    return sliding_window_view(np.ascontiguousarray(backwards), _DAYS + 1, axis=1)[:, ::-1]


class _Window:
    """Sums over each window, which skip missing values."""

    def __init__(self, values: np.ndarray, centred: bool = True) -> None:
        values = values[:, :_DAYS]
        # About today's value, so that squares lose no digits.
        self.origin = np.nan_to_num(values[:, :1], posinf=0, neginf=0) if centred else 0.0
        self.values, self.present = values - self.origin, np.isfinite(values)
        self.count = WINDOWS.astype(float)
        if not self.present.all():
            self.values[~self.present], self.count = 0, self.present @ _IN_WINDOW
        self.sum = self.values @ _IN_WINDOW

    def mean(self) -> np.ndarray:
        return self.origin + self.sum / self.count

    def scatter(self, other: "_Window") -> np.ndarray:
        return (self.values * other.values) @ _IN_WINDOW - self.sum * other.sum / self.count

    def std(self) -> np.ndarray:
        return np.sqrt(self.scatter(self).clip(0) / (self.count - 1))


def _correlation(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    missing = 0 * (first + second)
    a, b = _Window(first + missing), _Window(second + missing)
    spread_a, spread_b = a.std(), b.std()
    return np.where(np.minimum(spread_a, spread_b) > _STILL, a.scatter(b) / (a.count - 1) / spread_a / spread_b, np.nan)


def _shares(prefix: str, changes: np.ndarray) -> Columns:
    """Of all the movement, how much was up and how much down."""
    net, moves = _Window(changes, centred=False).sum, _Window(np.abs(changes), centred=False)
    whole = np.where(moves.count > 0, moves.sum, np.nan)
    for name, part in {"SUMP": (whole + net) / 2, "SUMN": (whole - net) / 2, "SUMD": net}.items():
        yield prefix + name, part / (whole + _TINY)


def _of_closes(close: np.ndarray) -> Columns:
    today, window, changes = close[:, :1], _Window(close), close[:, :-1] - close[:, 1:]
    spread, count = window.std(), window.count
    ages = window.present @ _AGES
    age_scatter = window.present @ _AGES**2 - ages**2 / count
    slope = (ages * window.sum / count - window.values @ _AGES) / age_scatter
    yield "ROC", close[:, WINDOWS] / today
    yield "MA", window.mean() / today
    yield "STD", spread / today
    yield "BETA", slope / today
    yield "RSQR", np.where(spread > _STILL, slope**2 * age_scatter / (count - 1) / spread**2, np.nan)
    yield "RESI", -(window.sum + slope * ages) / count / today
    ordered, rows = [np.sort(close[:, :days].astype(np.float32)) for days in WINDOWS], np.arange(len(close))
    for name, share in {"QTLU": 0.8, "QTLD": 0.2}.items():
        places = np.broadcast_to(share * (count - 1), (len(close), len(WINDOWS)))
        below, above = (
            np.column_stack([own[rows, at] for own, at in zip(ordered, edge(places).astype(int).T, strict=True)])
            for edge in (np.floor, np.ceil)
        )
        yield name, (below + (above - below) * (places % 1)) / today
    yield "RANK", (count + 1 - np.sign(window.values) @ _IN_WINDOW) / 2 / count
    up, down = (changes > 0) @ _IN_WINDOW / count, (changes < 0) @ _IN_WINDOW / count
    yield from {"CNTP": up, "CNTN": down, "CNTD": up - down}.items()
    yield from _shares("", changes)


def _extreme(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each window's highest value, and its place as a share of the window; the oldest, of equals."""
    values = np.where(np.isnan(values), -np.inf, values)
    places = np.column_stack([values[:, days - 1 :: -1].argmax(axis=1) for days in WINDOWS])
    top = np.take_along_axis(values, WINDOWS - 1 - places, axis=1)
    top[top == -np.inf] = np.nan
    return top, (places + 1) / WINDOWS + 0 * top


def _of_ranges(close: np.ndarray, high: np.ndarray, low: np.ndarray) -> Columns:
    (top, top_place), (bottom, bottom_place), today = _extreme(high), _extreme(-low), close[:, :1]
    yield from {"MAX": top / today, "MIN": -bottom / today, "RSV": (today + bottom) / (top + bottom + _TINY)}.items()
    yield from {"IMAX": top_place, "IMIN": bottom_place, "IMXD": top_place - bottom_place}.items()


def _of_the_candle(open_: np.ndarray, high: np.ndarray, low: np.ndarray, close: np.ndarray) -> Columns:
    parts = {
        "KMID": close - open_,
        "KUP": high - np.maximum(open_, close),
        "KLOW": np.minimum(open_, close) - low,
        "KSFT": 2 * close - high - low,
    }
    yield "KLEN", (high - low) / open_
    for name, part in parts.items():
        yield from {name: part / open_, f"{name}2": part / (high - low + _TINY)}.items()
    yield from {"OPEN0": open_ / close, "HIGH0": high / close, "LOW0": low / close}.items()


def _of_volumes(close: np.ndarray, volume: np.ndarray) -> Columns:
    today, window, growth = volume[:, :1] + _TINY, _Window(volume), close[:, :-1] / close[:, 1:]
    weighted = _Window(np.abs(growth - 1) * volume[:, :-1])
    yield "CORR", _correlation(close, np.log(volume + 1))
    yield "CORD", _correlation(growth, np.log(volume[:, :-1] / volume[:, 1:] + 1))
    yield from {"VMA": window.mean() / today, "VSTD": window.std() / today}.items()
    yield "WVMA", weighted.std() / (weighted.mean() + _TINY)
    yield from _shares("V", volume[:, :-1] - volume[:, 1:])


def _columns(close: np.ndarray, **more: np.ndarray) -> Columns:
    """Those that the prices allow."""
    yield from _of_closes(close)
    if {"high", "low"} <= more.keys():
        yield from _of_ranges(close, more["high"], more["low"])
        if "open" in more:
            yield from _of_the_candle(*(past[:, :1] for past in (more["open"], more["high"], more["low"], close)))
    if "volume" in more:
        yield from _of_volumes(close, more["volume"])
