"""Finds the row of prices that each score belongs to."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.auditing.scores import Scores
from learnable.core.errors import UserError, listing
from learnable.data.calendar import numbered

# A weekend and two holidays.
_DAYS_TO_NEXT_CLOSE = 4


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


def unpriced_tickers(scores: Scores, prices: pd.DataFrame) -> list[str]:
    """Returns the scores' tickers that the prices lack."""
    return sorted(set(scores.table["ticker"].unique()) - set(prices["ticker"].unique()))


def mismatch(scores: Scores, prices: pd.DataFrame, found: int) -> UserError:
    """Returns the error for scores of which only `found` have a price, with the cause that explains most of them."""
    table = scores.table
    unpriced = unpriced_tickers(scores, prices)
    has_prices = ~table["ticker"].isin(unpriced)
    first = prices["date"].min()
    last = prices["date"].max()
    late = (has_prices & (table["date"] > last)).sum()
    early = (has_prices & (table["date"] < first)).sum()
    problem = (
        f"only {found:,} of {len(table):,} match a price. The scores run from {table['date'].min():%Y-%m-%d} to "
        f"{table['date'].max():%Y-%m-%d}, and the prices from {first:%Y-%m-%d} to {last:%Y-%m-%d}."
    )
    unmatched = len(table) - found
    if 2 * (~has_prices).sum() >= unmatched:
        unscored_first = sorted(prices["ticker"].unique(), key=set(table["ticker"].unique()).__contains__)
        return UserError(
            f"{problem} The prices lack the tickers {listing(unpriced, 5)}, and have {listing(unscored_first, 5)}.",
            "Spell the tickers alike.",
        )
    if 2 * late >= unmatched:
        return UserError(
            f"{problem} {late:,} of the forecasts lie after the last price, so their outcome is not known yet.",
            "Give later prices, or forecasts that were made for dates now past.",
        )
    if 2 * early >= unmatched:
        return UserError(f"{problem} {early:,} of them lie before the first price.", "Give earlier prices.")
    return UserError(problem, "Give each ticker's prices for the dates on which it is scored.")


def match(scores: Scores, prices: pd.DataFrame, one_calendar: bool, days_early: int = 0) -> Matched:
    """A score dated on a holiday waits for the next close. Each was known `days_early` before its date."""
    price_days, calendar = numbered(prices["date"])
    date_of, dates = numbered(scores.table["date"])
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
        raise mismatch(scores, prices, len(found))
    # Of several scores that wait for one close, the newest counts.
    found = found[np.diff(rows[found], append=-1) != 0]
    kept = slice(None) if len(found) == len(rows) else found
    values = scores.table[scores.names].iloc[kept].reset_index(drop=True)
    return Matched(rows[kept], days[kept], calendar, values, round(spacing))


def _on_calendar(dates: np.ndarray, calendar: np.ndarray, days_early: int) -> np.ndarray:
    """The position of the close at which each date's score is known, or -1."""
    day = calendar.searchsorted(dates)
    is_held = np.append(calendar, np.datetime64("NaT", "ms"))[day] - dates <= np.timedelta64(_DAYS_TO_NEXT_CLOSE, "D")
    day[~is_held] = -1
    if days_early and is_held.any():
        day[is_held] = _earlier(day[is_held], days_early)
    return day


def _earlier(days: np.ndarray, horizon: int) -> np.ndarray:
    """Months differ in length, so where a scored date lies about a horizon back, that is when a score was made."""
    scored, back = np.unique(days), days - horizon
    following = scored[scored.searchsorted(back)]
    return np.where(following - back <= horizon // 4, following, back).clip(-1)
