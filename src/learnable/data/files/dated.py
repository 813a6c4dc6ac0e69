"""Reads any table of a date, an optional ticker and numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from learnable.data.files.advice import missing_columns
from learnable.data.files.cells import Cells, as_text, is_typed, matches
from learnable.data.files.dates import is_date, to_timestamps
from learnable.data.files.days import DAY, trading_days
from learnable.data.files.further import crsp_returns
from learnable.data.files.layouts import Layout, two_level_layout, with_header
from learnable.data.files.numbers import decimal_mark, looks_numeric, to_numbers
from learnable.data.files.rows import Habits, data_rows, ticker_codes
from learnable.data.files.sheets import Sheet, name_of, open_sheet, parts_of, require_size
from learnable.data.files.spacing import gaps_in_days
from learnable.data.files.vocabulary import (
    CRSP_PRICES,
    ROW_NUMBERS,
    Vocabulary,
    key_vocabulary,
    plain,
    price_vocabulary,
    quoted,
    ticker_of_cell,
    unread_notes,
)
from learnable.data.frames import Loaded, Note, count_by_ticker, in_order, stack
from learnable.errors import UserError

_MONTH = r"^\d{4}-(0[1-9]|1[0-2])$"
_ROWS_JUDGED = 50


def read_dated_table(
    source: Any,
    columns: Mapping[str, str] | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    timezone: str | None = None,
    encoding: str | None = None,
) -> Loaded:
    """`date`, `ticker` if the table has one, and each numeric column under its header in lower case."""
    if isinstance(source, Loaded):
        return source
    if isinstance(source, pd.Series) and source.name is None:
        source = source.to_frame("score")
    keys, habits = key_vocabulary(columns or {}), Habits(date_order, decimal, timezone)
    vocabulary = price_vocabulary(keys.mapping)
    frames: list[pd.DataFrame] = []
    notes: list[Note] = []
    unread: Counter[str] = Counter()
    rows = 0
    for path in parts_of(source):
        with open_sheet(path, vocabulary.score, encoding) as sheet:
            sheet = with_header(sheet)
            layout = two_level_layout(sheet, vocabulary) or _layout(sheet, keys)
            for frame in _read(layout, sheet, habits, notes, unread):
                require_size(rows := rows + len(frame))
                frames.append(frame)
    # A file of one ticker names it only beside others.
    named = {frame["ticker"].cat.categories[0] for frame in frames if "ticker" in frame}
    if None not in layout.series and len(named) == 1:
        frames = [frame.drop(columns="ticker", errors="ignore") for frame in frames]
    if len({"ticker" in frame for frame in frames}) > 1:
        raise UserError(f"{name_of(source)}: only some of the files have a ticker column. Give it to all or none.")
    table = stack(frames) if "ticker" in frames[0] else pd.concat(frames, ignore_index=True)
    table, collapsed = _sorted_once(table, name_of(source))
    return Loaded(table, notes + collapsed + unread_notes(unread))


def _sample(cells: Cells) -> list[str]:
    return [text for text in as_text(cells[:_ROWS_JUDGED]).to_pylist() if text]


def _holds_dates(cells: Cells, is_named: bool) -> bool:
    """Only a header can say that plain numbers are dates."""
    texts = [text for text in _sample(cells) if re.search(r"\d", text)]
    usable = [text for text in texts if is_named or not re.fullmatch(r"(?!\d{8}$)-?[\d.]+(?<!\.\d\d\.\d{4})", text)]
    return sum(bool(is_date(text) or re.match(_MONTH, text)) for text in usable) > len(texts) / 2


def _layout(sheet: Sheet, keys: Vocabulary) -> Layout:
    """Headers are checked against their cells, since DAY, TIME and RIC are tickers in a wide table."""
    header, body = sheet.header, sheet.body

    def fits(n: int) -> bool:
        field = keys.field(header[n])
        if field is None or field in keys.mapping or header[n].lower() == "date":
            return field is not None
        if field == "ticker":
            numbers = all(re.fullmatch(r"-?\d|-?\d*[.,]\d+(e.*)?", text) for text in _sample(body[n]))
            return (header[n].lower() == "ticker" or not numbers) and not _holds_dates(body[n], False)
        is_clock = field == "time" and any(re.fullmatch(r"\d\d?:\d\d.*|\d{6}", text) for text in _sample(body[n]))
        return is_clock or _holds_dates(body[n], True)

    fields = keys.positions([name if fits(n) else "" for n, name in enumerate(header)])
    date = fields["date"] if "date" in fields else fields.pop("time", None)
    if date is None:
        date = next((n for n in range(min(len(header), 2)) if _holds_dates(body[n], False)), None)
    if date is None:
        raise missing_columns(header, body, keys, ["date"])
    values: dict[str, int] = {}
    for n, name in enumerate(header):
        is_index = not name or (n == 0 and ROW_NUMBERS.fullmatch(name))
        if n != date and n not in fields.values() and not is_index:
            lower = name.strip().lower()
            if lower in values or lower in ("date", "ticker"):
                raise UserError(f"two columns are called '{lower}'. Rename or delete one.")
            values[lower] = n
    return Layout(header, body, date, {None: values}, fields.get("ticker"), fields.get("time"))


def _read(
    layout: Layout, sheet: Sheet, habits: Habits, notes: list[Note], unread: Counter[str]
) -> Iterator[pd.DataFrame]:
    positions = [n for fields in layout.series.values() for n in fields.values()]
    body = data_rows(layout.body, layout.date, positions, "", notes)
    cells = {n: _without_booleans(body[n]) for n in positions}
    numeric = {n: column for n, column in cells.items() if looks_numeric(column) or pa.types.is_floating(column.type)}
    if not numeric or not len(body):
        raise UserError(f"no column holds numbers beside a date. The headers are: {quoted(layout.header)}.")
    unread.update(layout.header[n] for n in positions if n not in numeric)
    mark = decimal_mark(list(numeric.values()), habits.decimal, sheet.delimiter)
    declared = " ".join(re.findall(r"(?i)missing.*", sheet.preamble))
    missing = [float(number) for number in re.findall(r"(?<!\w)-\d+(?:\.\d+)?", declared)]

    is_crsp = not CRSP_PRICES.isdisjoint(map(plain, layout.header))

    def numbers(n: int) -> np.ndarray:
        if is_crsp and plain(layout.header[n]) in ("ret", "retx", "dlret", "dlretx"):
            return crsp_returns(numeric[n], mark, layout.header[n])
        values = to_numbers(numeric[n], mark, layout.header[n])
        return np.where(np.isin(values, missing), np.nan, values) if missing else values

    codes, tickers = np.zeros(len(body), np.int32), ["the table"]
    if layout.ticker is not None:
        codes, tickers = ticker_codes(body[layout.ticker], [])
    stamps, in_utc = _stamps(body[layout.date], habits)
    gaps_in_days(stamps, codes, None if layout.time is None else body[layout.time])
    days = trading_days(stamps, in_utc, codes, tickers, habits.timezone)
    for ticker, fields in layout.series.items():
        table: dict[str, Any] = {"date": days}
        if ticker or layout.ticker is not None:
            table["ticker"] = pd.Categorical.from_codes(codes, [ticker_of_cell(ticker)] if ticker else tickers)
        table |= {name.replace("_", " ") if ticker else name: numbers(n) for name, n in fields.items() if n in numeric}
        yield pd.DataFrame(table, copy=False)


def _without_booleans(cells: Cells) -> Cells:
    if is_typed(cells) or any(text.lower() not in ("true", "false") for text in _sample(cells)):
        return cells
    text = pc.utf8_lower(as_text(cells))
    return pc.replace_substring(pc.replace_substring(text, "true", "1"), "false", "0")


def _stamps(cells: Cells, habits: Habits) -> tuple[np.ndarray, bool]:
    """A month's value is not known before its last day."""
    if not is_typed(cells) and matches(cells[:1], _MONTH).all() and matches(cells, _MONTH).all():
        months = np.array(as_text(cells).to_pylist(), "datetime64[M]")
        return (months + 1).astype("datetime64[ms]").view(np.int64) - DAY, False
    return to_timestamps(cells, habits.date_order)


