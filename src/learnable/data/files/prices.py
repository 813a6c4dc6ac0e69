"""Reads a file, folder or glob of prices into one long table."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from learnable.core.errors import UserError
from learnable.core.notes import Note
from learnable.core.panel import PRICE_FIELDS, VALUE_FIELDS
from learnable.core.tickers import ticker_of_file
from learnable.data.arrays import look_up
from learnable.data.files.adjustments import ADJUSTMENTS, read_adjustment, with_adjustments
from learnable.data.files.cells import Cells, matches
from learnable.data.files.dates import to_timestamps
from learnable.data.files.days import trading_days
from learnable.data.files.dividends import with_dividends
from learnable.data.files.further import DELISTING, PREFIX, further_columns, take_delisting_rows, with_further
from learnable.data.files.layouts import Layout, find_layout
from learnable.data.files.numbers import decimal_mark, to_numbers
from learnable.data.files.periods import last_days
from learnable.data.files.rows import CellFormat, data_rows, ticker_codes
from learnable.data.files.sheets import UNNAMED, File, Frame, Source, name_of, open_sheet, parts_of, require_size
from learnable.data.files.spacing import live_quotes, require_daily
from learnable.data.files.vocabulary import (
    CRSP_PRICES,
    ColumnMapping,
    Vocabulary,
    plain,
    price_vocabulary,
    ticker_of_cell,
    unread_notes,
)
from learnable.data.frames import Loaded, count_by_ticker, settled

_CLOSES = ("close", "adj_close")


class Bars(NamedTuple):
    """Some rows of prices: those of a long table, or of one ticker in a wide one."""

    tickers: list[str]
    # Each row's position in `tickers`.
    codes: np.ndarray
    # The date and the values.
    columns: dict[str, np.ndarray]

    def take(self, is_kept: np.ndarray) -> Bars:
        """Returns the rows that a mask picks."""
        if is_kept.all():
            return self
        columns = {field: values[is_kept] for field, values in self.columns.items()}
        return Bars(self.tickers, self.codes[is_kept], columns)

    def has_a_close(self) -> np.ndarray:
        """Returns whether each row has a close, raw or adjusted."""
        has_one = np.zeros(len(self.codes), bool)
        for field in self.columns.keys() & _CLOSES:
            has_one |= ~np.isnan(self.columns[field])
        return has_one

    def keys(self) -> pd.DataFrame:
        """Returns each row's ticker and date."""
        dates = self.columns["date"].view("datetime64[ms]")
        return pd.DataFrame({"ticker": np.array(self.tickers)[self.codes], "date": dates})


def read_price_files(
    source: Source,
    columns: ColumnMapping | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    timezone: str | None = None,
    encoding: str | None = None,
) -> Loaded:
    """Returns `date`, `ticker`, the fields that the source holds and its further columns, in the source's order."""
    reader = _Reader(price_vocabulary(columns or {}), CellFormat(date_order, decimal, timezone))
    for part in parts_of(source):
        reader.read(part, encoding)
    # Arrow would keep the memory of the cells, which is as large as the table.
    pa.default_memory_pool().release_unused()
    return reader.prices(name_of(source))


