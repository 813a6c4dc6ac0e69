"""Works out which column of a price file holds what, and for which ticker."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import pyarrow as pa

from learnable.core.errors import UserError
from learnable.core.panel import VALUE_FIELDS
from learnable.data.files.adjustments import ADJUSTMENTS
from learnable.data.files.advice import missing_columns
from learnable.data.files.cells import Cells, matches, row_text
from learnable.data.files.date_columns import date_columns, differing_dates, first_texts, which_date
from learnable.data.files.dates import is_date
from learnable.data.files.further import PREFIX
from learnable.data.files.sheets import Sheet
from learnable.data.files.ticker_columns import (
    has_repeats,
    holds_numbers_only,
    require_one_identity,
    separating,
    which_ticker,
)
from learnable.data.files.tidying import with_header
from learnable.data.files.unread import unread_headers
from learnable.data.files.vocabulary import CRSP_PRICES, Vocabulary, is_a_payout, plain, same_name

_TICKER_ROW = ("ticker", "tickers", "symbol", "symbols", "")
# O, H, L and C are tickers too, but a wide file that holds all four holds many more.
_INITIALS = {"o": "open", "h": "high", "l": "low", "c": "close", "v": "volume", "vo": "volume", "t": "timestamp"}
_MOST_BAR_COLUMNS = 20
_ADJUSTED_CLOSE = "^(?!.*(unadj|open|high|low|vol|factor)).*(adj.*(clos|pric|last)|(clos|pric).*adj)"
_SYMBOL = re.compile(r"\^?([A-Z0-9]{1,6}|[A-Z&]{1,15}(?=\.)|[A-Z]{1,6}\d{1,8}|[a-z0-9]{1,5})([-./=][A-Za-z]{1,4}){0,2}")
_FRED_DATES = ("observation_date", "DATE")
_CLOSES = {"close", "adj_close"}


class Layout(NamedTuple):
    """A table, and the positions of the columns that are read."""

    header: list[str]
    body: pa.Table
    date: int
    # Each ticker's column for each field. The key is None where the header names no ticker.
    series: dict[str | None, dict[str, int]]
    ticker: int | None = None
    time: int | None = None
    # A second date, of the day that a row is about.
    about: int | None = None
    # What was concluded from the values, in words.
    reading: str = ""

    def positions_of(self, wanted: Collection[str]) -> list[int]:
        """Returns the columns of these fields, for every ticker."""
        return [n for fields in self.series.values() for field, n in fields.items() if field in wanted]

    def without_payouts(self) -> Layout:
        """Returns the layout with only the standard fields of each ticker."""
        series = {
            ticker: {field: n for field, n in fields.items() if field in VALUE_FIELDS}
            for ticker, fields in self.series.items()
        }
        return self._replace(series=series)

    @property
    def unread(self) -> list[str]:
        """The headers of the other columns."""
        values = (n for fields in self.series.values() for n in fields.values())
        return unread_headers(self.header, self.body, {self.date, self.ticker, self.time, self.about, *values})


def two_level_layout(sheet: Sheet, vocabulary: Vocabulary) -> Layout | None:
    """Returns the layout of yfinance's two header rows, in either order, or of a frame's two column levels."""
    header, body = sheet.header, sheet.body
    for tickers, rest in ((row_text(body, 0), body[1:]), (sheet.above, body)):
        if _is_ticker_row(tickers, header) and (series := _by_ticker(header, tickers, vocabulary)):
            return Layout(header, rest, 0, series)
    has_two_levels = vocabulary.field(header[0]) == "date" and all(name.startswith("('") for name in header[1:])
    if has_two_levels and (series := _flattened(header, vocabulary)):
        return Layout(header, body, 0, series)
    return None


def _flattened(header: list[str], vocabulary: Vocabulary) -> dict[str | None, dict[str, int]]:
    """Returns each ticker's columns, where every header names a field and a ticker."""
    names, symbols = zip(*(_split(name, vocabulary) for name in header), strict=True)
    return _by_ticker(names, symbols, vocabulary)


def find_layout(sheet: Sheet, vocabulary: Vocabulary) -> Layout:
    """Returns the layout of a sheet of prices: with two header rows, wide, or long."""
    sheet = with_header(sheet)
    body = sheet.body
    header = _spelled_out(sheet.header, body)
    if layout := two_level_layout(sheet._replace(header=header), vocabulary):
        return layout
    if wide := _wide_layout(header, body, vocabulary):
        return wide
    return _long_layout(header, body, vocabulary)


