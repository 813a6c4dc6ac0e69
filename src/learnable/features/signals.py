"""Feature sets that take one series' bars, or frames of dates by tickers. Higher means up."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd

from learnable.core.errors import UserError, listing

# One series' bars, or a frame for each field.
Bars: TypeAlias = pd.DataFrame | dict[str, pd.DataFrame]
YEAR, QUARTER, MONTH = 252, 63, 21


def _signal(formula: Callable[[np.ndarray, np.ndarray], np.ndarray], bars: Bars) -> dict[str, pd.DataFrame]:
    close = bars["adj_close"].ffill()
    signal = close.copy()
    signal[:] = formula(close.to_numpy(), np.arange(len(close)))
    return {formula.__name__[1:]: signal}


def _before(values: np.ndarray, days: np.ndarray, lag: int) -> np.ndarray:
    earlier = values[(days - lag).clip(0)]
    earlier[days < lag] = np.nan
    return earlier


def _momentum(close: np.ndarray, days: np.ndarray) -> np.ndarray:
    return _before(close, days, MONTH) / _before(close, days, YEAR) - 1


def _reversal(close: np.ndarray, days: np.ndarray) -> np.ndarray:
    return 1 - close[days] / _before(close, days, MONTH)


def _low_volatility(close: np.ndarray, days: np.ndarray) -> np.ndarray:
    squares = np.ones_like(close)
    np.divide(close[1:], close[:-1], out=squares[1:])
    # In place, since a market's prices are large. Before its first price, a ticker adds nothing.
    np.fmax(np.square(np.log(squares, out=squares), out=squares), 0, out=squares).cumsum(axis=0, out=squares)
    total, square = np.log(close[days] / _before(close, days, QUARTER)), squares[days] - _before(squares, days, QUARTER)
    return -np.sqrt((square - total**2 / QUARTER).clip(0) / (QUARTER - 1))


# Each takes closes that are carried over days without one, and the positions of the days wanted.
FORMULAS = {"momentum": _momentum, "reversal": _reversal, "low_volatility": _low_volatility}
momentum, reversal, low_volatility = (partial(_signal, formula) for formula in FORMULAS.values())


def from_extra(bars: Bars, name: str) -> dict[str, pd.DataFrame]:
    """All the columns of a table under `extra`, or one of them."""
    held = list(dict.fromkeys(bars.keys()))
    columns = [name] if name in held else [column for column in held if column.startswith(f"{name}_")]
    if not columns:
        raise UserError(
            f"no table under `extra` gives the column '{name}'. The columns are {listing(held, 30)}.",
            setting="features",
        )
    return {column: bars[column] for column in columns}