class _Reader:
    """Gathers the bars of one source, part by part, and what there is to say of them."""

    def __init__(self, vocabulary: Vocabulary, cell_format: CellFormat) -> None:
        self._vocabulary = vocabulary
        self._cell_format = cell_format
        self._pieces: list[Bars] = []
        self._rows = 0
        self._notes: list[Note] = []
        self._headers: dict[str, None] = {}
        # How many files have each column that is not read.
        self._unread: Counter[str] = Counter()
        # Of each ticker: whether it has an adjusted close, and the part in which it came first.
        self._first_seen: dict[str, tuple[bool, str]] = {}
        # Delisting returns on rows that have no price.
        self._unpriced: list[pd.DataFrame] = []

    def read(self, part: File | Frame, encoding: str | None) -> None:
        """Adds the bars of one file or frame."""
        if isinstance(part, Frame) and isinstance(part.table, pd.Series):
            part = _as_closes(part.stem, part.table, self._vocabulary)
        name = str(part)
        with open_sheet(part, self._vocabulary.score, encoding) as sheet:
            layout = find_layout(sheet, self._vocabulary)
            if layout.reading and settled(layout.reading) not in self._notes:
                self._notes.append(settled(layout.reading))
            unread = layout.unread
            for bars in self._bars(layout, sheet.delimiter, ticker_of_file(part.stem), unread):
                self._rows += len(bars.codes)
                require_size(self._rows)
                self._require_one_kind(bars, name)
                self._pieces.append(_with_both_closes(bars))
        self._headers |= dict.fromkeys(layout.header)
        self._unread.update(unread)

    def prices(self, source_name: str) -> Loaded:
        """Returns all that has been read, as one table."""
        # A mapping may be meant for only some of a folder's files.
        self._vocabulary.require_mapped(list(self._headers))
        if not self._rows:
            raise UserError("no row has a price.", file=source_name)
        prices, adjusted, holds_dividends = with_adjustments(_joined(self._pieces))
        is_adjusted = holds_dividends or all(has_one for has_one, _ in self._first_seen.values())
        prices, paid = with_dividends(with_further(prices, self._unpriced), is_adjusted)
        return Loaded(prices, self._notes + adjusted + paid + unread_notes(self._unread))

    def _bars(self, layout: Layout, delimiter: str | None, file_ticker: str, unread: list[str]) -> Iterator[Bars]:
        """Yields the priced rows of each series in a sheet. It takes the further columns off `unread`."""
        body = data_rows(layout.body, layout.date, layout.positions_of(_CLOSES), file_ticker, self._notes)
        if not len(body):
            return
        mark = decimal_mark([body[n] for n in layout.positions_of(PRICE_FIELDS)], self._cell_format.decimal, delimiter)
        if last_days(body[layout.date]) is not None:
            raise UserError("the bars are monthly or longer, not daily.", "Export one bar a day.")
        stamps, in_utc = to_timestamps(body[layout.date], self._cell_format.date_order)
        if layout.ticker is None:
            codes = np.zeros(len(body), np.int8)
            tickers = [file_ticker]
        else:
            codes, tickers = ticker_codes(body[layout.ticker])
        require_daily(stamps, codes, None if layout.time is None else body[layout.time])
        is_live = live_quotes(stamps, codes)
        has_live_quotes = is_live.any()

        for header_ticker, fields in layout.series.items():
            columns = {field: _values(body[n], field, mark, layout.header[n]) for field, n in fields.items()}
            columns["date"] = stamps
            if not header_ticker:
                columns |= further_columns(layout.header, body, unread, mark)
            if "delisted" in columns:
                take_delisting_rows(columns)
            if header_ticker:
                bars = Bars([ticker_of_cell(header_ticker)], np.zeros(len(stamps), np.int8), columns)
            else:
                bars = Bars(tickers, codes, columns)
            if has_live_quotes:
                quotes = bars.take(is_live).keys()
                self._notes += count_by_ticker(quotes, "live quote after the last full day", "row left out")
                bars = bars.take(~is_live)
            if header_ticker:
                # In a wide file, the rows with no close are other tickers' days, and need no note.
                yield self._dated(bars.take(bars.has_a_close()), in_utc)
            else:
                yield self._priced(self._dated(bars, in_utc))

    def _dated(self, bars: Bars, in_utc: bool) -> Bars:
        """Returns the bars with trading days in place of time stamps."""
        days = trading_days(bars.columns["date"], in_utc, bars.codes, bars.tickers, self._cell_format.timezone)
        return Bars(bars.tickers, bars.codes, bars.columns | {"date": days})

    def _priced(self, bars: Bars) -> Bars:
        """Returns the rows that have a close. It notes the others, and keeps their delisting returns."""
        has_a_close = bars.has_a_close()
        if has_a_close.all():
            return bars
        blank = bars.take(~has_a_close)
        self._notes += count_by_ticker(blank.keys(), "row with no close", "row left out")
        if DELISTING in blank.columns:
            self._unpriced.append(blank.keys().assign(value=blank.columns[DELISTING]).dropna())
        return bars.take(has_a_close)

    def _require_one_kind(self, bars: Bars, part_name: str) -> None:
        """Refuses a ticker that has an adjusted close in one file and not in another."""
        is_adjusted = "adj_close" in bars.columns
        for ticker in bars.tickers:
            was_adjusted, other = self._first_seen.setdefault(ticker, (is_adjusted, part_name))
            if was_adjusted != is_adjusted:
                raise UserError(
                    f"{ticker} is also in {other}, and only one of the two has an adjusted close. "
                    "Raw and adjusted prices cannot be joined: export both alike."
                )