def _sorted_once(table: pd.DataFrame, name: str) -> Loaded:
    """By ticker and date, with each day once."""
    keys = [key for key in ("date", "ticker") if key in table]
    table = table[[*keys, *table.columns.drop(keys)]]
    if "ticker" in table:
        table["ticker"] = table["ticker"].cat.reorder_categories(table["ticker"].cat.categories.sort_values())
        # Rows are mostly in order of date already, and small integers sort in one pass.
        table = table.take(np.argsort(table["ticker"].cat.codes.to_numpy(), kind="stable"))
    # A copy only where nothing above has made one, since the cells may be the caller's and read-only.
    table, repeats = in_order(table if "ticker" in table else table.copy())
    if not len(repeats):
        return Loaded(table, [])
    rows = table.iloc[np.union1d(repeats - 1, repeats)]
    days = rows.groupby(keys, observed=True)
    low, high = days.transform("min"), days.transform("max")
    if len(clashes := np.argwhere(~np.isclose(low, high, rtol=1e-9, atol=0, equal_nan=True))):
        row, column = clashes[0]
        first = rows.iloc[row]
        raise UserError(
            f"{name}: {first.get('ticker', 'the table')} has conflicting duplicate rows for {first['date']:%Y-%m-%d}: "
            f"{low.columns[column]} is {low.iat[row, column]:.10g} and {high.iat[row, column]:.10g}. Keep one row "
            "for each ticker and date. If it holds several tickers, name their column with `columns: {ticker: ...}`."
        )
    table.loc[rows.index, low.columns] = low
    repeated = table.iloc[repeats].reindex(columns=["date", "ticker"], fill_value="")
    notes = count_by_ticker(repeated, "duplicate date", "identical rows collapsed")
    return Loaded(table.drop(index=repeats).reset_index(drop=True), notes)
