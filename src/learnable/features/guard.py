"""Refuses a user's function that sees what it must not. docs/own-ideas.md says what this catches."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from learnable.core.errors import UserError, listing
from learnable.features.own import OwnFunction

CUTS = 24
SHOCKED_DAYS = 10
ROWS_RECOMPUTED = 64
DAYS_COMPARED = 500
# The calendar repeats itself after 28 years.
_SAME_CALENDAR = pd.Timedelta(days=28 * 365 + 7)
_FLAG_VALUES = 20
_COLUMNS_SEARCHED = 60


def checked_windows(function: OwnFunction, prices: np.ndarray) -> pd.DataFrame:
    rows = np.random.default_rng(0).permutation(len(prices))[: min(ROWS_RECOMPUTED, len(prices) // 2 + 1)]
    # The few go first, so that nothing can be remembered from the rest.
    alone = function.by_window(prices[rows])
    _require_repeatable(function, alone, function.by_window(prices[rows]))
    table = function.by_window(prices)
    if changed := _changed_columns(table.iloc[rows], alone):
        raise function.error(
            f"{listing(changed)} depends on other windows, which would leak test windows into training. "
            "Compute each row from that row alone (axis=1); scaling is done for you."
        )
    return table


class DayGuard(NamedTuple):
    """For a function of dated rows, whose value on each day may use `horizon` later rows and no more."""

    function: OwnFunction
    compute: Callable[[pd.DataFrame], pd.DataFrame]
    cuts: int = CUTS
    horizon: int = 0

    def checked(self, bars: pd.DataFrame, days: pd.Series) -> pd.DataFrame:
        """`days` are the ones whose values will be used."""
        rng, known = np.random.default_rng(0), bars.index.get_indexer(days) + 1
        # Drawn at random, so that no weekly or monthly rhythm can hide.
        cuts = {*rng.choice(known, self.cuts), *_unusual_days(bars, known[0], known[-1], rng)[: 2 * self.cuts]}
        # Shortest first: whatever the function remembers, it has not yet seen a later day.
        early = [trial for cut in sorted({known[0], *cuts, known[-1]}) for trial in self._trials(bars, cut, rng)]
        table = self.compute(bars)
        _require_repeatable(self.function, table, self.compute(bars))
        self._require_own_values(bars, table)
        # A column that flags rare events shows its hand only on those days, so each one's extremes are cut too.
        used = table.iloc[known - 1].set_axis(known).dropna(axis=1, how="all")
        extremes = set(rng.permutation([*used.idxmax(), *used.idxmin()])[: 2 * self.cuts]) - cuts
        for found in [*early, *(trial for cut in sorted(extremes) for trial in self._trials(bars, cut, rng))]:
            if changed := _changed_columns(table.loc[found.index], found):
                further = f" more than {self.horizon} days" if self.horizon else ""
                raise self.function.error(
                    f"the column {_named(changed)} looks{further} ahead: its values up to "
                    f"{found.index[-1]:%Y-%m-%d} change with the days{further} after that one. Use no centred window, "
                    "negative shift, backfill or interpolation, no mean or rank over the whole sample, and no cache."
                )
        return table

    def _trials(self, bars: pd.DataFrame, cut: int, rng: np.random.Generator) -> list[pd.DataFrame]:
        seen = cut + self.horizon
        histories = (bars.iloc[:seen], _with_another_future(bars, seen, rng))
        return [self.compute(history).iloc[max(cut - DAYS_COMPARED, 0) : cut].copy() for history in histories]

    def _require_own_values(self, bars: pd.DataFrame, table: pd.DataFrame) -> None:
        """A function that looks its values up by date has others for the same bars, 28 years on and 28 years back."""
        varied, lost = table.nunique() > _FLAG_VALUES, table.notna().any()
        for shift in (_SAME_CALENDAR, -_SAME_CALENDAR):
            try:
                moved = (
                    self.compute(bars.set_axis(bars.index + shift)).reindex(columns=table.columns).set_axis(bars.index)
                )
            except UserError as error:
                if error.__cause__ and not isinstance(error.__cause__, KeyError):
                    return
                continue
            changed = _changed_columns(table, moved)
            with np.errstate(invalid="ignore", divide="ignore"):
                alike = table[changed].corrwith(moved[changed]).reindex(table.columns, fill_value=1) > 0.5
            lost &= moved.isna().all() | (varied & ~alike)
            if not lost.any():
                return
        raise self.function.error(
            f"the column {_named(table.columns[lost])} does not come from the bars that the "
            "function is given, so it may look ahead. Keep no earlier answer, and give any dated table under `extra`."
        )


def _unusual_days(bars: pd.DataFrame, first: int, last: int, rng: np.random.Generator) -> list[int]:
    """Where to cut so that the last row has a gap, a zero, a repeat or an extreme, each kind taken in turn."""
    values, cuts = (
        bars.iloc[:, rng.permutation(bars.shape[1])[:_COLUMNS_SEARCHED]].to_numpy(float),
        np.arange(1, len(bars) + 1),
    )
    moves = np.diff(values, axis=0, prepend=np.nan)
    steps = np.nan_to_num(moves / np.where(values == 0, np.nan, np.abs(values)))
    breaks = np.diff(bars.index.to_numpy(), append=bars.index[-1:]) > np.timedelta64(4, "D")
    kinds = [*(gaps for gaps in np.isnan(values).T if not gaps.all()), *(values == 0).T, *(moves == 0).T, breaks]
    inside = (cuts >= first) & (cuts <= last)
    found = [rng.permutation(cuts[kind & inside])[:4] for kind in kinds]
    found += [
        cuts[inside][[column.argmax(), column.argmin()]]
        for column in np.nan_to_num(np.hstack([values, steps])[inside]).T
    ]
    return list(dict.fromkeys(int(days[turn]) for turn in range(4) for days in found if turn < len(days)))


def _with_another_future(bars: pd.DataFrame, cut: int, rng: np.random.Generator) -> pd.DataFrame:
    """Wild days that are still valid bars: their level, body, range and every other column move apart."""
    history = bars.iloc[: cut + SHOCKED_DAYS]
    values = history.to_numpy(float, copy=True)
    future = values[cut:]
    future *= np.exp(rng.normal(0, 0.5, (len(future), 1)))
    shocks = np.exp(rng.normal(0, 0.5, future.shape))
    at = {
        name: np.flatnonzero(bars.columns.get_level_values(0) == name)
        for name in ("open", "high", "low", "close", "adj_close")
    }
    shocks[:, at["adj_close"]] = shocks[:, at["close"]]
    future *= shocks
    body = future[:, at["open"]], future[:, at["close"]]
    future[:, at["high"]] = np.maximum(*body) * np.maximum(shocks[:, at["high"]], 1)
    future[:, at["low"]] = np.minimum(*body) * np.minimum(shocks[:, at["low"]], 1)
    return pd.DataFrame(values, history.index, history.columns)


def _require_repeatable(function: OwnFunction, first: pd.DataFrame, second: pd.DataFrame) -> None:
    if changed := _changed_columns(first, second):
        raise function.error(f"{listing(changed)} differs between two calls on the same data. Seed its randomness.")


def _named(columns: Iterable[Any]) -> str:
    """A panel's columns are pairs of a name and a ticker."""
    return listing(dict.fromkeys(repr(name[0] if isinstance(name, tuple) else name) for name in columns), 3)


def _changed_columns(expected: pd.DataFrame, found: pd.DataFrame) -> list[str]:
    """Rounding differences aside."""
    values, others = expected.to_numpy(), found.reindex(columns=expected.columns).to_numpy()
    if np.array_equal(values, others, equal_nan=True):
        return []
    tolerance = 1e-9 * expected.abs().median().fillna(0).to_numpy() + 1e-15
    same = np.isclose(others, values, rtol=1e-7, atol=tolerance, equal_nan=True)
    return list(expected.columns[~same.all(axis=0)])
