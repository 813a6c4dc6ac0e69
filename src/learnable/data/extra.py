"""Joins the tables under `extra` to trading days, as they were known on each."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.config.study import Extra, Forecasting
from learnable.data.files.dated import read_dated_table
from learnable.errors import UserError, listing

# A value is carried for this many of its table's recent spacings, and a week more.
SPACINGS_CARRIED = 1.5
_MONTH = 25


class Table(NamedTuple):
    rows: pd.DataFrame
    settings: Extra
    name: str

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
    tables, tickers = [], prices["ticker"].unique()
    for name, extra in study.extra.items():
        try:
            rows = read_dated_table(extra.file, **extra.habits()).frame
        except UserError as error:
            raise UserError(f"extra.{name}: {error}") from None
        if taken := [column for column in prices if column.startswith(f"{name}_")]:
            raise UserError(
                f"extra.{name}: the prices have the column {taken[0]} already. Give the table another name."
            )
        if "ticker" in rows and not (held := rows["ticker"].cat.categories).isin(tickers).any():
            if len(held) > 1:
                raise UserError(
                    f"extra.{name}: none of its tickers ({listing(held, 5)}) is in the prices ({listing(tickers, 5)})."
                )
            # The prices of something else hold for every ticker.
            rows = rows.drop(columns="ticker")
        dates = pd.DatetimeIndex(rows["date"].unique()).sort_values()
        if extra.lag is None and len(dates) > 2 and (dates.day == 1).all() and np.diff(_days(dates)).min() >= _MONTH:
            raise UserError(
                f"extra.{name}.lag: every row is dated the first of a month, as figures for a whole month or quarter "
                "often are. Set `lag` to the trading days until a row is published, such as 35 for a monthly average."
            )
        tables.append(Table(rows, extra, name))
    return tables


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
