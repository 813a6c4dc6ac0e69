"""Dates with no day: months, quarters and years."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from learnable.data.files.cells import Cells, distinct, encoded
from learnable.data.files.dates import full_year, month_numbers
from learnable.data.files.vocabulary import plain

_YEAR = r"(?P<year>(?:18|19|20|21)\d\d)"
_MONTH = r"(?P<month>0?[1-9]|1[0-2])"
_QUARTER = r"Q(?P<quarter>[1-4])"
_SPELLINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}(?:[-/]|-?M){_MONTH}",
        rf"{_YEAR}(?P<month>0[1-9]|1[0-2])(?:\.0)?",
        rf"{_MONTH}[-/]{_YEAR}",
        rf"(?P<name>[^\W\d_]{{3,}})\.?[-/ ]{_YEAR}",
        rf"{_YEAR}[-/ ](?P<name>[^\W\d_]{{3,}})",
        # As Excel shows a month.
        r"(?P<name>[^\W\d_]{3})-(?P<year>\d\d)",
        rf"{_YEAR}[- ]?{_QUARTER}",
        rf"{_QUARTER}[-/ ]?{_YEAR}",
        rf"(?:FY ?)?{_YEAR}(?:\.0)?",
    )
]
YEAR_MONTHS = 12


class Period(NamedTuple):
    first: np.datetime64
    months: int

    @property
    def first_day(self) -> np.datetime64:
        return self.first.astype("datetime64[D]")

    @property
    def last_day(self) -> np.datetime64:
        return (self.first + np.timedelta64(self.months, "M")).astype("datetime64[D]") - np.timedelta64(1, "D")


@lru_cache(maxsize=20_000)
def read_period(text: str) -> Period | None:
    """Returns what the likes of `2020-01`, `202001`, `Jan 2020`, `2020Q1` and `2020` stand for."""
    match = next(filter(None, (spelling.fullmatch(text.strip()) for spelling in _SPELLINGS)), None)
    if not match:
        return None
    parts = match.groupdict()
    january = np.datetime64(f"{full_year(parts['year'])}-01")
    if "quarter" in parts:
        return Period(january + np.timedelta64(3 * (int(parts["quarter"]) - 1), "M"), 3)
    if "name" in parts:
        month = month_numbers().get(plain(parts["name"]))
        return Period(january + np.timedelta64(month - 1, "M"), 1) if month else None
    if "month" in parts:
        return Period(january + np.timedelta64(int(parts["month"]) - 1, "M"), 1)
    return Period(january, YEAR_MONTHS)


def is_year(text: str) -> bool:
    period = read_period(text)
    return period is not None and period.months == YEAR_MONTHS


def last_days(cells: Cells) -> np.ndarray | None:
    """Returns each cell's last day, before which its figure was not known. None unless all the cells are periods."""
    if not any(map(read_period, distinct(cells[:1]))):
        return None
    codes, texts = encoded(cells)
    periods = [period for period in map(read_period, texts) if period]
    if len(periods) < len(texts):
        return None
    return np.array([period.last_day for period in periods], "datetime64[ms]")[codes]
