"""The trading day of each time stamp."""

import numpy as np
import pandas as pd

from learnable.core.errors import Option, UserError
from learnable.data.arrays import FRIDAY, MONDAY, SATURDAY, SUNDAY, are_whole_days, run_starts, weekdays

# In milliseconds.
DAY = 86_400_000
_HOUR = DAY // 24
_JITTER = _HOUR // 60
# In UTC, no exchange's next day begins before this.
_EARLIEST_MIDNIGHT = 10 * _HOUR
# With no zone, an earlier time may be the close of an exchange that trades from Sunday to Thursday.
_EVENING = 18 * _HOUR
_NEW_YORK_OPENS = (13.5 * _HOUR, 14.5 * _HOUR)


def trading_days(
    stamps: np.ndarray, in_utc: bool, codes: np.ndarray, tickers: list[str], timezone: str | None
) -> np.ndarray:
    """Returns each stamp's day, settled for each ticker, since one file may hold several exchanges.

    The stamps are milliseconds since 1970, and `codes` are positions in `tickers`.
    """
    if are_whole_days(stamps.view("datetime64[ms]")):
        return stamps.view("datetime64[ms]")
    days = np.empty_like(stamps)
    order = np.argsort(codes, kind="stable")
    for rows in np.split(order, run_starts(codes[order])[1:]):
        days[rows] = _days_of(tickers[codes[rows[0]]], stamps[rows], in_utc, timezone)
    return (days * DAY).view("datetime64[ms]")


def _days_of(ticker: str, stamps: np.ndarray, in_utc: bool, timezone: str | None) -> np.ndarray:
    """Returns the day numbers of one ticker's stamps."""
    times, counts = np.unique(stamps % DAY, return_counts=True)
    usual = times[counts.argmax()]
    if not times.any() or (not in_utc and 0 < usual < _EVENING):
        return stamps // DAY
    # Daylight saving moves the usual time, perhaps across midnight. A live quote's time is its own.
    drift = (stamps - usual + DAY // 2) % DAY - DAY // 2
    regular = (abs(drift) <= 2 * _HOUR) & ((drift + _JITTER) % (_HOUR // 2) <= 2 * _JITTER)
    days = np.where(regular, stamps - drift, stamps) // DAY
    shift = _shift_by_weekdays(days[regular], usual, times)
    if shift is None and in_utc and timezone:
        local = pd.to_datetime(stamps, unit="ms", utc=True).tz_convert(timezone).tz_localize(None)
        return local.to_numpy("datetime64[D]").view(np.int64)
    if shift is None:
        shift = _shift_by_time(usual, times)
    if shift is None and in_utc:
        raise UserError(
            f"{ticker} is stamped in UTC, as in {pd.Timestamp(stamps[0], unit='ms')}, and its weekdays do not show "
            "whether that is the trading day or the one before.",
            "Set its exchange's zone, such as ",
            Option("timezone", "Asia/Tokyo"),
            ", or ",
            Option("timezone", "UTC"),
            " to keep the dates as they stand.",
        )
    return np.where(regular, days + (shift or 0), days)


def _shift_by_weekdays(days: np.ndarray, usual: int, times: np.ndarray) -> int | None:
    """Returns the days to add, if the weekdays show it: a week from Sunday is early, and one from Tuesday late."""
    count = np.bincount(weekdays(days), minlength=7)
    if usual < _EARLIEST_MIDNIGHT:
        if count[SATURDAY] > 2 * count[MONDAY] + 1:
            return -1
        return 0 if count[MONDAY] > 2 * count[SATURDAY] else None
    if count[FRIDAY] > 2 * count[SUNDAY]:
        return 0
    # Riyadh trades from Sunday, and closes at noon UTC, which is midnight in Auckland's winter.
    is_midnight = usual % (_HOUR // 4) == 0 and (usual >= 13 * _HOUR or 11 * _HOUR in times)
    return 1 if is_midnight and count[SUNDAY] > 2 * count[FRIDAY] else None


def _shift_by_time(usual: int, times: np.ndarray) -> int | None:
    """Returns the days to add, if the time of day shows it. It serves a few days, or a market that never closes."""
    if usual == 23 * _HOUR and 0 in times:
        return 1
    may_be_midnight = usual >= _EARLIEST_MIDNIGHT and usual % (_HOUR // 4) == 0 and usual not in _NEW_YORK_OPENS
    return None if may_be_midnight else 0
