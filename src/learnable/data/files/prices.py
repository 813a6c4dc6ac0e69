"""Reads a file, folder or glob of prices into one long table."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from learnable.core.errors import UserError
from learnable.core.tickers import ticker_of_file
from learnable.data.files.adjustments import ADJUSTMENTS, read_adjustment, with_adjustments
from learnable.data.files.cells import matches
from learnable.data.files.dates import to_timestamps
from learnable.data.files.days import trading_days
from learnable.data.files.further import DELISTING, PREFIX, further_columns, take_delisting_rows, with_further
from learnable.data.files.layouts import Layout, find_layout
from learnable.data.files.numbers import decimal_mark, to_numbers
from learnable.data.files.periods import last_days
from learnable.data.files.rows import Habits, data_rows, ticker_codes
from learnable.data.files.sheets import UNNAMED, Frame, name_of, open_sheet, parts_of, require_size
from learnable.data.files.spacing import live_quotes, require_daily
from learnable.data.files.vocabulary import (
    CRSP_PRICES,
    Vocabulary,
    plain,
    price_vocabulary,
    ticker_of_cell,
    unread_notes,
)
from learnable.data.frames import PRICE_FIELDS, VALUE_FIELDS, Loaded, Note, count_by_ticker, settled


class Bars(NamedTuple):
    """`columns` hold the date, the values, and each row's place in `tickers`."""

    tickers: list[str]
    columns: dict[str, np.ndarray]


def read_price_files(
    source: Any,
    columns: Mapping[str, str] | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    timezone: str | None = None,
    encoding: str | None = None,
) -> Loaded:
    vocabulary = price_vocabulary(columns or {})
    habits = Habits(date_order, decimal, timezone)
    pieces, rows = [], 0
    notes: list[Note] = []
    kinds: dict[str, tuple[bool, object]] = {}
    headers: dict[str, None] = {}
    unread: Counter[str] = Counter()
    unpriced: list[pd.DataFrame] = []
    for path in parts_of(source):
        if isinstance(path, Frame) and isinstance(path.table, pd.Series):
            path = _as_closes(path, vocabulary)
        with open_sheet(path, vocabulary.score, encoding) as sheet:
            layout = find_layout(sheet, vocabulary)
            if layout.reading and settled(layout.reading) not in notes:
                notes.append(settled(layout.reading))
            left = layout.unread
            for bars in _read_bars(layout, sheet.delimiter, ticker_of_file(path.stem), habits, notes, left, unpriced):
                require_size(rows := rows + len(bars.columns["date"]))
                _require_one_kind(bars, path, kinds)
                pieces.append(_with_both_closes(bars))
        headers |= dict.fromkeys(layout.header)
        unread.update(left)
    # A mapping may be meant for only some of a folder's files.
    vocabulary.require_mapped(list(headers))
    if not rows:
        raise UserError("no row has a price.", file=str(name_of(source)))
    # A workbook or Parquet file is as large as its table, which is no longer needed.
    del sheet, layout, bars
    prices, adjusted = with_adjustments(_joined(pieces))
    return Loaded(with_further(prices, unpriced), notes + adjusted + unread_notes(unread))


def _as_closes(part: Frame, vocabulary: Vocabulary) -> Frame:
    """In a dict by ticker, a Series holds that ticker's closes, unless it is named as another field."""
    is_a_field = vocabulary.field(str(part.table.name)) in VALUE_FIELDS and part.table.name != part.stem
    if part.stem == UNNAMED or is_a_field:
        return part
    return part._replace(table=part.table.rename("close"))


def _require_one_kind(bars: Bars, path: object, kinds: dict[str, tuple[bool, object]]) -> None:
    for ticker in bars.tickers:
        adjusted, other = kinds.setdefault(ticker, ("adj_close" in bars.columns, path))
        if adjusted != ("adj_close" in bars.columns):
            raise UserError(
                f"{ticker} is also in {other}, and only one of the two has an adjusted close. "
                "Raw and adjusted prices cannot be joined: export both alike."
            )


def _with_both_closes(bars: Bars) -> Bars:
    """A lone close fills both, but an adjusted close never stands in beside a raw open, high or low."""
    if "adj_close" not in bars.columns:
        bars.columns["adj_close"] = bars.columns["close"]
    elif not {"open", "high", "low", "close"} & bars.columns.keys():
        bars.columns["close"] = bars.columns["adj_close"]
    return bars


