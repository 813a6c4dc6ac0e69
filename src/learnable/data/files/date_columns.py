"""Finds the columns that hold dates, and which of several says when a row was known."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from learnable.core.errors import Option, UserError, either
from learnable.data.files.cells import Cells, as_text, encoded
from learnable.data.files.dates import is_date
from learnable.data.files.numbers import first_values
from learnable.data.files.periods import is_year, read_period
from learnable.data.files.rows import CellFormat, days_of
from learnable.data.files.vocabulary import Vocabulary, quoted, words_of

_ROWS_JUDGED = 50
_PLAIN_NUMBER = re.compile(r"(?!\d{8}(\.0)?$)-?[\d.]+(?<!\.\d\d\.\d{4})([eE][-+]?\d+)?")
_NEVER = re.compile(r"9999\D?\d\d\D?\d\d.*|\d\d\D\d\d\D9999")
# Headers, by their words.
_SAYS_DATE = re.compile(r"\b(date|datum|dt|ds|as ?of|cut ?off)\b")
_SAYS_PERIOD = re.compile(
    r"\b(f?years?|yr|fy|yyyy|yyyymm|ym|yearmonth|months?|quarter|period|jahr|monat|ano|año)\b|[年月]"
)
_MADE = re.compile(r"\b(as ?of|cut ?off|origin|made|created|issued?|generated|known|signal|formation|decision|run)\b")
_PUBLISHED = re.compile(r"\b(releas|publi|announc|availab)\w*|\b(filed|filing|rdq|accepted|vintage|pub|ann)\b")
_ABOUT = re.compile(
    r"\b(target|horizon|label|exit|maturity|expiry|until|valid(?! from)|for|next|future|ds|period|fiscal)\b"
)
_BEFORE = re.compile(r"\b(train\w*|fit\w*|window|start|begin|ipo|listing|last|prev\w*)\b")
_DAY = np.timedelta64(1, "D")
_NEAR = 400 * _DAY


class UnclearDate(UserError):
    """Several columns hold dates, and neither their headers nor their values say which one counts."""


class Dating(NamedTuple):
    """The positions of a table's columns of dates."""

    # The column of the day on which a row was known.
    known: int
    # All that hold dates.
    columns: list[int]
    # That of the day which the row is about, such as a forecast's target or a report's period.
    about: int | None = None
    # What was concluded, in words.
    reading: str = ""


def first_texts(cells: Cells) -> list[str]:
    """Returns the first cells that are not blank."""
    if pa.types.is_nested(cells.type):
        return []
    cells = cells.drop_null() if cells[:_ROWS_JUDGED].null_count else cells
    return [text for text in as_text(cells[:_ROWS_JUDGED]).to_pylist() if text]


def holds_days(cells: Cells, is_named: bool) -> bool:
    """Returns whether most cells are dates. Only a header can say that plain numbers are."""
    if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
        return cells.null_count < len(cells)
    # The year 9999 stands for a day that has not come.
    texts = [text for text in first_texts(cells) if re.search(r"\d", text) and not _NEVER.fullmatch(text)]
    usable = [text for text in texts if is_named or not _PLAIN_NUMBER.fullmatch(text)]
    return sum(map(is_date, usable)) > len(texts) / 2


def holds_periods(cells: Cells, is_named: bool) -> bool:
    """Returns whether most cells are months, quarters or years. Only a header can say that 2020 is a year."""
    texts = [text for text in first_texts(cells) if re.search(r"\d", text)]
    return sum(bool(read_period(text)) and (is_named or not is_year(text)) for text in texts) > len(texts) / 2


def says_date_or_period(header: str) -> bool:
    return bool(_SAYS_DATE.search(words_of(header)) or _SAYS_PERIOD.search(words_of(header)))


def date_columns(header: Sequence[str], body: pa.Table, keys: Vocabulary) -> list[int]:
    """Returns the columns of dates. Years count only where there is nothing finer."""
    found = []
    years = []
    for n, name in enumerate(header):
        words = words_of(name)
        is_named = keys.field(name) in ("date", "time") or bool(_SAYS_DATE.search(words))
        may_be_period = is_named or bool(_SAYS_PERIOD.search(words))
        if not may_be_period and not _may_hold_dates(body[n]):
            continue
        # Stock codes such as 200012 look like months.
        may_be_months = keys.field(name) != "ticker" and (may_be_period or n == 0 or not _is_digits(body[n]))
        if holds_days(body[n], is_named) or (may_be_months and holds_periods(body[n], False)):
            found.append(n)
        elif may_be_period and holds_periods(body[n], True):
            years.append(n)
    return found or years