def _long_layout(header: list[str], body: pa.Table, vocabulary: Vocabulary) -> Layout:
    """Returns the layout of a table with a column for each field, or for each field and ticker."""
    if differing := differing_dates(header, body, vocabulary):
        raise _which_day_of_prices(header, differing, vocabulary)
    fields = vocabulary.positions(header)
    date = fields["date"] if "date" in fields else fields.pop("time", None)
    if date is None and (date := _unnamed_date(header, body, vocabulary)) is not None:
        fields = vocabulary.positions(["" if n == date else name for n, name in enumerate(header)])
    series: dict[str | None, dict[str, int]] = {None: _value_columns(header, fields)}
    if not _CLOSES & set(fields):
        series = _flattened(header, vocabulary)
    if date is None or not series:
        lacking = ["date"] if date is None else []
        if not series:
            lacking.append("close")
        raise missing_columns(header, body, vocabulary, lacking, date)
    unclaimed = [name for name in header if re.search(_ADJUSTED_CLOSE, plain(name)) and not vocabulary.field(name)]
    if "close" in fields and "adj_close" not in fields and unclaimed:
        raise UserError(
            f"'{unclaimed[0]}' looks like an adjusted close.",
            "If so, set ",
            vocabulary.option(adj_close=unclaimed[0]),
            "; if not, rename it.",
        )
    layout = Layout(header, body, date, series, fields.get("ticker"), fields.get("time"))
    return _with_its_ticker(layout, vocabulary) if None in series else layout


def _spelled_out(header: list[str], body: pa.Table) -> list[str]:
    """Returns the header with Polygon's and others' initials as words. There `t` is the time, and `T` the ticker."""
    if not set("ohlc") <= {name.lower() for name in header} or len(header) > _MOST_BAR_COLUMNS:
        return header
    names = [_INITIALS.get(name.lower(), name) for name in header]
    for n, name in enumerate(header):
        if name.lower() == "t" and not any(map(is_date, first_texts(body[n])[:1])):
            names[n] = "ticker"
    return names


def _unnamed_date(header: list[str], body: pa.Table, vocabulary: Vocabulary) -> int | None:
    """Returns the one column that holds dates."""
    found = date_columns(header, body, vocabulary)
    if len(found) > 1:
        raise _which_day_of_prices(header, found, vocabulary)
    return found[0] if found else None


def _which_day_of_prices(header: list[str], columns: list[int], vocabulary: Vocabulary) -> UserError:
    return which_date([header[n] for n in columns], "the day of the prices", lambda name: vocabulary.option(date=name))


def _with_its_ticker(layout: Layout, vocabulary: Vocabulary) -> Layout:
    """Returns the layout with its ticker. Where no header names one, it is the column that tells rows apart."""
    header, body = layout.header, layout.body
    taken = {layout.date, layout.ticker, layout.time, *layout.series[None].values()}
    spare = [n for n in range(len(header)) if n not in taken]
    if layout.ticker is not None:
        require_one_identity(header, body, layout.ticker, spare, vocabulary)
        return layout
    if not spare or layout.time is not None or not has_repeats(body[layout.date]):
        return layout
    found = separating(body, layout.date, spare)
    if not found:
        return layout
    if len(found) > 1 or (header[found[0]] and holds_numbers_only(body[found[0]])):
        problem = "several rows share a date, and no column is known to be their ticker."
        raise which_ticker(problem, header, found, vocabulary)
    return layout._replace(ticker=found[0], reading=f"'{header[found[0]]}' holds the tickers")


def _value_columns(header: list[str], fields: dict[str, int]) -> dict[str, int]:
    """Returns the column of each price, of the volume, and of whatever an adjusted close can be derived from."""
    columns = {field: fields[field] for field in VALUE_FIELDS if field in fields}
    # Of `Volume BTC` and `Volume USDT`, the first counts what is traded.
    in_units = [n for n, name in enumerate(header) if re.fullmatch(r"[Vv]olume[ _(]+[A-Z]{3,5}\)?", name)]
    if in_units:
        columns.setdefault("volume", in_units[0])
    if "delisted" in fields and "total_return" in fields:
        columns |= {"delisted": fields["delisted"], "total_return": fields["total_return"]}
    if "close" in fields and "adj_close" not in fields:
        # Only CRSP's return is known to be that day's, as a fraction.
        is_crsp = plain(header[fields["close"]]) in CRSP_PRICES
        usable = [field for field in ADJUSTMENTS if field in fields and (is_crsp or field != "total_return")]
        columns |= {field: fields[field] for field in usable}
    return columns


