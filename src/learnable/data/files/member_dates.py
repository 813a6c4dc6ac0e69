"""Works out what the dates in a table of members mean: a start, an end, or the day of a list."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from learnable.core.errors import Option, UserError, either
from learnable.data.files.date_columns import says_date_or_period
from learnable.data.files.dates import is_date
from learnable.data.files.periods import read_period
from learnable.data.files.rows import CellFormat, days_of
from learnable.data.files.vocabulary import Vocabulary, quoted, words_of

OPEN_END = r"(?i)|nat|nan|null|none|n/?a|#n/a|-+|\.|0|present|current|now|today|active|open|9999.*|.*9999"
# Headers, by their words.
_START = re.compile(r"\b(start|begin|add|join|ent[er]|inclu|effective)\w*|\b(from|since|in|first|beg)\b")
_END = re.compile(
    r"\b(end|remov|delet|delist|drop|exit|exclu|leav|expir|stop)\w*|\b(to|thru|through|until|till|out|left)\b"
)
_NO_BOUND = re.compile(
    r"\b(announc|updat|modif|download|creat|found|incorp|birth|report|filing|earning|accrual|matur|dividend)\w*|\bipo\w*\b"
)
_DATED_NAME = re.compile(
    r"(?P<before>.*?)(?<!\d)(?P<date>(19|20)\d\d([-_]?\d\d){0,2}|(19|20)\d\d-?Q\d|\d\d[-.]\d\d[-.]\d{4})(?P<after>\D*)"
)
# An announcement comes days or weeks before a change. A membership lasts longer.
_SHORTEST_USUAL_SPELL = pd.Timedelta(days=80)


class Bounds(NamedTuple):
    """The columns of a table's dates. Either `date` is set, or any of the other two."""

    start: int | None = None
    end: int | None = None
    date: int | None = None


def first_days(texts: pd.DataFrame, cell_format: CellFormat) -> pd.DataFrame:
    """Returns each cell's day, a period's first, or NaT. All are read together, since any may settle the day order."""
    written = [text for text in pd.unique(texts.to_numpy().ravel()) if not re.fullmatch(OPEN_END, text)]
    periods = {text: period.first_day for text in written if (period := read_period(text))}
    dated = [text for text in written if text not in periods]
    days = periods | dict(zip(dated, days_of(pa.chunked_array([dated], pa.string()), cell_format), strict=True))
    known = pd.Series(days, dtype="datetime64[ms]")
    return pd.DataFrame({n: known.reindex(cells).to_numpy() for n, cells in texts.items()}, texts.index)


def days_in_names(stems: list[str], cell_format: CellFormat) -> pd.Series | None:
    """Returns the date in each name, or None unless the names differ in a date and in nothing else."""
    parts = [_DATED_NAME.fullmatch(stem) for stem in stems]
    dated = [part for part in parts if part and (read_period(part["date"].replace("_", "-")) or is_date(part["date"]))]
    if len(dated) < len(stems) or len({(part["before"], part["after"]) for part in dated}) > 1:
        return None
    return first_days(pd.DataFrame([part["date"].replace("_", "-") for part in dated]), cell_format)[0]


def refuse_unread_dates(header: list[str], spare: pd.DataFrame, vocabulary: Vocabulary) -> None:
    """Asks about a column whose header speaks of a date, and whose values were not read as one."""
    for n, texts in spare.items():
        if says_date_or_period(header[n]) and role_of(header[n], vocabulary) != "other" and texts.nunique() > 1:
            raise UserError(
                f"the column '{header[n]}' may say when its ticker is a member, but {texts.max()} is no date.",
                "Write each date whole, in one column. If it has no bearing, set ",
                vocabulary.ignoring(header[n]),
                ".",
            )


def find_bounds(header: list[str], days: pd.DataFrame, recurs: bool, vocabulary: Vocabulary) -> Bounds:
    """Returns the role of each column of dates, and asks where that is in doubt.

    `days` has those columns, by position. `recurs` says that the rows are lists or changes, not spells.
    """
    mapped = {field: n for n in days for field in Bounds._fields if vocabulary.is_mapped(header[n], field)}
    if "date" in mapped:
        return Bounds(date=mapped["date"])
    if len(mapped) == 2:
        return Bounds(**mapped)
    if days.columns.empty:
        return Bounds()
    roles = {n: role_of(header[n], vocabulary) for n in days}
    if len(days.columns) == 1:
        return Bounds(**mapped) if mapped else _of_one_column(header, days, roles, recurs, vocabulary)
    start = mapped.get("start", _best("start", header, roles, vocabulary))
    end = mapped.get("end", _best("end", header, roles, vocabulary))
    unknown = [n for n in days if roles[n] in ("", "date")]
    if start is not None and end is not None:
        return Bounds(start, end)
    if start is not None and not recurs:
        # A date that comes before the start, such as a company's founding, cannot be the end.
        later = [n for n in unknown if (days[n] < days[start]).mean() < 0.5 and _may_be_ends(days[n])]
        if not later:
            return Bounds(start)
        if len(later) == 1 and _are_spells(days[start], days[later[0]]):
            return Bounds(start, later[0])
    elif end is not None and len(unknown) == 1 and _are_spells(days[unknown[0]], days[end]):
        return Bounds(unknown[0], end)
    elif start is None and end is None and len(unknown) == 2 and not recurs:
        for first, second in (unknown, unknown[::-1]):
            if _are_spells(days[first], days[second]):
                return Bounds(first, second)
    elif recurs and end is None and (date := _day_of_list(days, roles)) is not None:
        return Bounds(date=date)
    raise _which_bounds(header, days, recurs, vocabulary)