def _may_hold_dates(cells: Cells) -> bool:
    """Returns False for plain decimals at a glance, since a wide table has thousands of such columns."""
    if pa.types.is_floating(cells.type):
        return False
    return not any(re.fullmatch(r"-?\d{1,3}\.\d+", text) for text in first_values(cells)[:1])


def _is_digits(cells: Cells) -> bool:
    return all(text.isdecimal() for text in first_texts(cells))


def loose_days(cells: Cells, cell_format: CellFormat) -> np.ndarray:
    """Returns each cell's day, a period's last, or NaT for a cell that is neither."""
    if (pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type)) and not cells.null_count:
        return days_of(cells, cell_format)
    codes, texts = encoded(cells)
    days = np.full(len(texts), "NaT", "datetime64[ms]")
    dated = [n for n, text in enumerate(texts) if is_date(text)]
    days[dated] = days_of(pa.chunked_array([[texts[n] for n in dated]], pa.string()), cell_format)
    for n, period in enumerate(map(read_period, texts)):
        if period:
            days[n] = period.last_day
    return days[codes]


def choose_date(
    header: Sequence[str],
    body: pa.Table,
    keys: Vocabulary,
    cell_format: CellFormat,
    of_forecasts: bool,
    setting: Callable[[str], Option],
) -> Dating | None:
    """Returns None if no column holds dates. `setting` gives the option that names a header as the date."""
    columns = date_columns(header, body, keys)
    mapped = [n for n, name in enumerate(header) if keys.is_mapped(name, "date")]
    if not mapped and not columns:
        return None
    first = [*mapped, *columns][0]
    numbers = [n for n in range(len(header)) if n not in columns and _may_be_numbered_days(body[n])]
    if len(columns) < 2 and not numbers:
        return Dating(first, columns)
    # These days are only compared, so a wrong order or zone here gives at worst a question.
    lenient = CellFormat(cell_format.date_order or "day_first", None, cell_format.timezone or "UTC")
    days = {n: loose_days(body[n], lenient) for n in columns}
    for n in numbers:
        if first in days and _keeps_step(body[n], days[first]):
            days[n] = loose_days(body[n], lenient)
    columns = list(days)
    days = _distinct_columns(days, header, body, keys, mapped) if days else {}
    if mapped:
        return Dating(first, columns, _about(first, days, of_forecasts) if first in days else None)
    if len(days) == 1:
        return Dating(next(iter(days)), columns)
    known = _day_made(days, header, keys) if of_forecasts else _day_published(days, header, keys)
    if known is None:
        raise which_date([header[n] for n in days], "the day on which a row was known", setting)
    reading = f"the day on which a row was known is '{header[known]}', and not its other date"
    return Dating(known, columns, _about(known, days, of_forecasts), reading)


def _may_be_numbered_days(cells: Cells) -> bool:
    """Returns whether the first value could be a spreadsheet's serial date or a Unix time."""
    return any(_PLAIN_NUMBER.fullmatch(text) and is_date(text) for text in first_values(cells)[:1])


def _keeps_step(cells: Cells, days: np.ndarray) -> bool:
    """Returns whether the numbers, taken as dates, stay near the table's own and move on with them."""
    rows = np.unique(np.linspace(0, len(days) - 1, _ROWS_JUDGED).astype(int))
    try:
        own = loose_days(cells.take(rows), CellFormat(timezone="UTC"))
    except UserError:
        return False
    gaps = (own - days[rows])[~np.isnat(own) & ~np.isnat(days[rows])]
    if 2 * len(gaps) < len(rows):
        return False
    span = np.nanmax(days[rows]) - np.nanmin(days[rows])
    return bool(abs(gaps).max() <= _NEAR and np.ptp(gaps) <= span / 2)


def differing_dates(header: Sequence[str], body: pa.Table, keys: Vocabulary) -> list[int]:
    """Returns the columns that are each called the date, if there are several and they differ."""
    named = [n for n, name in enumerate(header) if keys.field(name) == "date"]
    if len(named) < 2 or "date" in keys.mapping:
        return []
    days = {n: loose_days(body[n], CellFormat("day_first", None, "UTC")) for n in named if holds_days(body[n], True)}
    return list(days) if days and len(_distinct_columns(days, header, body, keys, [])) > 1 else []


