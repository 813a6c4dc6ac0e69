"""Finds the row of prices that each score belongs to."""

from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.auditing.scores import Scores
from learnable.core.errors import UserError, listing
from learnable.data.arrays import blocks, codes_of, count_codes, distinct_tickers, pick_rows
from learnable.data.calendar import numbered

# A weekend and two holidays.
_LONGEST_WAIT = np.timedelta64(4, "D")
# In place of a position, where there is none.
_NONE = -1


class Matched(NamedTuple):
    """The scores that have a price, by ticker and date."""

    # Each score's position in the prices.
    rows: np.ndarray
    # Each score's position in `calendar`.
    days: np.ndarray
    # The distinct dates of the prices.
    calendar: np.ndarray
    values: pd.DataFrame
    # The usual number of trading days between the scores' dates.
    spacing: int

    def scored_days(self) -> np.ndarray:
        """Returns the positions in `calendar` that have a score."""
        return np.flatnonzero(count_codes(self.days, len(self.calendar)))

    def dates(self) -> pd.DatetimeIndex:
        """Returns the dates that have a score."""
        return pd.DatetimeIndex(self.calendar[self.scored_days()])

    def after(self, day: date) -> Matched:
        """Returns the scores that were known after this day, and refuses if there are none."""
        is_later = self.calendar[self.days] > np.datetime64(day)
        if not is_later.any():
            raise UserError(
                f"no score is later than {day}. The last is of {self.dates()[-1]:%Y-%m-%d}.",
                "Give predictions for the dates after training.",
                setting="trained_until",
            )
        return self._replace(
            rows=self.rows[is_later], days=self.days[is_later], values=pick_rows(self.values, is_later)
        )


def unpriced_tickers(scores: Scores, prices: pd.DataFrame) -> list[str]:
    """Returns the scores' tickers that the prices lack."""
    return sorted(set(distinct_tickers(scores.table["ticker"])) - set(distinct_tickers(prices["ticker"])))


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
        scored = set(table["ticker"].unique())
        unscored_first = sorted(prices["ticker"].unique(), key=lambda ticker: ticker in scored)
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
    """Returns the scores that have a price. One that is dated on a holiday waits for the next close.

    Each was known `days_early` trading days before its date. Without `one_calendar`, each ticker has its own days.
    """
    price_rows, calendar = _price_rows(prices)
    date_positions, dates = numbered(scores.table["date"])

    if one_calendar:
        calendars = [np.arange(len(calendar))]
    else:
        calendars = [np.flatnonzero(rows != _NONE) for rows in price_rows[:-1]]
    # (calendars, dates): the day on which a score of each date is known.
    known_on = np.empty((len(calendars), len(dates)), np.int32)
    spacings = []
    for number, own_days in enumerate(calendars):
        closes = _next_closes(dates, calendar[own_days], days_early)
        known_on[number] = np.append(own_days, _NONE)[closes]
        gaps = np.diff(np.unique(closes[closes != _NONE]))
        if len(gaps):
            spacings.append(np.median(gaps))

    score_tickers = scores.table["ticker"]
    score_codes = codes_of(score_tickers)
    price_code_of = prices["ticker"].cat.categories.get_indexer(score_tickers.cat.categories)
    days = np.empty(len(score_codes), np.int32)
    rows = np.empty(len(score_codes), np.int32)
    for block in blocks(len(score_codes)):
        price_codes = price_code_of.take(score_codes[block])
        if one_calendar:
            days[block] = known_on[0].take(date_positions[block])
        else:
            days[block] = known_on[price_codes, date_positions[block]]
        rows[block] = price_rows[price_codes, days[block]]
    del price_rows, date_positions

    kept = rows != _NONE
    found = np.count_nonzero(kept)
    if 2 * found < len(rows):
        raise mismatch(scores, prices, int(found))
    kept[kept] = _is_last_of_run(rows[kept])
    values = scores.table[scores.names].reset_index(drop=True)
    if not kept.all():
        rows = rows[kept]
        days = days[kept]
        values = pick_rows(values, kept)
    return Matched(rows, days, calendar, values, round(min(spacings, default=1)))


def _price_rows(prices: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Returns a (tickers, days) array of positions in the prices, and the dates of those days.

    It ends in a spare ticker and a spare day with no price, which is where an index of `_NONE` leads.
    """
    days, calendar = numbered(prices["date"])
    codes = codes_of(prices["ticker"])
    rows = np.full((len(prices["ticker"].cat.categories) + 1, len(calendar) + 1), _NONE, np.int32)
    for block in blocks(len(prices)):
        rows[codes[block], days[block]] = np.arange(block.start, block.stop, dtype=np.int32)
    return rows, calendar


def _is_last_of_run(rows: np.ndarray) -> np.ndarray:
    """Returns which scores count: of several that wait for one close, the newest."""
    is_last = np.ones(len(rows), bool)
    is_last[:-1] = rows[:-1] != rows[1:]
    return is_last


def _next_closes(dates: np.ndarray, calendar: np.ndarray, days_early: int) -> np.ndarray:
    """Returns the position in the calendar of the close at which each date's score is known, or `_NONE`."""
    closes = calendar.searchsorted(dates)
    waits = np.append(calendar, np.datetime64("NaT", "ms"))[closes] - dates
    has_a_close = waits <= _LONGEST_WAIT
    closes[~has_a_close] = _NONE
    if days_early and has_a_close.any():
        closes[has_a_close] = _a_horizon_earlier(closes[has_a_close], days_early)
    return closes


def _a_horizon_earlier(days: np.ndarray, horizon: int) -> np.ndarray:
    """Returns the days on which the scores for these days were made, or `_NONE` before the first price.

    Months differ in length, so where a scored day lies about a horizon back, that is the one.
    """
    scored = np.unique(days)
    earlier = days - horizon
    next_scored = scored[scored.searchsorted(earlier)]
    is_about_then = next_scored - earlier <= horizon // 4
    return np.where(is_about_then, next_scored, earlier).clip(_NONE)