def _joined(pieces: list[Bars]) -> pd.DataFrame:
    """Takes the pieces' columns one at a time, so that the table is never held twice."""
    sizes = [len(bars.columns["date"]) for bars in pieces]
    names = {name: n for n, name in enumerate(dict.fromkeys(name for bars in pieces for name in bars.tickers))}
    codes = [np.array([names[t] for t in bars.tickers], np.int32)[bars.columns.pop("ticker")] for bars in pieces]
    further = dict.fromkeys(field for bars in pieces for field in bars.columns if field.startswith(PREFIX))
    table = {
        field: np.concatenate(
            [
                bars.columns.pop(field) if field in bars.columns else np.full(size, np.nan)
                for bars, size in zip(pieces, sizes, strict=True)
            ]
        )
        for field in ["date", *VALUE_FIELDS, *ADJUSTMENTS, *further]
        if any(field in bars.columns for bars in pieces)
    }
    tickers = pd.Categorical.from_codes(np.concatenate(codes), list(names))
    return pd.DataFrame({"date": table.pop("date"), "ticker": tickers, **table}, copy=False)


def _read_bars(
    layout: Layout,
    delimiter: str | None,
    ticker: str,
    habits: Habits,
    notes: list[Note],
    unread: list[str],
    unpriced: list[pd.DataFrame],
) -> Iterator[Bars]:
    """The priced rows of each series. The others go to `notes` and `unpriced`, and further columns leave `unread`."""
    closes = [fields[field] for fields in layout.series.values() for field in fields.keys() & {"close", "adj_close"}]
    body = data_rows(layout.body, layout.date, closes, ticker, notes)
    if not len(body):
        return
    prices = [body[n] for fields in layout.series.values() for field, n in fields.items() if field in PRICE_FIELDS]
    mark = decimal_mark(prices, habits.decimal, delimiter)
    if last_days(body[layout.date]) is not None:
        raise UserError("the bars are monthly or longer, not daily.", "Export one bar a day.")
    stamps, in_utc = to_timestamps(body[layout.date], habits.date_order)
    codes, tickers = np.zeros(len(body), np.int32), [ticker]
    if layout.ticker is not None:
        codes, tickers = ticker_codes(body[layout.ticker])
    require_daily(stamps, codes, None if layout.time is None else body[layout.time])
    is_live = live_quotes(stamps, codes)
    for name, fields in layout.series.items():
        columns = {field: _values(body[n], field, mark, layout.header[n]) for field, n in fields.items()}
        columns |= {"date": stamps, "ticker": codes}
        if not name:
            columns |= further_columns(layout.header, body, unread, mark)
        if "delisted" in columns:
            take_delisting_rows(columns)
        own = [ticker_of_cell(name)] if name else tickers
        if is_live.any():
            quotes = pd.DataFrame({"ticker": np.array(own)[codes[is_live]], "date": stamps[is_live].view("M8[ms]")})
            notes += count_by_ticker(quotes, "live quote after the last full day", "row left out")
            columns = {field: values[~is_live] for field, values in columns.items()}
        priced = ~np.all([np.isnan(columns[field]) for field in ("close", "adj_close") if field in columns], axis=0)
        if name and not priced.all():
            # In a wide file, the other rows are other tickers' days.
            columns, priced = {field: values[priced] for field, values in columns.items()}, priced[priced]
        if name:
            columns["ticker"] = np.zeros(len(priced), np.int32)
        columns["date"] = trading_days(columns["date"], in_utc, columns["ticker"], own, habits.timezone)
        if not priced.all():
            blank = pd.DataFrame(
                {"ticker": np.array(own)[columns["ticker"][~priced]], "date": columns["date"][~priced]}
            )
            notes += count_by_ticker(blank, "row with no close", "row left out")
            if DELISTING in columns:
                unpriced.append(blank.assign(value=columns[DELISTING][~priced]).dropna())
            columns = {field: values[priced] for field, values in columns.items()}
        yield Bars(own, columns)


def _values(cells: pa.ChunkedArray, field: str, mark: str, header: str) -> np.ndarray:
    if field == "delisted":
        return matches(cells, "(?i)^(y|yes|true|1)$")
    if field in ADJUSTMENTS:
        return read_adjustment(cells, field, mark, header)
    # A volume such as 2.32B is text to a spreadsheet, and so keeps the vendor's mark.
    values = to_numbers(cells, decimal_mark([cells], mark, None) if field == "volume" else mark, header)
    # CRSP marks a midpoint of bid and ask with a minus sign, and a day with no price with zero.
    return np.where(values == 0, np.nan, abs(values)) if plain(header) in CRSP_PRICES else values
