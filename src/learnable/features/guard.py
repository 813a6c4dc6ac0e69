"""Refuses a user's function that sees what it must not. docs/own-ideas.md says what this catches.

A cut is a number of rows. The function is run on the rows before a cut, and again with made-up rows after it. If it
uses only the past, its values before the cut are those that it gives on the whole history.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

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
# A column with no more distinct values than this is a flag, or a count.
_FLAG_VALUES = 20
_COLUMNS_SEARCHED = 60
_CUTS_OF_A_KIND = 4
_LONG_WEEKEND = np.timedelta64(4, "D")
# The standard deviation of the log of each made-up move.
_SHOCK = 0.5


def checked_windows(function: OwnFunction, prices: np.ndarray) -> pd.DataFrame:
    """Returns the function's features of each window. Refuses them if one window's depend on the others."""
    count = min(ROWS_RECOMPUTED, len(prices) // 2 + 1)
    rows = np.random.default_rng(0).permutation(len(prices))[:count]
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
    # Calls the function on some bars, and returns a row for each.
    compute: Callable[[pd.DataFrame], pd.DataFrame]
    # How many cuts are drawn at random. Up to four times as many more are made on telling days.
    cuts: int = CUTS
    horizon: int = 0

    def checked(self, bars: pd.DataFrame, days: pd.Series) -> pd.DataFrame:
        """Returns the function's values on all the bars. Refuses them if they look ahead on `days`, the ones in use."""
        rng = np.random.default_rng(0)
        # The cut just after each of the days.
        possible = bars.index.get_indexer(days) + 1
        first = possible[0]
        last = possible[-1]
        # Drawn at random, so that no weekly or monthly rhythm can hide.
        cuts = set(rng.choice(possible, self.cuts))
        cuts.update(_cuts_after_unusual_days(bars, first, last, rng)[: 2 * self.cuts])
        # Before the whole history: whatever the function remembers, it has not yet seen a later day.
        trials = self._trials(bars, cuts | {first, last}, rng)

        table = self.compute(bars)
        _require_repeatable(self.function, table, self.compute(bars))
        self._require_values_from_bars(bars, table)

        # A column that flags rare events shows its hand only on those days, so each one's extremes are cut too.
        extremes = rng.permutation(_cuts_after_extremes(table, possible))[: 2 * self.cuts]
        trials += self._trials(bars, set(extremes.tolist()) - cuts, rng)
        for trial in trials:
            self._require_same_values(table, trial)
        return table

    def _trials(self, bars: pd.DataFrame, cuts: set[int], rng: np.random.Generator) -> list[pd.DataFrame]:
        """Returns the last values before each cut, shortest history first: with no future, and with another."""
        trials = []
        for cut in sorted(cuts):
            seen = cut + self.horizon
            compared = slice(max(cut - DAYS_COMPARED, 0), cut)
            for history in (bars.iloc[:seen], _with_another_future(bars, seen, rng)):
                # A copy, since the function may write to the same frame when it is next called.
                trials.append(self.compute(history).iloc[compared].copy())
        return trials

    def _require_same_values(self, table: pd.DataFrame, trial: pd.DataFrame) -> None:
        """Refuses the function if a trial's values are not those of the whole history."""
        changed = _changed_columns(table.loc[trial.index], trial)
        if not changed:
            return
        further = f" more than {self.horizon} days" if self.horizon else ""
        raise self.function.error(
            f"the column {_named(changed)} looks{further} ahead: its values up to "
            f"{trial.index[-1]:%Y-%m-%d} change with the days{further} after that one. Use no centred window, "
            "negative shift, backfill or interpolation, no mean or rank over the whole sample, and no cache."
        )

    def _require_values_from_bars(self, bars: pd.DataFrame, table: pd.DataFrame) -> None:
        """Refuses a function that looks its values up by date: it has others for the same bars, 28 years on or back."""
        is_varied = table.nunique() > _FLAG_VALUES
        is_suspect = table.notna().any()
        for shift in (_SAME_CALENDAR, -_SAME_CALENDAR):
            try:
                moved = self.compute(bars.set_axis(bars.index + shift))
            except UserError as error:
                # A KeyError is how a look-up by date fails. Any other failure of the function's says nothing.
                if error.__cause__ and not isinstance(error.__cause__, KeyError):
                    return
                continue
            moved = moved.reindex(columns=table.columns).set_axis(bars.index)
            is_empty = moved.isna().all()
            is_suspect &= is_empty | (is_varied & ~_are_alike(table, moved))
            if not is_suspect.any():
                return
        raise self.function.error(
            f"the column {_named(table.columns[is_suspect])} does not come from the bars that the "
            "function is given, so it may look ahead. Keep no earlier answer, and give any dated table under `extra`."
        )


