"""Reads any table of a date, an optional ticker and numbers."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from learnable.core.errors import UserError, blaming
from learnable.core.notes import Note
from learnable.core.tickers import spelled_like, ticker_of_file
from learnable.data.files.date_columns import (
    UnclearDate,
    loose_days,
)
from learnable.data.files.dated_layout import LayoutFinder
from learnable.data.files.dates import to_timestamps
from learnable.data.files.days import trading_days
from learnable.data.files.further import crsp_returns
from learnable.data.files.held_out import held_out_rows
from learnable.data.files.layouts import Layout, two_level_layout
from learnable.data.files.numbers import decimal_mark, looks_numeric, to_numbers
from learnable.data.files.periods import last_days
from learnable.data.files.repeats import ABOUT, ConflictingRows, one_row_a_day
from learnable.data.files.rows import CellFormat, data_rows, ticker_codes
from learnable.data.files.sheets import UNNAMED, Frame, Sheet, Source, name_of, open_sheet, parts_of, require_size
from learnable.data.files.spacing import gaps_in_days, live_quotes
from learnable.data.files.tidying import first_table, with_header
from learnable.data.files.values import numbers_of_words, without_percent_signs
from learnable.data.files.vocabulary import (
    CRSP_PRICES,
    ColumnMapping,
    key_vocabulary,
    plain,
    price_vocabulary,
    quoted,
    ticker_of_cell,
    unread_notes,
)
from learnable.data.frames import Loaded, settled, stack

_CRSP_RETURNS = ("ret", "retx", "dlret", "dlretx")


def read_dated_table(
    source: Source | Loaded,
    columns: ColumnMapping | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    timezone: str | None = None,
    encoding: str | None = None,
    tickers: Collection[str] = (),
    may_lack_header: bool = False,
) -> Loaded:
    """Returns `date`, `ticker` if the table has one, and each numeric column under its header in lower case.

    `tickers` are those of the prices, by which the table's own are recognised and spelled.
    """
    if isinstance(source, Loaded):
        return source
    reader = DatedReader(columns or {}, CellFormat(date_order, decimal, timezone), tickers, of_forecasts=False)
    rows = reader.read(source, encoding, may_lack_header)
    with blaming(file=name_of(source)):
        table, collapsed = one_row_a_day(rows)
    return Loaded(table, reader.notes() + collapsed)


def is_dated_table(path: str) -> bool:
    """Returns whether the file holds numbers for several dates, even if it would need settings to be read."""
    try:
        table = read_dated_table(path, date_order="day_first", decimal=".", timezone="UTC").frame
    except UnclearDate, ConflictingRows:
        return True
    except UserError:
        return False
    # A year for each ticker, such as that of its founding, is a constant.
    is_of_constants = "ticker" in table and table["ticker"].is_unique and table["date"].dt.is_year_end.all()
    return table["date"].nunique() > 1 and not is_of_constants


class DatedReader:
    """Reads the rows of one source, and keeps what there is to say of its columns."""

    def __init__(
        self, columns: ColumnMapping, cell_format: CellFormat, tickers: Collection[str], of_forecasts: bool
    ) -> None:
        self._keys = key_vocabulary(columns)
        self._cell_format = cell_format
        self._tickers = set(tickers)
        self._of_forecasts = of_forecasts
        self._notes: list[Note] = []
        self._unread: Counter[str] = Counter()
        # The header of the column that `ABOUT` comes from.
        self.about_header = ""
        # The columns whose % signs have been read, so that they hold fractions.
        self.had_percent_signs: set[str] = set()

    def notes(self) -> list[Note]:
        """Returns what was concluded from the values, and the columns that were not read."""
        return list(dict.fromkeys(self._notes)) + unread_notes(self._unread)

    def read(self, source: Source, encoding: str | None, may_lack_header: bool = False) -> pd.DataFrame:
        """Returns the rows as they stand, with `ABOUT` if a second date says which day each is about."""
        vocabulary = price_vocabulary(self._keys.mapping)
        finder = LayoutFinder(self._keys, self._cell_format, self._tickers, self._of_forecasts, self._notes)
        frames: list[pd.DataFrame] = []
        stems: list[str] = []
        headers: dict[str, None] = {}
        rows = 0
        series_name = _name_of_series(source)
        for part in parts_of(source):
            if isinstance(part, Frame) and isinstance(part.table, pd.Series):
                part = _as_column(part.stem, part.table, series_name)
            with open_sheet(part, vocabulary.score, encoding) as sheet:
                sheet = first_table(with_header(sheet, may_lack_header), self._notes)
                if self._of_forecasts:
                    sheet = held_out_rows(sheet, self._notes)
                of_prices = two_level_layout(sheet, vocabulary)
                layout = of_prices.without_payouts() if of_prices else finder.layout(sheet)
                if layout.about is not None:
                    self.about_header = layout.header[layout.about]
                for frame in self._frames(layout, sheet):
                    stems.append(ticker_of_file(part.stem))
                    rows += len(frame)
                    require_size(rows)
                    frames.append(frame)
            headers |= dict.fromkeys(layout.header)
        if isinstance(source, dict) or self._are_tickers(stems):
            for frame, stem in zip(frames, stems, strict=True):
                if "ticker" not in frame:
                    frame.insert(1, "ticker", _one_ticker(stem, len(frame)))
        names_tickers_in_header = None not in layout.series
        # Arrow would keep the memory of the cells, which is as large as the table.
        del sheet, layout
        pa.default_memory_pool().release_unused()
        with blaming(file=name_of(source)):
            self._keys.require_mapped(list(headers))
            return self._joined(frames, names_tickers_in_header)

    def _are_tickers(self, stems: list[str]) -> bool:
        """Returns whether the source has a file for each ticker, named by it."""
        names = set(stems)
        return len(names) > 1 and len(self._tickers.intersection(spelled_like(names, self._tickers))) > len(names) / 2

    def _joined(self, frames: list[pd.DataFrame], names_tickers_in_header: bool) -> pd.DataFrame:
        """Returns the frames as one, with the tickers spelled as the prices spell them."""
        # A file of one ticker names it only beside others.
        named = {frame["ticker"].cat.categories[0] for frame in frames if "ticker" in frame}
        if names_tickers_in_header and len(named) == 1:
            frames = [frame.drop(columns="ticker", errors="ignore") for frame in frames]
        if len({"ticker" in frame for frame in frames}) > 1:
            raise UserError("only some of the files have a ticker column.", "Give it to all or none.")
        if "ticker" not in frames[0]:
            return pd.concat(frames, ignore_index=True)
        table = stack(frames)
        tickers = table["ticker"].cat
        return table.assign(ticker=tickers.rename_categories(spelled_like(tickers.categories, self._tickers)))

    def _frames(self, layout: Layout, sheet: Sheet) -> Iterator[pd.DataFrame]:
        """Yields the sheet's rows: in one frame, or in one for each ticker that the header names."""
        positions = [n for fields in layout.series.values() for n in fields.values()]
        body = layout.body
        # A total's label may stand in either column of dates.
        for date in sorted(n for n in (layout.date, layout.about) if n is not None):
            body = data_rows(body, date, positions, "", self._notes)
        values = self._values(layout, sheet, body, positions)
        if not values or not len(body):
            raise UserError(
                f"no column holds numbers beside a date. The headers are: {quoted(layout.header)}.",
                "Write any words, bar calls such as buy and sell, as numbers.",
            )
        self._unread.update(layout.unread)
        self._unread.update(layout.header[n] for n in positions if n not in values)
        if layout.ticker is None:
            codes = np.zeros(len(body), np.int8)
            tickers = ["the table"]
        else:
            codes, tickers = ticker_codes(body[layout.ticker])
        days, is_live = self._days(layout, body, codes, tickers)
        for ticker, fields in layout.series.items():
            table: dict[str, np.ndarray | pd.Categorical] = {"date": days}
            if ticker:
                table["ticker"] = _one_ticker(ticker_of_cell(ticker), len(days))
            elif layout.ticker is not None:
                table["ticker"] = pd.Categorical.from_codes(codes, tickers)
            if layout.about is not None:
                table[ABOUT] = loose_days(body[layout.about], self._cell_format)
            for name, n in fields.items():
                if n in values:
                    table[name.replace("_", " ") if ticker else name] = values[n]
            frame = pd.DataFrame(table, copy=False)
            yield frame[~is_live] if is_live.any() else frame

    def _days(
        self, layout: Layout, body: pa.Table, codes: np.ndarray, tickers: list[str]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Returns each row's day, and whether it is a live quote."""
        if (days := last_days(body[layout.date])) is not None:
            return days, np.zeros(len(days), bool)
        stamps, in_utc = to_timestamps(body[layout.date], self._cell_format.date_order)
        gaps_in_days(stamps, codes, None if layout.time is None else body[layout.time])
        is_live = live_quotes(stamps, codes)
        if is_live.any():
            self._notes.append(settled("its last row is a live quote, and is left out", int(is_live.sum())))
        return trading_days(stamps, in_utc, codes, tickers, self._cell_format.timezone), is_live

    def _values(self, layout: Layout, sheet: Sheet, body: pa.Table, positions: list[int]) -> dict[int, np.ndarray]:
        """Returns the numbers of each column that has them."""
        values: dict[int, np.ndarray] = {}
        numeric: dict[int, pa.ChunkedArray] = {}
        percentages: dict[int, np.ndarray | None] = {}
        for n in positions:
            if (numbers := numbers_of_words(body[n])) is not None:
                values[n] = numbers
                continue
            cells, percentages[n] = without_percent_signs(body[n])
            if pa.types.is_floating(cells.type) or looks_numeric(cells):
                numeric[n] = cells
        mark = decimal_mark(list(numeric.values()), self._cell_format.decimal, sheet.delimiter)
        missing = _codes_for_missing(sheet.preamble)
        is_crsp = not CRSP_PRICES.isdisjoint(map(plain, layout.header))
        for n, cells in numeric.items():
            read = crsp_returns if is_crsp and plain(layout.header[n]) in _CRSP_RETURNS else to_numbers
            values[n] = read(cells, mark, layout.header[n])
            if missing:
                values[n] = np.where(np.isin(values[n], missing), np.nan, values[n])
            if (is_percentage := percentages[n]) is not None:
                values[n] = np.where(is_percentage, values[n] / 100, values[n])
                self.had_percent_signs.add(layout.header[n].strip().lower())
        return values


def _codes_for_missing(preamble: str) -> list[float]:
    """Returns the numbers that stand for no value, as in French's "Missing data are indicated by -99.99"."""
    declared = " ".join(re.findall(r"(?i)missing.*", preamble))
    return [float(number) for number in re.findall(r"(?<!\w)-\d+(?:\.\d+)?", declared)]


def _name_of_series(source: Source) -> Hashable:
    """Returns the name of a Series, or the one that all those of a dict share, or None."""
    tables = source.values() if isinstance(source, dict) else [source]
    names = {table.name if isinstance(table, pd.Series) else None for table in tables}
    return names.pop() if len(names) == 1 else None


def _as_column(stem: str, series: pd.Series, name: Hashable) -> Frame:
    """Returns a Series as one column. Those of a dict by ticker are the same column, whatever each is called."""
    is_ticker = stem != UNNAMED and str(name) == stem
    return Frame(stem, series.to_frame("score" if name is None or is_ticker else name))


def _one_ticker(ticker: str, rows: int) -> pd.Categorical:
    return pd.Categorical.from_codes(np.zeros(rows, np.int8), [ticker])