def which_date(headers: list[str], role: str, setting: Callable[[str], Option]) -> UnclearDate:
    """Returns the error that offers each of these columns for a role."""
    if not all(headers):
        problem = f"a column with no header holds dates, and so does {quoted(headers) or 'another'}."
        return UnclearDate(problem, "Give each a header.")
    choices = either(map(setting, headers))
    return UnclearDate(f"the columns {quoted(headers)} all hold dates.", f"Say which is {role}: ", *choices, ".")


def _distinct_columns(
    days: dict[int, np.ndarray], header: Sequence[str], body: pa.Table, keys: Vocabulary, mapped: list[int]
) -> dict[int, np.ndarray]:
    """Returns the columns less those that add nothing: the same days, their months, or one day throughout."""
    counts = {n: len(np.unique(values)) for n, values in days.items()}
    is_period = {n: holds_periods(body[n], True) for n in days}
    kept: dict[int, np.ndarray] = {}
    for n in sorted(days, key=lambda n: (n not in mapped, is_period[n], keys.rank(header[n]))):
        # A download or a model's run takes a day or two.
        is_constant = counts[n] <= 2 and max(counts.values()) >= (3 if counts[n] == 1 else 20)
        # In UTC, the same bar may be stamped a day apart.
        leeway = _DAY if keys.field(header[n]) else np.timedelta64(0, "D")
        if is_period[n]:
            months = max(period.months for period in map(read_period, first_texts(body[n])) if period)
            leeway = (31 * months - 1) * _DAY
        repeats = any(not _differ(days[n], other, leeway, is_period[n]) for other in kept.values())
        if n in mapped or not (is_constant or repeats):
            kept[n] = days[n]
    return kept


def _differ(days: np.ndarray, other: np.ndarray, leeway: np.timedelta64, are_last_days: bool) -> bool:
    is_after_the_period = are_last_days and (other > days).any()
    return bool(is_after_the_period or (abs(days - other) > leeway).any())


def _day_made(days: dict[int, np.ndarray], header: Sequence[str], keys: Vocabulary) -> int | None:
    """Returns the column of the day on which each forecast was made, or None if the headers leave doubt.

    Values cannot settle it: an earlier date may be when a forecast was made, or when its training ended.
    """
    words = {n: words_of(header[n]) for n in days}
    possible = [n for n in days if not _BEFORE.search(words[n])]
    others = [n for n in possible if not _ABOUT.search(words[n])]
    made = [n for n in others if _MADE.search(words[n])]
    if len(made) == 1:
        known = made[0]
    elif len(others) == 1 and (keys.field(header[others[0]]) or _about(others[0], days, True) is not None):
        known = others[0]
    elif len(possible) == 1:
        known = possible[0]
    else:
        return None
    for n in days:
        if n == known or _ABOUT.search(words[n]):
            continue
        # Fresh scores each day under an older `cutoff` were not made at that cutoff.
        is_fresher = n in others and len(np.unique(days[n])) > 2 * len(np.unique(days[known]))
        # Only the day predicted may come later. A later end of training, or update, may be when the score was known.
        is_later = (days[n] > days[known]).any() and not (made and n in others)
        if is_fresher or is_later:
            return None
    return known


def _day_published(days: dict[int, np.ndarray], header: Sequence[str], keys: Vocabulary) -> int | None:
    """Returns the column of the latest dates, which can leak nothing, unless it may be of days to come."""
    for n, values in days.items():
        words = words_of(header[n])
        is_latest = not any((other > values).any() for other in days.values())
        if is_latest and (keys.field(header[n]) or _PUBLISHED.search(words) or _MADE.search(words)):
            return n
    return None


def _about(known: int, days: dict[int, np.ndarray], of_forecasts: bool) -> int | None:
    """Returns the one column that lies after the day known, for forecasts, or before it, for reports."""
    if of_forecasts:
        found = [n for n in days if n != known and not (days[n] < days[known]).any()]
    else:
        found = [n for n in days if n != known and not (days[n] > days[known]).any()]
    return found[0] if len(found) == 1 else None