def _may_be_ends(days: pd.Series) -> bool:
    """Returns False for a blank column, and for one day in every row, which is that of a download."""
    if days.notna().all():
        return days.nunique() > 1
    return days.nunique() > 0


def role_of(name: str, vocabulary: Vocabulary) -> str:
    """Returns `start`, `end`, `date`, `other` for a date that is known to be none of those, or nothing."""
    if (field := vocabulary.field(name)) in Bounds._fields:
        return str(field)
    words = words_of(name)
    if _NO_BOUND.search(words):
        return "other"
    # `effective_to` and `index_in_until` end a spell.
    if _END.search(words):
        return "end"
    return "start" if _START.search(words) else ""


def _best(role: str, header: list[str], roles: dict[int, str], vocabulary: Vocabulary) -> int | None:
    """Returns the column whose header names the role best, or None if two do equally."""
    ranks = {n: vocabulary.rank(header[n]) for n in roles if roles[n] == role}
    best = [n for n in ranks if ranks[n] == min(ranks.values())]
    if len(best) > 1:
        choices = either(vocabulary.option(**{role: header[n]}) for n in best)
        problem = f"{quoted([header[n] for n in best])} could each be the {role} of a membership."
        raise UserError(problem, "Say which is: ", *choices, ".")
    return best[0] if best else None


def _of_one_column(
    header: list[str], days: pd.DataFrame, roles: dict[int, str], recurs: bool, vocabulary: Vocabulary
) -> Bounds:
    """Returns the role of a table's only column of dates."""
    ((n, role),) = roles.items()
    is_one_list = days[n].nunique() == 1 and role == "date"
    if role in ("date", "", "start") and (recurs or is_one_list):
        return Bounds(date=n)
    if role in ("start", "end") and not recurs:
        return Bounds(**{role: n})
    if days[n].nunique() == 1 and days[n].notna().all():
        return Bounds(date=n)
    raise UserError(
        f"the column '{header[n]}' holds dates, and neither its header nor its values say which.",
        "If each is the day that its ticker joined, call the column start, or set ",
        vocabulary.option(start=header[n]),
        ". If it is the day of a list of all members, set ",
        vocabulary.option(date=header[n]),
        ". If it is neither, set ",
        vocabulary.ignoring(header[n]),
        ".",
    )


def _are_spells(starts: pd.Series, ends: pd.Series) -> bool:
    """Returns whether no end precedes its start, and spells are open or last as memberships do."""
    lengths = (ends - starts).dropna()
    is_open = ends.isna().any() and starts.notna().sum() > ends.notna().sum()
    return bool((lengths >= pd.Timedelta(0)).all() and (is_open or lengths.median() >= _SHORTEST_USUAL_SPELL))


def _day_of_list(days: pd.DataFrame, roles: dict[int, str]) -> int | None:
    """Returns the column of the latest dates, as of a change's taking effect after its announcement."""
    candidates = [n for n in days if roles[n] in ("date", "start")]
    for n in candidates:
        if days[n].notna().all() and not any((days[other] > days[n]).any() for other in days):
            return n
    return None


def _which_bounds(header: list[str], days: pd.DataFrame, recurs: bool, vocabulary: Vocabulary) -> UserError:
    names = [header[n] for n in days.mean().sort_values().index]
    if not all(names):
        return UserError("several columns hold dates, and one has no header.", "Call them start and end.")
    advice: list[str | Option] = ["If they bound each membership, set "]
    advice += [vocabulary.option(start=names[-2], end=names[-1]), "."]
    if recurs:
        advice += [" If one is the day of a list or a change, set "]
        advice += [*either(vocabulary.option(date=name) for name in names), "."]
    advice += [" To leave one out, set ", *either(vocabulary.ignoring(name) for name in names), "."]
    problem = f"the columns {quoted(names)} hold dates, and neither their headers nor their values say which."
    return UserError(problem, *advice)


def with_whole_last_periods(ends: pd.Series, starts: pd.Series, texts: pd.Series) -> pd.Series | None:
    """Returns the day after each end's period, if some spell starts and ends in one: then ends must be included."""
    periods = texts.map(read_period)
    if not (periods.notna() & (starts == ends)).any():
        return None
    after = [
        period.last_day + np.timedelta64(1, "D") if period else end for period, end in zip(periods, ends, strict=True)
    ]
    return pd.Series(pd.DatetimeIndex(after), ends.index)
