"""Feature sets that take one series' bars, or frames of dates by tickers. Higher means up."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from learnable.core.errors import UserError, listing
from learnable.core.variants import BuiltIn
from learnable.features.formulas.computing import values_at
from learnable.features.formulas.parsing import parse

# One series' bars, or a frame for each field.
type Bars = pd.DataFrame | dict[str, pd.DataFrame]
# Gives its columns by name, each in the shape of one field of the bars.
type OfBars = Callable[[Bars], dict[str, pd.DataFrame]]
# Takes closes that are carried over days without one, and the rows wanted. Gives its values on those rows.
type OfCloses = Callable[[np.ndarray, np.ndarray], np.ndarray]

YEAR = 252
QUARTER = 63


def _of_closes(formula: str, close: np.ndarray, rows: np.ndarray) -> np.ndarray:
    by_ticker = close.reshape(len(close), -1)
    (values,) = values_at([parse(formula)], lambda _: by_ticker, by_ticker.shape[1], rows)
    return values.reshape(len(rows), *close.shape[1:])


def _known(formula: str, meaning: str) -> BuiltIn[OfCloses]:
    return BuiltIn(partial(_of_closes, formula), meaning)


KNOWN_SIGNALS = {
    "momentum": _known("delay(close, 21) / delay(close, 252) - 1", "the return from 252 to 21 days ago"),
    "reversal": _known("1 - close / delay(close, 21)", "minus the return of the last 21 days"),
    "low_volatility": _known(
        "-stddev(log(close / delay(close, 1)), 63)", "minus the standard deviation of the last 63 log returns"
    ),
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
            "If it is a formula, put it in brackets.",
            setting="features",
        )
    return {column: bars[column] for column in columns}


def signal_or_extra(name: str) -> OfBars:
    """Returns the function of a known signal, or else of a table or column under `extra`."""
    return partial(known_signal if name in KNOWN_SIGNALS else from_extra, name=name)
