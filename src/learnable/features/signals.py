"""Feature sets that take one series' bars, or frames of dates by tickers. Higher means up."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from learnable.core.errors import UserError, listing
from learnable.core.variants import BuiltIn

# One series' bars, or a frame for each field.
type Bars = pd.DataFrame | dict[str, pd.DataFrame]
# Gives its columns by name, each in the shape of one field of the bars.
type OfBars = Callable[[Bars], dict[str, pd.DataFrame]]
# Takes closes that are carried over days without one, and the rows wanted. Gives its values on those rows.
type Formula = Callable[[np.ndarray, np.ndarray], np.ndarray]

YEAR = 252
QUARTER = 63
MONTH = 21


def _before(values: np.ndarray, rows: np.ndarray, lag: int) -> np.ndarray:
    """Returns the values `lag` rows before these, and NaN before the first."""
    earlier = values[(rows - lag).clip(0)]
    earlier[rows < lag] = np.nan
    return earlier


def momentum(close: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return _before(close, rows, MONTH) / _before(close, rows, YEAR) - 1


def reversal(close: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return 1 - close[rows] / _before(close, rows, MONTH)


def low_volatility(close: np.ndarray, rows: np.ndarray) -> np.ndarray:
    # The running sum of squared log returns. All is done in place, since a market's prices are large.
    running = np.ones_like(close)
    np.divide(close[1:], close[:-1], out=running[1:])
    np.log(running, out=running)
    np.square(running, out=running)
    # Before its first price, a ticker adds nothing.
    np.fmax(running, 0, out=running)
    running.cumsum(axis=0, out=running)
    total = np.log(close[rows] / _before(close, rows, QUARTER))
    squares = running[rows] - _before(running, rows, QUARTER)
    return -np.sqrt((squares - total**2 / QUARTER).clip(0) / (QUARTER - 1))


KNOWN_SIGNALS: dict[str, BuiltIn[Formula]] = {
    "momentum": BuiltIn(momentum, "the return from 252 to 21 days ago"),
    "reversal": BuiltIn(reversal, "minus the return of the last 21 days"),
    "low_volatility": BuiltIn(low_volatility, "minus the standard deviation of the last 63 log returns"),
}


def known_signal(bars: Bars, name: str) -> dict[str, pd.DataFrame]:
    """Returns one of the known signals, on every row."""
    close = bars["adj_close"].ffill()
    signal = close.copy()
    signal[:] = KNOWN_SIGNALS[name].function(close.to_numpy(), np.arange(len(close)))
    return {name: signal}


def from_extra(bars: Bars, name: str) -> dict[str, pd.DataFrame]:
    """Returns all the columns of a table under `extra`, or one of them."""
    held = list(bars.keys())
    columns = [name] if name in held else [column for column in held if column.startswith(f"{name}_")]
    if not columns:
        raise UserError(
            f"no table under `extra` gives the column '{name}'. The columns are {listing(held, 30)}.",
            setting="features",
        )
    return {column: bars[column] for column in columns}


def signal_or_extra(name: str) -> OfBars:
    """Returns the function of a known signal, or else of a table or column under `extra`."""
    return partial(known_signal if name in KNOWN_SIGNALS else from_extra, name=name)
