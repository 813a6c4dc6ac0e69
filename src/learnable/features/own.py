"""Calls a user's function, and checks what it reads and returns."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from learnable.core.errors import UserError, listing
from learnable.data.files.dated import is_dated_table
from learnable.features.specs import FeatureSet
from learnable.features.watching import files_read
from learnable.usercode.loading import Code, load, users_fault


class OwnFunction:
    def __init__(self, key: str, code: Code, reads: Sequence[str] = ()) -> None:
        """`key` is where the config defines it."""
        self._key, self._params, self.name = key, code.args, key.rpartition(".")[2]
        self._listed = {Path(path).expanduser().resolve() for path in reads}
        # Names the ticker in messages.
        self.subject = ""
        with self._only_listed_files() as opened:
            self._function = load(code.target)
            # A module is run only once, so what it read then must be remembered.
            if hasattr(self._function, "__globals__") and isinstance(code.target, str):
                opened |= self._function.__globals__.setdefault("__files_read__", set(opened))

    def error(self, text: str) -> UserError:
        return UserError(f"{self._key}{f', for {self.subject}' if self.subject else ''}: {text}")

    @contextmanager
    def _only_listed_files(self) -> Iterator[set[Path]]:
        with files_read() as opened:
            yield opened
        if unlisted := sorted(opened - self._listed):
            raise self.error(
                f"the code reads {listing(unlisted)}, where no check can see what it takes from the future. Give a "
                "dated table under `extra`, list a file of constants under `reads`, and remove any cache on disk."
            )

    def call(self, data: Any) -> Any:
        with self._only_listed_files():
            try:
                return self._function(data.copy(), **self._params)
            except Exception as error:
                raise self.error(f"the function failed with {users_fault(error)}") from error

    def numbers(self, result: Any) -> pd.DataFrame:
        """With NaN for infinity."""
        try:
            table = pd.DataFrame(result).astype(float)
        except (TypeError, ValueError) as error:
            raise self.error(f"the function must return a table of numbers ({error}).") from error
        infinite = np.isinf(table.to_numpy())
        return table.mask(infinite) if infinite.any() else table

    def table(self, data: Any) -> pd.DataFrame:
        table, name = self.numbers(self.call(data)), self.name
        if isinstance(table.columns, pd.RangeIndex) or list(table.columns) == [0]:
            table.columns = [name] if table.shape[1] == 1 else [f"{name}_{n}" for n in table.columns]
        table.columns = table.columns.map(str)
        if table.columns.empty or table.columns.has_duplicates:
            raise self.error("the function must return at least one column, each with a name of its own.")
        return table

    def by_day(self, bars: pd.DataFrame) -> pd.DataFrame:
        table = self.table(bars)
        if table.index.equals(bars.index) or (isinstance(table.index, pd.RangeIndex) and len(table) == len(bars)):
            return table.set_axis(bars.index)
        if table.index.has_duplicates or not table.index.isin(bars.index).all():
            raise self.error("the function must return a frame on the same index as the bars that it is given.")
        return table.reindex(bars.index)

    def by_window(self, prices: np.ndarray) -> pd.DataFrame:
        table = self.table(prices)
        if len(table) != len(prices):
            raise self.error(f"given {len(prices):,} windows, it returned {len(table):,} rows. Return one for each.")
        return table.reset_index(drop=True)


def first_missing(features: pd.DataFrame, samples: pd.DataFrame) -> str:
    """Where these rows of features first lack a value, in words; nothing if they lack none."""
    missing = features.isna()
    if not missing.any(axis=None):
        return ""
    rows = missing.any(axis=1).to_numpy()
    first, columns = samples.iloc[rows.argmax()], listing(features.columns[missing.any()], 5)
    more = f", and on {rows.sum() - 1:,} more of these rows" * bool(rows.sum() > 1)
    return f"{columns} is NaN or infinite for {first['ticker']} on {first['end']:%Y-%m-%d}{more}"


def own_feature_of_days(spec: FeatureSet) -> OwnFunction:
    """The guard can cut only what the function is given, so a dated table must come that way."""
    function = OwnFunction(f"features.{spec.name}", spec.function, spec.reads)
    for path in spec.reads:
        if is_dated_table(path):
            raise function.error(
                f"{path}, under `reads`, is a dated table, and no check could see what is taken from its future. Give "
                f"it to the study as `extra: {{mine: {{file: {path}}}}}`, and read `bars['mine_<column>']`."
            )
    return function
