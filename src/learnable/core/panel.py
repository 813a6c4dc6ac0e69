"""What a ranking's features may see."""

from collections.abc import KeysView
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.data.frames import VALUE_FIELDS


class Panel(NamedTuple):
    calendar: pd.DatetimeIndex
    tickers: pd.Index
    # Each (days, tickers): the prices that the source has, its further columns, and the tables under `extra`.
    fields: dict[str, np.ndarray]

    def values(self, field: str) -> np.ndarray:
        return self.fields.get(field, np.broadcast_to(np.nan, self.fields["adj_close"].shape))

    def frames(self) -> dict[str, pd.DataFrame]:
        return {name: pd.DataFrame(self.values(name), self.calendar, self.tickers, copy=False) for name in self.names()}

    def names(self) -> KeysView[str]:
        return dict.fromkeys([*VALUE_FIELDS, *self.fields]).keys()

    def bars(self, place: int) -> pd.DataFrame:
        """One ticker's, on the days that it has a price."""
        priced = ~np.isnan(self.fields["adj_close"][:, place])
        values = np.column_stack([self.values(name)[priced, place] for name in self.names()])
        return pd.DataFrame(values, self.calendar[priced], list(self.names()))
