"""Joins the tables under `extra` to trading days, as they were known on each."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.config.study import Extra, Forecasting
from learnable.core.errors import Option, UserError, listing, options_under
from learnable.data.files.dated import read_dated_table
from learnable.data.frames import Note, of_table, settled

# A value is carried for this many of its table's recent spacings, and a week more.
SPACINGS_CARRIED = 1.5
# A month's first trading day is mostly by the 4th. After a week's holiday, as in China, it is by the 12th.
_USUAL_FIRST_DAY, _LATEST_FIRST_DAY = 4, 12
# These change on firsts, and are known then. `rf` is the bill rate of French's daily files.
_KNOWN_ON_FIRSTS = ("year", "quarter", "month", "rf")
_FEWEST_MONTHS, _FEWEST_CHANGES = 3, 6


class Table(NamedTuple):
    rows: pd.DataFrame
    settings: Extra
    name: str
    notes: list[Note]

    @property
    def columns(self) -> list[str]:
        """The names by which features know its columns."""
        return [f"{self.name}_{column}" for column in self.rows.columns.drop(["date", "ticker"], errors="ignore")]

    def as_of(self, calendar: pd.DatetimeIndex, tickers: pd.Index) -> Iterator[tuple[str, np.ndarray]]:
        """Each column's name and its (days, tickers) values."""
        rows, days = self.rows, _days(calendar)
        if "ticker" in rows:
            place = tickers.get_indexer(rows["ticker"].cat.categories).astype(np.int32)[rows["ticker"].cat.codes]
        else:
            place = np.zeros(len(rows), int)
        dates, width = _days(rows["date"]), len(tickers) if "ticker" in rows else 1
        for column in rows.columns.drop(["date", "ticker"], errors="ignore"):
            values = rows[column].to_numpy()
            known = (place >= 0) & np.isfinite(values)
            known = slice(None) if known.all() else known
            joined = _known_on(days, width, dates[known], place[known], values[known], self.settings)
            yield f"{self.name}_{column}", np.broadcast_to(joined, (len(days), len(tickers)))


def read_extra(study: Forecasting, prices: pd.DataFrame) -> list[Table]:
    tables = []
    for name, extra in study.extra.items():
        with options_under("extra", name, extra.file):
            tables.append(_read_table(name, extra, prices))
    return tables


def _read_table(name: str, extra: Extra, prices: pd.DataFrame) -> Table:
    tickers = [str(ticker) for ticker in prices["ticker"].unique()]
    rows, notes = read_dated_table(extra.file, **extra.habits(), tickers=tickers)
    if taken := [column for column in prices if column.startswith(f"{name}_")]:
        raise UserError(f"the prices have the column {taken[0]} already.", "Give the table another name.")
    if "ticker" in rows and not (held := rows["ticker"].cat.categories).isin(tickers).any():
        if len(held) > 1:
            raise UserError(f"none of its tickers ({listing(held, 5)}) is in the prices ({listing(tickers, 5)}).")
        rows = rows.drop(columns="ticker")
        notes = [*notes, settled(f"it is of {held[0]}, which is not studied, so its values hold for every ticker")]
    if extra.lag is None:
        _require_no_firsts(rows)
    return Table(rows, extra, name, of_table(f"extra.{name}", notes))


def _require_no_firsts(rows: pd.DataFrame) -> None:
    """A figure for a whole month is often dated on its first day, weeks before it is known."""
    columns = rows.columns.drop(["date", "ticker"], errors="ignore")
    early = [column for column in columns if _comes_on_firsts(rows, column)]
    if not early:
        return
    if (rows["date"].dt.day == 1).all():
        problem = "every row is dated the first of a month"
    else:
        problem = f"every new value of {listing(early, 5)} is dated the first of a month, or its first trading day"
    raise UserError(
        f"{problem}, as figures for a whole month or quarter often are.",
        "Set the trading days until a row is published, such as ",
        Option("lag", 35),
        " for a monthly average, or ",
        Option("lag", 1),
        " if it was known on its date.",
        setting="lag",
    )


def _comes_on_firsts(rows: pd.DataFrame, column: str) -> bool:
    """The column may be blank on the other days, or repeat its value on them."""
    values = rows[column].to_numpy()
    held = np.flatnonzero(np.isfinite(values))
    dates = pd.DatetimeIndex(rows["date"].iloc[held].unique())
    if (dates.day == 1).all():
        return len(dates) >= _FEWEST_MONTHS
    if column in _KNOWN_ON_FIRSTS:
        return False
    is_new = np.diff(values[held]) != 0
    if "ticker" in rows:
        is_new &= np.diff(rows["ticker"].cat.codes.to_numpy()[held]) == 0
    changes = pd.DatetimeIndex(rows["date"].iloc[held[1:][is_new]].unique())
    if len(changes) < _FEWEST_CHANGES:
        return False
    return bool((changes.day <= _USUAL_FIRST_DAY).mean() >= 2 / 3 and changes.day.max() <= _LATEST_FIRST_DAY)


def _days(dates: pd.Series | pd.DatetimeIndex) -> np.ndarray:
    return dates.to_numpy().astype("datetime64[D]").astype(np.int32)


def _known_on(
    days: np.ndarray, width: int, dates: np.ndarray, place: np.ndarray, values: np.ndarray, extra: Extra
) -> np.ndarray:
    """The rows are in order of date within each place."""
    joined, lag = np.full((len(days) + 1, width), np.nan), 1 if extra.lag is None else extra.lag
    if not len(dates):
        return joined[:-1]
    span = np.arange(dates.min(), dates.max() + 1)
    first = np.searchsorted(days, span, "right") + lag - 1 if lag else np.searchsorted(days, span)
    first = first.clip(max=len(days)).astype(np.int32)[dates - dates.min()]
    if not extra.carry:
        # Of several rows that become known on one day, the newest is assigned last.
        first[dates < days[0]] = len(days)
        joined[first, place] = values
        return joined[:-1]
    gaps = pd.Series(np.diff(dates, prepend=0)).where(np.diff(place, prepend=-1) == 0)
    # From earlier rows alone, so that no later one changes how long a value lives.
    spacing = gaps.groupby(place).rolling(5, min_periods=1).median().droplevel(0).sort_index().fillna(0).to_numpy()
    since = np.where(dates < days[0], dates, days[first.clip(max=len(days) - 1)])
    expiry = since + 7 + SPACINGS_CARRIED * spacing
    latest = np.full(joined.shape, -1)
    np.maximum.at(latest, (first, place), np.arange(len(dates)))
    latest = np.maximum.accumulate(latest)[:-1]
    return np.where((latest >= 0) & (days[:, None] <= expiry[latest]), values[latest], np.nan)
