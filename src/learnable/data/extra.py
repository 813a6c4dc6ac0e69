"""Joins the tables under `extra` to trading days, as they were known on each."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.config.study import Extra, Forecasting
from learnable.core.errors import Option, UserError, listing, options_under
from learnable.core.notes import Note
from learnable.core.panel import Panel
from learnable.data.files.advice import NoSuchColumn
from learnable.data.files.dated import read_dated_table
from learnable.data.frames import of_table, settled

# A value is carried for this many of its table's recent spacings, and a week more.
SPACINGS_CARRIED = 1.5
# A month's first trading day is mostly by the 4th. After a week's holiday, as in China, it is by the 12th.
_USUAL_FIRST_DAY = 4
_LATEST_FIRST_DAY = 12
# These change on firsts, and are known then. `rf` is the bill rate of French's daily files.
_KNOWN_ON_FIRSTS = ("year", "quarter", "month", "rf")
_FEWEST_MONTHS = 3
_FEWEST_CHANGES = 6


class ExtraTable(NamedTuple):
    rows: pd.DataFrame
    settings: Extra
    name: str
    notes: list[Note]

    @property
    def columns(self) -> list[str]:
        """The names by which features know its columns."""
        return [f"{self.name}_{column}" for column in self.rows.columns.drop(["date", "ticker"], errors="ignore")]

    def as_of(self, calendar: pd.DatetimeIndex, tickers: pd.Index) -> dict[str, np.ndarray]:
        """Returns each column by name, as (days, tickers) values that were known on those days."""
        rows = self.rows
        days = _days(calendar)
        dates = _days(rows["date"])
        # A table with no tickers holds for all of them.
        width = 1
        columns = np.zeros(len(rows), int)
        if "ticker" in rows:
            width = len(tickers)
            columns = tickers.get_indexer(rows["ticker"].cat.categories).astype(np.int32)[rows["ticker"].cat.codes]
        fields = {}
        for name in rows.columns.drop(["date", "ticker"], errors="ignore"):
            values = rows[name].to_numpy()
            is_used = (columns >= 0) & np.isfinite(values)
            # A slice spares a large table its copies.
            used = slice(None) if is_used.all() else is_used
            known = _known_on(days, width, dates[used], columns[used], values[used], self.settings)
            fields[f"{self.name}_{name}"] = np.broadcast_to(known, (len(days), len(tickers)))
        return fields


def on_one_calendar(panel: Panel, tables: list[ExtraTable]) -> Panel:
    """Returns the panel with the tables' columns as fields. A lag counts the panel's rows."""
    for table in tables:
        panel = panel.with_fields(table.as_of(panel.times, panel.tickers))
    return panel


def on_own_calendars(panel: Panel, tables: list[ExtraTable]) -> Panel:
    """Returns the panel with the tables' columns as fields. A lag counts each ticker's own bars."""
    fields = {name: np.full(panel.present.shape, np.nan) for table in tables for name in table.columns}
    for column, has_bar in enumerate(panel.present.T):
        for table in tables:
            for name, values in table.as_of(panel.times[has_bar], panel.tickers[[column]]).items():
                fields[name][has_bar, column] = values[:, 0]
    return panel.with_fields(fields)


def read_extra(study: Forecasting, panel: Panel) -> list[ExtraTable]:
    """Returns the study's tables under `extra`, with their tickers spelled as the panel's."""
    tables = []
    for name, extra in study.extra.items():
        with options_under("extra", name, extra.file):
            tables.append(_read_table(name, extra, panel))
    return tables


def _read_table(name: str, extra: Extra, panel: Panel) -> ExtraTable:
    tickers = list(panel.tickers)
    try:
        rows, notes = read_dated_table(extra.file, **extra.reader_options(), tickers=tickers)
    except NoSuchColumn as error:
        error.advice = (*error.advice, " For a ranking, a table of each ticker's sector goes under `groups`.")
        raise
    if taken := [column for column in panel.fields if column.startswith(f"{name}_")]:
        raise UserError(f"the prices have the column {taken[0]} already.", "Give the table another name.")
    if "ticker" in rows and not (held := rows["ticker"].cat.categories).isin(tickers).any():
        if len(held) > 1:
            raise UserError(f"none of its tickers ({listing(held, 5)}) is in the prices ({listing(tickers, 5)}).")
        rows = rows.drop(columns="ticker")
        notes = [*notes, settled(f"it is of {held[0]}, which is not studied, so its values hold for every ticker")]
    if extra.lag is None:
        _require_no_firsts(rows)
    return ExtraTable(rows, extra, name, of_table(f"extra.{name}", notes))


def _require_no_firsts(rows: pd.DataFrame) -> None:
    """Refuses monthly figures that are dated on the month's first day, weeks before they can be known."""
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
    """Returns whether the column's new values come on firsts. On the other days it may be blank, or repeat."""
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
    days: np.ndarray, width: int, dates: np.ndarray, columns: np.ndarray, values: np.ndarray, extra: Extra
) -> np.ndarray:
    """Returns (days, width): the newest value known on each day. The rows are in order of date within each column."""
    # A spare last row takes whatever becomes known after the last day.
    shape = (len(days) + 1, width)
    if not len(dates):
        return np.full(shape, np.nan)[:-1]
    first_day = _first_known(days, dates, 1 if extra.lag is None else extra.lag)
    if not extra.carry:
        joined = np.full(shape, np.nan)
        first_day[dates < days[0]] = len(days)
        # Of several rows that become known on one day, the newest is assigned last.
        joined[first_day, columns] = values
        return joined[:-1]
    known_since = np.where(dates < days[0], dates, days[first_day.clip(max=len(days) - 1)])
    expiry = known_since + 7 + SPACINGS_CARRIED * _recent_spacing(dates, columns)
    newest = np.full(shape, -1)
    np.maximum.at(newest, (first_day, columns), np.arange(len(dates)))
    newest = np.maximum.accumulate(newest)[:-1]
    return np.where((newest >= 0) & (days[:, None] <= expiry[newest]), values[newest], np.nan)


def _first_known(days: np.ndarray, dates: np.ndarray, lag: int) -> np.ndarray:
    """Returns the position in `days` from which each date's row is known."""
    # The rows may be millions, and their dates only thousands.
    span = np.arange(dates.min(), dates.max() + 1)
    # With no lag, a row dated on a holiday waits for the next trading day.
    first = np.searchsorted(days, span, "right") + lag - 1 if lag else np.searchsorted(days, span)
    return first.clip(max=len(days)).astype(np.int32)[dates - dates.min()]


def _recent_spacing(dates: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Returns the usual days between rows, from earlier ones alone. So no later row changes how long a value lives."""
    gaps = pd.Series(np.diff(dates, prepend=0)).where(np.diff(columns, prepend=-1) == 0)
    medians = gaps.groupby(columns).rolling(5, min_periods=1).median()
    return medians.droplevel(0).sort_index().fillna(0).to_numpy()
