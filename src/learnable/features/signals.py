"""Feature sets that take one series' bars, or frames of dates by tickers. Higher means up."""

from typing import TypeAlias

import numpy as np
import pandas as pd

from learnable.errors import UserError, listing

# One series' bars, or a frame for each field.
Bars: TypeAlias = pd.DataFrame | dict[str, pd.DataFrame]
YEAR, QUARTER, MONTH = 252, 63, 21


def _closes(bars: Bars) -> pd.DataFrame:
    return bars["adj_close"].ffill()


def momentum(bars: Bars) -> dict[str, pd.DataFrame]:
    close = _closes(bars)
    return {"momentum": close.shift(MONTH) / close.shift(YEAR) - 1}


def reversal(bars: Bars) -> dict[str, pd.DataFrame]:
    close = _closes(bars)
    return {"reversal": 1 - close / close.shift(MONTH)}


def low_volatility(bars: Bars) -> dict[str, pd.DataFrame]:
    return {"low_volatility": -np.log(_closes(bars)).diff().rolling(QUARTER).std()}


def from_extra(bars: Bars, name: str) -> dict[str, pd.DataFrame]:
    """All the columns of a table under `extra`, or one of them."""
    held = list(dict.fromkeys(bars.keys()))
    columns = [name] if name in held else [column for column in held if column.startswith(f"{name}_")]
    if not columns:
        raise UserError(
            f"features: no table under `extra` gives the column '{name}'. The columns are {listing(held, 30)}."
        )
    return {column: bars[column] for column in columns}