def _as_closes(stem: str, series: pd.Series, vocabulary: Vocabulary) -> Frame:
    """Returns a Series as a part. In a dict by ticker it holds closes, unless it is named as another field."""
    is_a_field = vocabulary.field(str(series.name)) in VALUE_FIELDS and series.name != stem
    if stem == UNNAMED or is_a_field:
        return Frame(stem, series)
    return Frame(stem, series.rename("close"))


def _values(cells: Cells, field: str, mark: str, header: str) -> np.ndarray:
    """Returns the numbers in a field's column, or for `delisted` its flags."""
    if field == "delisted":
        return matches(cells, "(?i)^(y|yes|true|1)$")
    if field in ADJUSTMENTS:
        return read_adjustment(cells, field, mark, header)
    if field == "volume":
        # A volume such as 2.32B is text to a spreadsheet, and so keeps the vendor's mark.
        mark = decimal_mark([cells], mark, None)
    values = to_numbers(cells, mark, header)
    if plain(header) in CRSP_PRICES:
        # CRSP marks a midpoint of bid and ask with a minus sign, and a day with no price with zero.
        return np.where(values == 0, np.nan, abs(values))
    return values


def _with_both_closes(bars: Bars) -> Bars:
    """Returns the bars with a lone close in both roles. An adjusted one never stands in beside a raw open or range."""
    if "adj_close" not in bars.columns:
        bars.columns["adj_close"] = bars.columns["close"]
    elif not {"open", "high", "low", "close"} & bars.columns.keys():
        bars.columns["close"] = bars.columns["adj_close"]
    return bars


def _joined(pieces: list[Bars]) -> pd.DataFrame:
    """Returns the pieces as one table. It takes their columns one at a time, so that the table is never held twice."""
    held = dict.fromkeys(field for bars in pieces for field in bars.columns)
    fields = [field for field in [*VALUE_FIELDS, *ADJUSTMENTS] if field in held]
    fields += [field for field in held if field.startswith(PREFIX)]
    has_one_close = all(bars.columns.get("close") is bars.columns["adj_close"] for bars in pieces)

    table = {"date": _take_column(pieces, "date"), "ticker": _joined_tickers(pieces)}
    for field in fields:
        if field == "adj_close" and has_one_close:
            # pandas copies a shared column only when one of the two is changed.
            table[field] = table["close"]
        else:
            table[field] = _take_column(pieces, field)
    return pd.DataFrame(table, copy=False)


def _take_column(pieces: list[Bars], field: str) -> pd.Series:
    """Returns a field's values, end to end, and removes them from the pieces. A piece that lacks it gives NaN."""
    parts = [bars.columns.pop(field) if field in bars.columns else np.full(len(bars.codes), np.nan) for bars in pieces]
    return pd.Series(np.concatenate(parts), copy=False)


def _joined_tickers(pieces: list[Bars]) -> pd.Series:
    """Returns each row's ticker, with the categories in order of first appearance."""
    tickers = list(dict.fromkeys(ticker for bars in pieces for ticker in bars.tickers))
    code_of = {ticker: code for code, ticker in enumerate(tickers)}
    code_type = np.min_scalar_type(-len(tickers))
    codes = [look_up(np.array([code_of[ticker] for ticker in bars.tickers], code_type), bars.codes) for bars in pieces]
    return pd.Series(pd.Categorical.from_codes(np.concatenate(codes), tickers), copy=False)
