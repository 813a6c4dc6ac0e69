"""Brings any table of members into one shape: a header, and a ticker or a list of tickers in each row."""

import re

import numpy as np
import pyarrow as pa

from learnable.data.files.cells import as_text, table_of, table_of_rows
from learnable.data.files.date_columns import date_columns, first_texts
from learnable.data.files.dates import is_date
from learnable.data.files.member_flags import ADDED, REMOVED
from learnable.data.files.periods import is_year, read_period
from learnable.data.files.sheets import Sheet
from learnable.data.files.ticker_columns import has_repeats
from learnable.data.files.unread import is_row_number
from learnable.data.files.vocabulary import Vocabulary, words_of

_FLAG_OR_WEIGHT = re.compile(r"(?i)[-\d.,e%]+|true|false|yes|no|[xyn]|nan")
_MOST_LONG_COLUMNS = 10
_WORD_AS_HEADER = re.compile(r"[a-z]{3}")


def is_day_or_period(text: str) -> bool:
    return is_date(text) or read_period(text) is not None


def with_names(sheet: Sheet, has_header: bool) -> Sheet:
    """Returns a sheet whose header is not known, with names for its columns if its first row is data."""
    header, body = sheet.header, sheet.body
    # A year alone in the first row is more likely a stock code.
    dated = [is_day_or_period(cell) and (len(header) == 2 or not is_year(cell)) for cell in header]
    if has_header:
        return sheet._replace(header=["ticker"]) if len(header) == 1 else sheet
    if not len(body) and not any(dated):
        return Sheet([], ["ticker"], table_of_rows([[cell] for cell in header], 1))
    is_spell = len(header) == 3 and (dated[2] or not header[2]) and all(map(is_day_or_period, first_texts(body[1])))
    if len(header) == 1:
        names = ["ticker"]
    elif dated == [True, False]:
        names = ["date", "ticker"]
    elif dated in ([False, True, True], [False, True, False]) and is_spell:
        names = ["ticker", "start", "end"]
    else:
        return sheet
    return Sheet([], names, pa.concat_tables([table_of_rows([header], len(header)), body]))


def with_a_row_for_each_ticker(sheet: Sheet, vocabulary: Vocabulary) -> Sheet:
    """Returns the sheet stacked, if it spreads tickers or dates over several columns."""
    header, body = sheet.header, sheet.body
    columns = [n for n in range(len(header)) if not is_row_number(header, body, n)]
    dated_headers = [n for n in columns if is_day_or_period(header[n])]
    dates = date_columns(header, body, vocabulary)
    others = [n for n in columns if n not in dates]
    undated = [n for n in columns if n not in dated_headers]
    if dated_headers and not dates and undated and _hold_flags(body, dated_headers):
        names = ["ticker"] if len(undated) == 1 else [header[n] for n in undated]
        return _stacked(sheet, undated, dated_headers, [*names, "date", "member"])
    if len(dated_headers) > 1 and not dates and not undated:
        return _with_tickers_only(_stacked(sheet, [], dated_headers, ["date", "ticker"]))
    has_a_row_a_date = len(dates) == 1 and not has_repeats(body[dates[0]])
    if has_a_row_a_date and _are_tickers_flags(sheet, others):
        return _stacked(sheet, dates, others, ["date", "ticker", "member"])
    return _of_two_lists(sheet, dates, others, vocabulary)


def _are_tickers_flags(sheet: Sheet, columns: list[int]) -> bool:
    """Returns whether each column is a ticker's flags. A long table of numbers has few, with words for headers."""
    words = sum(bool(_WORD_AS_HEADER.search(sheet.header[n])) for n in columns)
    is_wide = len(columns) > _MOST_LONG_COLUMNS or (len(columns) > 2 and words < len(columns) / 2)
    return is_wide and _hold_flags(sheet.body, columns)


def _hold_flags(body: pa.Table, columns: list[int]) -> bool:
    return all(_FLAG_OR_WEIGHT.fullmatch(text) for n in columns for text in first_texts(body[n]))


def _stacked(
    sheet: Sheet, kept: list[int], spread: list[int], names: list[str], labels: list[str] | None = None
) -> Sheet:
    """Returns the `kept` columns, then the label of a `spread` column (by default its header), then its cell."""
    body = sheet.body
    repeated = [pa.chunked_array(as_text(body[n]).chunks * len(spread), pa.large_string()) for n in kept]
    label_of_row = pa.array(labels or [sheet.header[n] for n in spread]).take(np.arange(len(spread)).repeat(len(body)))
    cells = pa.chunked_array([chunk for n in spread for chunk in as_text(body[n]).chunks], pa.large_string())
    return Sheet([], names, table_of([*repeated, label_of_row, cells]))


def _of_two_lists(sheet: Sheet, dates: list[int], others: list[int], vocabulary: Vocabulary) -> Sheet:
    """Returns the sheet with one column of changes, if it has one of tickers added and one of tickers removed."""
    header = sheet.header
    lists = []
    words = {n: [word for word in words_of(header[n]).split() if len(word) > 1] for n in others}
    for change, short_header in ((ADDED, "in"), (REMOVED, "out")):
        found = [n for n in others if words[n] == [short_header] or any(map(change.fullmatch, words[n]))]
        found = [n for n in found if not _hold_flags(sheet.body, [n])]
        # Beside each list of tickers there may be one of names.
        found = [n for n in found if not {"name", "names", "security", "company"} & set(words[n])]
        if len(found) == 1:
            lists.append(found[0])
    if len(lists) != 2 or not dates or "ticker" in vocabulary.mapping:
        return sheet
    rest = [n for n in range(len(header)) if n not in lists]
    names = [*(header[n] for n in rest), "change", "ticker"]
    return _with_tickers_only(_stacked(sheet, rest, lists, names, ["add", "remove"]))


def _with_tickers_only(stacked: Sheet) -> Sheet:
    """Returns the rows that have a ticker in the last column, where lists of different lengths leave blanks."""
    has_ticker = [bool(text.strip("-[] ")) for text in stacked.body.columns[-1].to_pylist()]
    return stacked._replace(body=stacked.body.filter(has_ticker))
