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
_BARS = {"open", "high", "low", "close", "adjclose", "volume"}
_ANY_SERIES = re.compile(rf"(?i){UNNAMED}|prices?|data|history|closes?|bars|quotes|ohlcv?|.")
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
    # Positions in the prices, rising.
    rows: np.ndarray
    # Positions in `calendar`.
    days: np.ndarray
    calendar: np.ndarray
    values: pd.DataFrame

    def dates(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self.calendar[np.bincount(self.days, minlength=len(self.calendar)) > 0])

    def spacing(self) -> int:
        """The usual number of trading days between a ticker's scores."""
        return max(round(np.median(np.diff(self.rows))), 1) if len(self.rows) > 1 else 1


def read_scores(source: Any, habits: Habits, tickers: pd.Index) -> Scores:
    """`tickers` are those of the prices, which tell a wide table from one with several models."""
    table, assumed = read_dated_table(_one_column_a_variant(source), **habits.habits()).frame, []
    if "ticker" not in table:
        table = _with_tickers(table, tickers)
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
    table = table[["date", "ticker", *scored.columns[scored.any()]]]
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
    if headers.isin(tickers).mean() >= 0.5 and headers.is_unique:
        order = headers.argsort()
        codes = np.arange(len(headers), dtype=np.int32).repeat(len(table))
        dates, scores = np.tile(table["date"], len(headers)), table.iloc[:, 1:].to_numpy().T[order].ravel()
        long = {"date": dates, "ticker": pd.Categorical.from_codes(codes, headers[order]), "score": scores}
        return pd.DataFrame(long, copy=False)
    if len(tickers) > 1:
        raise UserError(
            f"it has no ticker column, and most of its headers ({listing(headers, 5)}) are not among the tickers of "
            f"the prices ({listing(tickers, 5)}). Spell them alike, add a ticker column, or give one series of prices."
        )
    table.insert(1, "ticker", pd.Categorical.from_codes(np.zeros(len(table), np.int8), tickers))
    return table


def match(scores: Scores, prices: pd.DataFrame, days_early: int = 0) -> Matched:
    """A score dated on a holiday waits for the next close. Each was known `days_early` before its date."""
    price_days, calendar = numbered(prices["date"])
    date_of, dates = numbered(scores.table["date"])
    day = calendar.searchsorted(dates)
    is_held = (day < len(calendar)) & (
        calendar[day.clip(max=len(calendar) - 1)] - dates <= np.timedelta64(_DAYS_TO_NEXT_CLOSE, "D")
    )
    day[~is_held] = -1
    if days_early and is_held.any():
        day[is_held] = _earlier(day[is_held], days_early)
    # One spare ticker and day stand for those that the prices lack.
    tickers, own = prices["ticker"].cat, scores.table["ticker"].cat
    row_of = np.full((len(tickers.categories) + 1, len(calendar) + 1), -1, np.int32)
    row_of[tickers.codes.to_numpy(), price_days] = np.arange(len(prices), dtype=np.int32)
    days = day.astype(np.int32)[date_of]
    rows = row_of[tickers.categories.get_indexer(own.categories)[own.codes.to_numpy()], days]
    found = np.flatnonzero(rows >= 0)
    if 2 * len(found) < len(rows):
        raise scores.mismatch(len(found), prices)
    if (np.diff(rows[found]) < 0).any():
        found = found[np.argsort(rows[found], kind="stable")]
    # Of several scores that wait for one close, the newest counts.
    found = found[np.diff(rows[found], append=-1) != 0]
    kept = slice(None) if len(found) == len(rows) and (np.diff(found) == 1).all() else found
    return Matched(rows[kept], days[kept], calendar, scores.table[scores.names].iloc[kept].reset_index(drop=True))


def _earlier(days: np.ndarray, horizon: int) -> np.ndarray:
    """Months differ in length, so where a scored date lies about a horizon back, that is when a score was made."""
    scored, back = np.unique(days), days - horizon
    following = scored[scored.searchsorted(back)]
    return np.where(following - back <= horizon // 4, following, back).clip(-1)
