"""Dates in any common spelling, with one decision on day and month order for the whole file."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from learnable.core.errors import Option, UserError
from learnable.data.files.cells import Cells, as_text, encoded
from learnable.data.files.vocabulary import plain

_LOCALES = ("en", "de", "fr", "es", "it", "pt", "nl", "pl")
_TIME = re.compile(r"(?:[T,\s]+)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*([AP]M)?.*$", re.IGNORECASE)
_UTC = re.compile(r"\d\s*(Z|UTC|GMT|(UTC|GMT)?[+-]00(:?00)?)$")
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e\+\d+)?")
_LAST_UNIX_SECOND = 5e9
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_YEARS = range(1800, 2200)


class Reading(NamedTuple):
    """What a cell means under each order. They differ only for the likes of 01/02/2020."""

    day_first: datetime | None
    month_first: datetime | None
    has_order: bool = False
    year_first: datetime | None = None


@cache
def month_numbers() -> dict[str, int]:
    """Returns the number of each month's name, in several languages."""
    from babel.dates import get_month_names

    names = {"sept": 9, "mrz": 3}
    for locale in _LOCALES:
        for month_names in (get_month_names("wide", locale=locale), get_month_names("abbreviated", locale=locale)):
            names |= {plain(name): number for number, name in month_names.items()}
    return names


def full_year(digits: str) -> int:
    """Returns the year. Two digits stand for the latest such year, up to the next."""
    if len(digits) > 2:
        return int(digits)
    return int(digits) + (2000 if int(digits) <= date.today().year % 100 + 1 else 1900)


def _day(year: str, month: str | int, day: str, time: timedelta) -> datetime | None:
    """Returns that moment, or None if there is no such day in a likely year."""
    with suppress(ValueError, OverflowError):
        return datetime(full_year(year), int(month), int(day)) + time if full_year(year) in _YEARS else None
    return None


def _from_number(text: str) -> datetime | None:
    """Returns the date that a number stands for, as 20200131 or as a spreadsheet's serial."""
    value = float(text)
    if re.fullmatch(r"\d{8}(\.0)?", text):
        return _day(text[:4], text[4:6], text[6:8], timedelta())
    if 10_000 <= value < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(value)
    return None


def _unix_times(texts: list[str]) -> np.ndarray | None:
    """Returns milliseconds, if the whole column is of Unix times. Near 1970, one value alone could be a serial."""
    if not all(map(_NUMBER.fullmatch, texts)) or all(read_date(text).day_first for text in texts):
        return None
    values = np.array(texts, float)
    largest = abs(values).max()
    if largest < 1e8 and (len(values) < 2 or np.median(np.diff(np.sort(values))) < 3600):
        return None
    per_second = next((unit for unit in (1, 1e3, 1e6, 1e9) if largest / unit < _LAST_UNIX_SECOND), None)
    return (values / per_second * 1000).round().astype(np.int64) if per_second else None


def _split_off_time(text: str) -> tuple[str, timedelta]:
    """Returns the text before any time of day, and that time."""
    clock = _TIME.search(text)
    if not clock:
        return text, timedelta()
    hours, minutes, seconds, half_of_day = clock.groups()
    hour = int(hours)
    if half_of_day:
        hour %= 12
        if half_of_day.upper() == "PM":
            hour += 12
    return text[: clock.start()], timedelta(hours=hour, minutes=int(minutes), seconds=int(seconds or 0))


@lru_cache(maxsize=50_000)
def read_date(text: str) -> Reading:
    """Returns the date and time as written, whatever the time zone."""
    text = text.strip()
    if _NUMBER.fullmatch(text):
        return Reading(_from_number(text), _from_number(text))
    text, time = _split_off_time(text)
    numbers = re.findall(r"\d+", text)
    # The last month name, since a weekday such as the Spanish "mar" may stand before it.
    months = [
        month_numbers()[plain(word)] for word in re.findall(r"[^\W\d_]{3,}", text) if plain(word) in month_numbers()
    ]
    day = None
    if months and len(numbers) == 2:
        year, number = numbers if len(numbers[0]) == 4 else numbers[::-1]
        day = _day(year, months[-1], number, time)
    elif len(numbers) == 3 and len(numbers[0]) == 4:
        day = _day(numbers[0], numbers[1], numbers[2], time)
    elif len(numbers) == 3:
        first, second, year = numbers
        year_first = _day(first, second, year, time) if len(year) <= 2 else None
        return Reading(_day(year, second, first, time), _day(year, first, second, time), True, year_first)
    return Reading(day, day)


