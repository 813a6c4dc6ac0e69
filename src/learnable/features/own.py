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
    """A user's function of prices.

    key: where the config defines it, such as `features.mine`.
    code: the function and its parameters.
    reads: the files that it may open.
    """

    def __init__(self, key: str, code: Code, reads: Sequence[str] = ()) -> None:
        self.name = key.rpartition(".")[2]
        # The ticker that it is working on, for messages.
        self.subject = ""
        self._key = key
        self._params = code.args
        self._listed = {Path(path).expanduser().resolve() for path in reads}
        with self._only_listed_files() as opened:
            self._function = load(code.target)
            # A module is run only once, so what it read then must be remembered.
            if hasattr(self._function, "__globals__") and isinstance(code.target, str):
                read_on_import = self._function.__globals__.setdefault("__files_read__", set(opened))
                opened.update(read_on_import)

    def error(self, text: str) -> UserError:
        """Returns an error that names the function, and the ticker if there is one."""
        if self.subject:
            return UserError(f"{self._key}, for {self.subject}: {text}")
        return UserError(f"{self._key}: {text}")

    @contextmanager
    def _only_listed_files(self) -> Iterator[set[Path]]:
        """Yields the set of files that the block reads, and then refuses any that `reads` does not list."""
        with files_read() as opened:
            yield opened
        if unlisted := sorted(opened - self._listed):
            raise self.error(
                f"the code reads {listing(unlisted)}, where no check can see what it takes from the future. Give a "
                "dated table under `extra`, list a file of constants under `reads`, and remove any cache on disk."
            )

    def call(self, data: pd.DataFrame | np.ndarray) -> Any:
        """Returns whatever the function gives for a copy of the data."""
        with self._only_listed_files():
            try:
                return self._function(data.copy(), **self._params)
            except Exception as error:
                raise self.error(f"the function failed with {users_fault(error)}") from error

    def numbers(self, result: object) -> pd.DataFrame:
        """Returns the function's result as a frame of floats, with NaN for infinity."""
        try:
            table = pd.DataFrame(result).astype(float)
        except (TypeError, ValueError) as error:
            raise self.error(f"the function must return a table of numbers ({error}).") from error
        infinite = np.isinf(table.to_numpy())
        return table.mask(infinite) if infinite.any() else table

    def table(self, data: pd.DataFrame | np.ndarray) -> pd.DataFrame:
        """Returns the function's numbers for the data. Columns with no name are named after the function."""
        table = self.numbers(self.call(data))
        columns = list(table.columns)
        is_unnamed = isinstance(table.columns, pd.RangeIndex) or columns == [0]
        if is_unnamed and len(columns) == 1:
            table.columns = [self.name]
        elif is_unnamed:
            table.columns = [f"{self.name}_{number}" for number in columns]
        else:
            table.columns = table.columns.map(str)
        if table.columns.empty or table.columns.has_duplicates:
            raise self.error("the function must return at least one column, each with a name of its own.")
        return table

    def by_day(self, bars: pd.DataFrame) -> pd.DataFrame:
        """Returns a row for each of the bars, with NaN on days that the function leaves out."""
        table = self.table(bars)
        has_a_row_for_each = isinstance(table.index, pd.RangeIndex) and len(table) == len(bars)
        if has_a_row_for_each or table.index.equals(bars.index):
            table.index = bars.index
            return table
        if table.index.has_duplicates or not table.index.isin(bars.index).all():
            raise self.error("the function must return a frame on the same index as the bars that it is given.")
        return table.reindex(bars.index)

    def by_window(self, prices: np.ndarray) -> pd.DataFrame:
        """Returns a row for each window, which is a row of `prices`."""
        table = self.table(prices)
        if len(table) != len(prices):
            raise self.error(f"given {len(prices):,} windows, it returned {len(table):,} rows. Return one for each.")
        return table.reset_index(drop=True)


def own_feature_of_days(spec: FeatureSet) -> OwnFunction:
    """Returns the feature set's function of dated rows. Refuses one that reads a dated table for itself.

    The guard can cut only what the function is given, so a dated table must come that way.
    """
    function = OwnFunction(f"features.{spec.name}", spec.function, spec.reads)
    for path in spec.reads:
        if is_dated_table(path):
            raise function.error(
                f"{path}, under `reads`, is a dated table, and no check could see what is taken from its future. Give "
                f"it to the study as `extra: {{mine: {{file: {path}}}}}`, and read `bars['mine_<column>']`."
            )
    return function