def _are_alike(table: pd.DataFrame, other: pd.DataFrame) -> pd.Series:
    """Returns, for each column, whether it is the same in both tables or well correlated."""
    changed = _changed_columns(table, other)
    with np.errstate(invalid="ignore", divide="ignore"):
        correlations = table[changed].corrwith(other[changed])
    return correlations.reindex(table.columns, fill_value=1) > 0.5


def _cuts_after_extremes(table: pd.DataFrame, possible: np.ndarray) -> list[int]:
    """Returns the cuts, among those possible, just after each column's highest value and its lowest."""
    by_cut = table.iloc[possible - 1].set_axis(possible).dropna(axis=1, how="all")
    return [*by_cut.idxmax(), *by_cut.idxmin()]


def _cuts_after_unusual_days(bars: pd.DataFrame, first: int, last: int, rng: np.random.Generator) -> list[int]:
    """Returns cuts from `first` to `last` whose last row has a gap, a zero, a repeat or an extreme.

    The kinds take turns, so that the start of the list has some of each.
    """
    searched = rng.permutation(bars.shape[1])[:_COLUMNS_SEARCHED]
    values = bars.iloc[:, searched].to_numpy(float)
    changes = np.diff(values, axis=0, prepend=np.nan)
    relative_changes = np.nan_to_num(changes / np.where(values == 0, np.nan, np.abs(values)))
    until_next_day = np.diff(bars.index.to_numpy(), append=bars.index[-1:])

    # Each kind is a flag for each row.
    kinds = [is_missing for is_missing in np.isnan(values).T if not is_missing.all()]
    kinds.extend((values == 0).T)
    kinds.extend((changes == 0).T)
    kinds.append(until_next_day > _LONG_WEEKEND)

    cuts = np.arange(1, len(bars) + 1)
    in_range = (cuts >= first) & (cuts <= last)
    by_kind = [rng.permutation(cuts[kind & in_range])[:_CUTS_OF_A_KIND] for kind in kinds]
    for column in np.nan_to_num(np.hstack([values, relative_changes])[in_range]).T:
        by_kind.append(cuts[in_range][[column.argmax(), column.argmin()]])

    in_turn = []
    for turn in range(_CUTS_OF_A_KIND):
        in_turn += [int(found[turn]) for found in by_kind if turn < len(found)]
    return list(dict.fromkeys(in_turn))


def _with_another_future(bars: pd.DataFrame, cut: int, rng: np.random.Generator) -> pd.DataFrame:
    """Returns the bars up to the cut, and then wild ones that are still valid.

    Their level, body, range and every other column move apart.
    """
    history = bars.iloc[: cut + SHOCKED_DAYS]
    values = history.to_numpy(float, copy=True)
    # A panel has a column of each field for each ticker.
    fields = bars.columns.get_level_values(0).to_numpy()
    open_, high, low, close, adj_close = (fields == name for name in ("open", "high", "low", "close", "adj_close"))

    # A view: changing it changes `values`.
    future = values[cut:]
    future *= np.exp(rng.normal(0, _SHOCK, (len(future), 1)))
    shocks = np.exp(rng.normal(0, _SHOCK, future.shape))
    shocks[:, adj_close] = shocks[:, close]
    future *= shocks
    future[:, high] = np.maximum(future[:, open_], future[:, close]) * np.maximum(shocks[:, high], 1)
    future[:, low] = np.minimum(future[:, open_], future[:, close]) * np.minimum(shocks[:, low], 1)
    return pd.DataFrame(values, history.index, history.columns)


def _require_repeatable(function: OwnFunction, first: pd.DataFrame, second: pd.DataFrame) -> None:
    """Refuses the function if two calls on the same data gave different values."""
    if changed := _changed_columns(first, second):
        raise function.error(f"{listing(changed)} differs between two calls on the same data. Seed its randomness.")


def _named(columns: Iterable[Hashable]) -> str:
    """Returns the first few of the columns' names, for a message."""
    # A panel's columns are pairs of a name and a ticker.
    names = [column[0] if isinstance(column, tuple) else column for column in columns]
    return listing(dict.fromkeys(map(repr, names)), 3)


def _changed_columns(expected: pd.DataFrame, found: pd.DataFrame) -> list[Hashable]:
    """Returns the columns of `expected` that `found` lacks, or in which it differs by more than rounding."""
    if not found.columns.equals(expected.columns):
        found = found.reindex(columns=expected.columns)
    expected_values = expected.to_numpy()
    found_values = found.to_numpy()
    if np.array_equal(expected_values, found_values, equal_nan=True):
        return []
    typical_size = expected.abs().median().fillna(0).to_numpy()
    same = np.isclose(found_values, expected_values, rtol=1e-7, atol=1e-9 * typical_size + 1e-15, equal_nan=True)
    return list(expected.columns[~same.all(axis=0)])