def is_date(text: str) -> bool:
    """Returns whether the text is a date under any order, or a Unix time."""
    if not re.search(r"\d", text):
        return False
    reading = read_date(text)
    return any([reading.day_first, reading.month_first, reading.year_first]) or _unix_times([text]) is not None


def to_timestamps(cells: Cells, fallback: str | None) -> tuple[np.ndarray, bool]:
    """Returns milliseconds since 1970, and whether in UTC. `fallback` is the order for a file that shows none."""
    if pa.types.is_temporal(cells.type):
        if cells.null_count:
            raise UserError("a row has values but no date.", "Correct or delete it.")
        if not getattr(cells.type, "tz", None):
            return _milliseconds(cells), False
        local = _milliseconds(pc.local_timestamp(cells))
        return local, bool((local == _milliseconds(cells)).all())
    if pa.types.is_dictionary(cells.type):
        codes, texts = encoded(cells)
        times, in_utc = to_timestamps(pa.chunked_array([texts], pa.string()), fallback)
        return times[codes], in_utc
    cells = as_text(cells)
    with suppress(pa.ArrowInvalid):
        return _milliseconds(cells), False
    coded = cells.combine_chunks().dictionary_encode()
    texts = [text.strip() for text in coded.dictionary.to_pylist()]
    codes = coded.indices.to_numpy()
    if (unix := _unix_times(texts)) is not None:
        return unix[codes], True
    readings = {text: read_date(text) for text in texts}
    order = _order(readings, fallback)
    stamps = pa.array([getattr(readings[text], order) for text in texts])
    return _milliseconds(stamps)[codes], all(map(_UTC.search, texts))


def _milliseconds(cells: Cells) -> np.ndarray:
    return cells.cast(pa.timestamp("ms"), safe=False).to_numpy().view(np.int64)


def _order(readings: dict[str, Reading], fallback: str | None) -> str:
    """Returns the field of `Reading` that holds for the whole file."""
    if _is_year_first(list(readings.values())):
        return "year_first"
    for text, reading in readings.items():
        if not reading.day_first and not reading.month_first:
            raise UserError(f"a row has values, but its date '{text[:40]}' is not a date.", "Correct or delete it.")
    day_only = next((text for text, reading in readings.items() if not reading.month_first), None)
    month_only = next((text for text, reading in readings.items() if not reading.day_first), None)
    if day_only and month_only:
        raise UserError(f"the dates mix day-first ('{day_only}') and month-first ('{month_only}').", "Export it again.")
    doubtful = [text for text, reading in readings.items() if reading.day_first != reading.month_first]
    _refuse_half_converted(readings)
    if day_only or not doubtful:
        return "day_first"
    if month_only:
        return "month_first"
    if order := fallback or _order_of_monthly_bars(list(readings.values())):
        return order
    raise UserError(
        f"the dates, such as '{doubtful[0]}', read both day-first and month-first.",
        "Set ",
        Option("date_order", "day_first"),
        " or ",
        Option("date_order", "month_first"),
        ".",
    )


def _is_year_first(readings: list[Reading]) -> bool:
    """Returns whether 20/01/31 starts with its year: the other readings fail, or scatter the days far wider."""

    def span(days: list[datetime | None]) -> float:
        valid = [day for day in days if day]
        return (max(valid) - min(valid)).days if len(valid) == len(days) else np.inf

    others = min(span([r.day_first for r in readings]), span([r.month_first for r in readings]))
    return span([r.year_first for r in readings]) * 3 < others


def _refuse_half_converted(readings: dict[str, Reading]) -> None:
    """Refuses what a spreadsheet of the other order leaves: the dates it could convert, wrongly, and the rest."""
    converted = [reading.day_first for reading in readings.values() if not reading.has_order]
    left = [reading for reading in readings.values() if reading.has_order]
    could_all_be_swapped = all(day and day.day <= 12 for day in converted)
    could_convert_more = any(reading.day_first and reading.month_first for reading in left)
    if converted and left and could_all_be_swapped and not could_convert_more:
        raise UserError(
            "some dates are text and the rest were converted, so a spreadsheet may have swapped their day and month.",
            "Use the vendor's original file.",
        )


def _order_of_monthly_bars(readings: list[Reading]) -> str | None:
    """Returns the order under which the dates are a month apart, and so no run of days in every January."""
    for order in ("day_first", "month_first"):
        days = pd.DatetimeIndex([getattr(reading, order) for reading in readings]).sort_values()
        if len(days) > 12 and np.isin(np.diff(days.year * 12 + days.month), 1).all():
            return order
    return None
