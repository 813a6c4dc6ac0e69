"""Calls a user's feature function, and refuses one that sees what it must not."""

from typing import Any

import numpy as np
import pandas as pd

from learnable.errors import UserError, listing
from learnable.loading import load, users_fault
from learnable.specs import FeatureSet

CUTS = 32
SHOCKED_DAYS = 10
ROWS_RECOMPUTED = 64


class OwnFeature:
    def __init__(self, spec: FeatureSet) -> None:
        self._function, self._params, self._name = load(spec.function.target), spec.function.args, spec.name

    def _error(self, text: str) -> UserError:
        return UserError(f"features.{self._name}: {text}")

    def _call(self, data: Any) -> pd.DataFrame:
        try:
            result = self._function(data.copy(), **self._params)
        except Exception as error:
            raise self._error(f"the function failed with {users_fault(error)}") from error
        try:
            table = pd.DataFrame(result).astype(float)
        except (TypeError, ValueError) as error:
            raise self._error(f"the function must return a table of numbers ({error}).") from error
        if isinstance(table.columns, pd.RangeIndex) or list(table.columns) == [0]:
            table.columns = [self._name] if table.shape[1] == 1 else [f"{self._name}_{n}" for n in table.columns]
        table.columns = table.columns.map(str)
        if table.columns.empty or table.columns.has_duplicates:
            raise self._error("the function must return at least one column, each with a name of its own.")
        return table.replace([np.inf, -np.inf], np.nan)

    def _require_repeatable(self, first: pd.DataFrame, second: pd.DataFrame) -> None:
        if changed := _changed_columns(first, second):
            raise self._error(f"{listing(changed)} differs between two calls on the same data. Seed its randomness.")

    def of_windows(self, prices: np.ndarray) -> pd.DataFrame:
        table = self._windows_table(prices)
        if len(missing := table.columns[table.isna().any()]):
            raise self._error(f"{listing(missing)} is NaN or infinite for some windows. Return a number for each.")
        rows = np.random.default_rng(0).permutation(len(prices))[: min(ROWS_RECOMPUTED, len(prices) // 2 + 1)]
        alone = self._windows_table(prices[rows])
        self._require_repeatable(alone, self._windows_table(prices[rows]))
        if changed := _changed_columns(table.iloc[rows], alone):
            raise self._error(
                f"{listing(changed)} depends on other windows, which would leak test windows into training. "
                "Compute each row from that row alone (axis=1); scaling is done for you."
            )
        return table

    def _windows_table(self, prices: np.ndarray) -> pd.DataFrame:
        table = self._call(prices)
        if len(table) != len(prices):
            raise self._error(f"given {len(prices):,} windows, it returned {len(table):,} rows. Return one for each.")
        return table.reset_index(drop=True)

    def of_bars(self, bars: pd.DataFrame, days: pd.Series) -> pd.DataFrame:
        """`days` are the ones whose values will be used."""
        table = self._bars_table(bars)
        self._require_repeatable(table, self._bars_table(bars))
        rng, known = np.random.default_rng(0), bars.index.get_indexer(days) + 1
        # A column that flags rare events shows its hand only on those days, so each one's extremes are cut too.
        used = table.iloc[known - 1].set_axis(known).dropna(axis=1, how="all")
        extremes = rng.permutation([*used.idxmax(), *used.idxmin()])[: 2 * CUTS]
        # Drawn at random, so that no weekly or monthly rhythm can hide.
        for cut in dict.fromkeys([known[-1], *rng.choice(known, CUTS), *extremes, known[0]]):
            for history in (bars.iloc[:cut], _with_another_future(bars, cut, rng)):
                if changed := _changed_columns(table.iloc[:cut], self._bars_table(history).iloc[:cut]):
                    raise self._error(
                        f"the column {listing(repr(name) for name in changed)} looks ahead: its values up to "
                        f"{bars.index[cut - 1]:%Y-%m-%d} change with the prices after that day. Use only past "
                        "rows: no centred window, negative shift, backfill, or mean or rank over the whole sample."
                    )
        return table

    def _bars_table(self, bars: pd.DataFrame) -> pd.DataFrame:
        table = self._call(bars)
        if isinstance(table.index, pd.RangeIndex) and len(table) == len(bars):
            return table.set_axis(bars.index)
        if table.index.has_duplicates or not table.index.isin(bars.index).all():
            raise self._error("the function must return a frame on the same index as the bars that it is given.")
        return table.reindex(bars.index)


def _with_another_future(bars: pd.DataFrame, cut: int, rng: np.random.Generator) -> pd.DataFrame:
    """Wild days that are still valid bars: their level, body, range and volume each move apart."""
    future = bars.iloc[cut : cut + SHOCKED_DAYS].copy()
    level, body, volume, above, below = np.exp(rng.normal(0, 0.5, (5, len(future))))
    future[["close", "adj_close"]] = future[["close", "adj_close"]].mul(level, axis=0)
    future["open"] *= level * body
    future["high"] = future[["open", "close"]].max(axis=1) * np.maximum(above, 1)
    future["low"] = future[["open", "close"]].min(axis=1) * np.minimum(below, 1)
    future["volume"] *= volume**3
    return pd.concat([bars.iloc[:cut], future])


def _changed_columns(expected: pd.DataFrame, found: pd.DataFrame) -> list[str]:
    """Rounding differences aside."""
    values, others = expected.to_numpy(), found.reindex(columns=expected.columns).to_numpy()
    tolerance = 1e-9 * expected.abs().median().fillna(0).to_numpy() + 1e-15
    same = np.isclose(others, values, rtol=1e-7, atol=tolerance, equal_nan=True)
    return list(expected.columns[~same.all(axis=0)])
