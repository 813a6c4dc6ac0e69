"""Cleaned prices, as every task sees them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

PRICE_FIELDS = ["open", "high", "low", "close", "adj_close"]
VALUE_FIELDS = [*PRICE_FIELDS, "volume"]
DELISTING_RETURN = "delisting_return"


@dataclass(frozen=True)
class Panel:
    """A row for each time and a column for each ticker. The times are stamps, so a row need not be a day."""

    times: pd.DatetimeIndex
    tickers: pd.Index
    # Each is (times, tickers): the prices that the source has, its further columns, and the tables under `extra`.
    fields: Mapping[str, np.ndarray]
    # (times, tickers): where the source has a bar. Cleaning may have set that bar's prices to NaN.
    present: np.ndarray

    @property
    def closes(self) -> np.ndarray:
        """The adjusted closes, which every panel has."""
        return self.fields["adj_close"]

    def names(self) -> list[str]:
        """Returns the standard fields, held or not, and then the further ones."""
        return list(dict.fromkeys([*VALUE_FIELDS, *self.fields]))

    def values(self, field: str) -> np.ndarray:
        """Returns a field, which is NaN throughout if the source lacks it."""
        return self.fields.get(field, np.broadcast_to(np.nan, self.closes.shape))

    def frames(self) -> dict[str, pd.DataFrame]:
        """Returns each field as a frame of times by tickers."""
        return {name: pd.DataFrame(self.values(name), self.times, self.tickers, copy=False) for name in self.names()}

    def bars(self, column: int) -> pd.DataFrame:
        """Returns one ticker's bars, with a column for each field."""
        rows = self.present[:, column]
        names = self.names()
        values = np.column_stack([self.values(name)[rows, column] for name in names])
        return pd.DataFrame(values, self.times[rows], names)

    def series(self, column: int) -> Panel:
        """Returns one ticker's panel, with a row for each of its own bars."""
        rows = self.present[:, column]
        fields = {name: values[rows, column, None] for name, values in self.fields.items()}
        return Panel(self.times[rows], self.tickers[[column]], fields, self.present[rows, column, None])

    def with_fields(self, fields: Mapping[str, np.ndarray]) -> Panel:
        """Returns the panel with these fields too."""
        return replace(self, fields={**self.fields, **fields})


def bars_a_year(times: pd.DatetimeIndex) -> float:
    """Returns how many bars a year holds. It is counted, since some markets trade seven days a week."""
    calendar_days = (times[-1] - times[0]).days + 1
    return 365.25 * len(times) / calendar_days