def _is_ticker_row(row: list[str], header: list[str]) -> bool:
    """Returns whether the row names the ticker of each of the header's fields."""
    if len(row) != len(header) or plain(row[0]) not in _TICKER_ROW:
        return False
    named = [cell for cell, above in zip(row[1:], header[1:], strict=True) if above]
    return any(named) and not any(re.fullmatch(r"[-\d.,e+]+|nan", cell) for cell in named)


def _by_ticker(
    names: Sequence[str], tickers: Sequence[str], vocabulary: Vocabulary
) -> dict[str | None, dict[str, int]]:
    """Returns each ticker's column for each field, for the tickers that have a close."""
    columns: dict[str | None, dict[int, str]] = defaultdict(dict)
    name = ticker = ""
    for position in range(1, len(names)):
        if names[position] or tickers[position]:
            # A workbook merges repeated header cells, so a blank one repeats the one to its left.
            name = names[position] or name
            ticker = tickers[position] or ticker
            columns[ticker][position] = name
    series: dict[str | None, dict[str, int]] = {}
    for key, own in columns.items():
        fields = vocabulary.positions(list(own.values()))
        if key and _CLOSES & set(fields):
            series[key] = {field: list(own)[fields[field]] for field in VALUE_FIELDS if field in fields}
            payouts = {n: name for n, name in own.items() if is_a_payout(name) and not vocabulary.is_ignored(name)}
            series[key] |= {PREFIX + name: n for n, name in payouts.items()}
    return series


def _split(name: str, vocabulary: Vocabulary) -> tuple[str, str]:
    """Returns the field and the ticker in the likes of `('Close', 'SPY')`, `Close_SPY` or `SPY.Close`."""
    text = re.sub(r"""^\(['"](.*)['"], ['"](.*)['"]\)$""", r"\1_\2", name)
    cuts = [(text[: m.start()], text[m.end() :]) for m in re.finditer(r"[_. ]", text)]
    # Two column levels leave no doubt where the ticker is, so it may be any name: RELIANCE.NS is no short symbol.
    levels = name[2:-2].split("', '") if text != name else []
    readings = [
        (field, ticker)
        for cut in cuts
        for field, ticker in (cut, cut[::-1])
        if (vocabulary.field(field) in VALUE_FIELDS or is_a_payout(field))
        and (_is_symbol(ticker) or ticker in levels)
        and not ticker.islower()
    ]
    return max(readings, key=lambda reading: len(reading[0]), default=("", ""))


def _is_symbol(text: str) -> bool:
    return bool(_SYMBOL.fullmatch(text))


def _holds_a_price(cells: Cells) -> bool:
    if pa.types.is_floating(cells.type):
        return cells.null_count < len(cells)
    if pa.types.is_dictionary(cells.type):
        # A long table's tickers are few, and its rows many.
        cells = pa.chunked_array([cells.unique()])
    return bool(matches(cells, r"^\W?[\d.,e+]+$").any())


def _wide_layout(header: list[str], body: pa.Table, vocabulary: Vocabulary) -> Layout | None:
    """Returns the layout of a date and a column of closes for each ticker, or None. LOW and OPEN are tickers too."""
    dates = [n for n, name in enumerate(header) if vocabulary.field(name) in ("date", "time")]
    unnamed = plain(header[0]) in (*_TICKER_ROW, "index") and "date" not in map(plain, header)
    date = 0 if unnamed else next(iter(dates), None)
    names = {n: name for n, name in enumerate(header) if name and n != date and name != "index"}
    fields = {vocabulary.field(name) for name in names.values()}
    if date is None or vocabulary.mapping.keys() - {"date", "ticker"}:
        return None
    if any(vocabulary.field(name) == "ticker" and not _holds_a_price(body[n]) for n, name in names.items()):
        return None
    if fields & _CLOSES or {"open", "high", "low"} <= fields:
        return None
    is_fred = (
        header[date] in _FRED_DATES and fields == {None} and all(re.fullmatch(r"[A-Z\d_]+", n) for n in names.values())
    )
    if not is_fred and sum(map(_is_symbol, names.values())) <= len(names) / 2:
        return None
    series: dict[str | None, dict[str, int]] = {}
    for n, name in names.items():
        if name in series:
            raise same_name(name)
        # A column of remarks is no ticker.
        if _is_symbol(name) or _holds_a_price(body[n]):
            series[name] = {"close": n}
    return Layout(header, body, date, series)
