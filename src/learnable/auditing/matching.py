"""Finds the row of prices that each score belongs to."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from learnable.config.study import Habits
from learnable.data.calendar import numbered
from learnable.data.files.dated import read_dated_table
from learnable.data.files.sheets import UNNAMED
from learnable.data.files.vocabulary import plain, ticker_of_cell
from learnable.errors import UserError, listing

# Columns that are saved beside predictions, and are none.
_NO_SCORES = re.compile(
    r"(label|actual|target|truth|realized|realised|fold|sample|ytrue|ytest|y)s?\d*|(actual|true|realized|realised).+"
)
_BARS = {"open", "high", "low", "close", "adjclose", "price", "volume"}
_ANY_SERIES = re.compile(rf"(?i){UNNAMED}|prices?|data|history|closes?|bars|quotes|ohlcv?|.")
_HINTS = {
    "conflicting duplicate": "Several models go side by side, a column for each.",
    "no column holds numbers": "Write calls such as buy and sell as 1 and -1.",
}
# A weekend and two holidays.
_DAYS_TO_NEXT_CLOSE = 4


class Scores(NamedTuple):
    # date, ticker and the columns to judge, by ticker and date
    table: pd.DataFrame
    assumed: list[str]

    @property
    def names(self) -> pd.Index:
        return self.table.columns.drop(["date", "ticker"])

    def mismatch(self, found: int, prices: pd.DataFrame) -> UserError:
        def described(table: pd.DataFrame, other: pd.DataFrame) -> str:
            tickers = pd.Index(table["ticker"].unique().astype(str))
            unmatched_first = tickers[tickers.isin(other["ticker"].unique()).argsort(kind="stable")]
            return (
                f"{listing(unmatched_first, 5)}, from {table['date'].min():%Y-%m-%d} to {table['date'].max():%Y-%m-%d}"
            )

        return UserError(
            f"only {found:,} of {len(self.table):,} match a price. The scores are of {described(self.table, prices)}. "
            f"The prices are of {described(prices, self.table)}. Spell the tickers alike, and give prices for the "
            "dates that are scored."
        )


class Matched(NamedTuple):
    # Positions in the prices.
    rows: np.ndarray
    # Positions in `calendar`.
    days: np.ndarray
    calendar: np.ndarray
    values: pd.DataFrame
    # The usual number of trading days between the scores' dates.
    spacing: int

    def dates(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self.calendar[np.bincount(self.days, minlength=len(self.calendar)) > 0])


def read_scores(source: Any, habits: Habits, tickers: pd.Index) -> Scores:
    """`tickers` are those of the prices, which tell a wide table from one with several models."""
    try:
        table, assumed = read_dated_table(_one_column_a_variant(source), **habits.habits()).frame, []
    except UserError as error:
        raise UserError(
            " ".join([str(error), *(hint for fault, hint in _HINTS.items() if fault in str(error))])
        ) from None
    if "ticker" not in table:
        table = _with_tickers(table, tickers)
        assumed += [f"each column is a forecast of {tickers[0]}"] * (table.shape[1] > 3 and tickers[0] != UNNAMED)
    held = table["ticker"].cat.categories
    if len(held) == len(tickers) == 1 and held[0] != tickers[0] and _may_be(tickers[0], held[0]):
        table["ticker"] = table["ticker"].cat.rename_categories(tickers)
        assumed.append(f"the prices are those of {held[0]}")
    names = table.columns.drop(["date", "ticker"])
    others = [name for name in names if _NO_SCORES.fullmatch(plain(name)) or plain(name) in _BARS]
    if 0 < len(others) < len(names):
        table = table.drop(columns=others)
        assumed.append(f"{listing(others)} {'is no prediction' if len(others) == 1 else 'are no predictions'}")
    scored = np.isfinite(table.iloc[:, 2:])
    if not scored.any(axis=None):
        raise UserError("no row has a number.")
    if len(empty := scored.columns[~scored.any()]):
        table = table.drop(columns=empty)
        assumed.append(f"what has no number ({listing(empty)}) is no try")
    return Scores(table if (kept := scored.any(axis=1)).all() else table[kept], assumed)


def _one_column_a_variant(source: Any) -> Any:
    """`Result.predictions` holds its variants one below the other."""
    keys = ["features", "selector", "model", "protocol"]
    if not isinstance(source, pd.DataFrame) or not {*keys, "ticker", "end", "score"} <= set(source):
        return source
    table = source.pivot_table("score", ["end", "ticker"], keys, observed=True).rename_axis(["date", "ticker"])
    several = source["protocol"].nunique() > 1
    names = [[part for part in key[: 3 + several] if part not in ("all", "none")] for key in table.columns]
    return table.set_axis([" / ".join(name) for name in names], axis=1)


def _may_be(name: str, ticker: str) -> bool:
    """Prices with no ticker column are named after their file."""
    words = re.split(r"[_ ]", Path(name).name.upper())
    return ticker in words or all(map(_ANY_SERIES.fullmatch, words))


def _with_tickers(table: pd.DataFrame, tickers: pd.Index) -> pd.DataFrame:
    headers = pd.Index([ticker_of_cell(name) for name in table.columns[1:]])
    if headers.isin(tickers).any() and headers.is_unique:
        order = headers.argsort()
        codes = np.arange(len(headers), dtype=np.int32).repeat(len(table))
        dates, scores = np.tile(table["date"], len(headers)), table.iloc[:, 1:].to_numpy().T[order].ravel()
        long = {"date": dates, "ticker": pd.Categorical.from_codes(codes, headers[order]), "score": scores}
        return pd.DataFrame(long, copy=False)
    if len(tickers) > 1:
        raise UserError(
            f"it has no ticker column, and its headers ({listing(headers, 5)}) are not among the tickers of "
            f"the prices ({listing(tickers, 5)}). Spell them alike, add a ticker column, or give one series of prices."
        )
    table.insert(1, "ticker", pd.Categorical.from_codes(np.zeros(len(table), np.int8), tickers))
    return table


def match(scores: Scores, prices: pd.DataFrame, one_calendar: bool, days_early: int = 0) -> Matched:
    """A score dated on a holiday waits for the next close. Each was known `days_early` before its date."""
    (price_days, calendar), (date_of, dates) = numbered(prices["date"]), numbered(scores.table["date"])
    # One spare ticker and day stand for those that the prices lack.
    tickers, own = prices["ticker"].cat, scores.table["ticker"].cat
    row_of = np.full((len(tickers.categories) + 1, len(calendar) + 1), -1, np.int32)
    row_of[tickers.codes.to_numpy(), price_days] = np.arange(len(prices), dtype=np.int32)
    calendars = [np.arange(len(calendar))] if one_calendar else [np.flatnonzero(rows >= 0) for rows in row_of[:-1]]
    places = [_on_calendar(dates, calendar[days], days_early) for days in calendars]
    spacing = min((np.median(gaps) for at in places if len(gaps := np.diff(np.unique(at[at >= 0])))), default=1)
    day_of = np.array([np.append(days, -1)[at] for days, at in zip(calendars, places, strict=True)], np.int32)
    ticker = tickers.categories.get_indexer(own.categories).astype(np.int32)[own.codes.to_numpy()]
    days = day_of[0 if one_calendar else ticker, date_of]
    rows = row_of[ticker, days]
    found = np.flatnonzero(rows >= 0)
    if 2 * len(found) < len(rows):
        raise scores.mismatch(len(found), prices)
    # Of several scores that wait for one close, the newest counts.
    found = found[np.diff(rows[found], append=-1) != 0]
    kept = slice(None) if len(found) == len(rows) else found
    values = scores.table[scores.names].iloc[kept].reset_index(drop=True)
    return Matched(rows[kept], days[kept], calendar, values, round(spacing))


def _on_calendar(dates: np.ndarray, calendar: np.ndarray, days_early: int) -> np.ndarray:
    """The position of the close at which each date's score is known, or -1."""
    day = calendar.searchsorted(dates)
    is_held = np.append(calendar, np.datetime64("NaT"))[day] - dates <= np.timedelta64(_DAYS_TO_NEXT_CLOSE, "D")
    day[~is_held] = -1
    if days_early and is_held.any():
        day[is_held] = _earlier(day[is_held], days_early)
    return day


def _earlier(days: np.ndarray, horizon: int) -> np.ndarray:
    """Months differ in length, so where a scored date lies about a horizon back, that is when a score was made."""
    scored, back = np.unique(days), days - horizon
    following = scored[scored.searchsorted(back)]
    return np.where(following - back <= horizon // 4, following, back).clip(-1)
