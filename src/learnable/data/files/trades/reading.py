"""Finds which reader a list of trades needs."""

import json
import re
import zipfile
from pathlib import Path

import pandas as pd

from learnable.config.study import FileSettings
from learnable.core.errors import UserError
from learnable.data.files import formats, packed
from learnable.data.files.encodings import decode
from learnable.data.files.rows import CellFormat
from learnable.data.files.sheets import File, Source, naming_errors, open_sheet, parts_of
from learnable.data.files.trades import freqtrade, headers, quantconnect
from learnable.data.files.trades.cells import TradeCells
from learnable.data.files.trades.sheets import read_sheet
from learnable.data.files.trades.table import TradeList

_PAGES = (".html", ".htm")
_JSON = ".json"
_FREQTRADE_ENTRY = re.compile(r"backtest-result[-_\d]*\.json")
# A larger file is not opened twice just to see its headers. For text that is about 300,000 trades.
_LARGEST_TEXT_LOOKED_AT = 50_000_000
_LARGEST_OTHER_LOOKED_AT = 5_000_000
_LARGEST_REPORT = 1_000_000_000


def is_a_trade_list(source: Source, settings: FileSettings) -> bool:
    """Returns whether the source is a program's report, or a table with the headers of trades."""
    if isinstance(source, pd.DataFrame):
        return headers.are_surely_of_trades([str(name) for name in source.columns])
    if not isinstance(source, str):
        return headers.are_surely_of_trades(getattr(source, "column_names", None) or getattr(source, "columns", []))
    path = Path(source).expanduser()
    if not path.is_file():
        return False
    if _report_in(path):
        return True
    is_text = path.suffix.lower() in formats.TEXT
    if path.stat().st_size > (_LARGEST_TEXT_LOOKED_AT if is_text else _LARGEST_OTHER_LOOKED_AT):
        return False
    try:
        with open_sheet(next(parts_of(source)), headers.score, settings.encoding) as sheet:
            return headers.are_surely_of_trades(sheet.header)
    except UserError:
        # The reader of dated tables will say what is wrong, if it finds the same.
        return False


def read_trades(source: Source, settings: FileSettings) -> TradeList:
    """Returns the trades in one file or frame."""
    if isinstance(source, str) and (report := _report_in(Path(source).expanduser())):
        with naming_errors(report):
            return _read_report(report, settings.encoding)
    cell_format = CellFormat(settings.date_order, settings.decimal, settings.timezone)
    lists: list[TradeList] = []
    for part in parts_of(source):
        if lists:
            raise UserError("a list of trades is one table, and this names several.", "Audit one at a time.")
        with open_sheet(part, headers.score, settings.encoding) as sheet:
            lists.append(read_sheet(TradeCells(sheet, cell_format)))
    return lists[0]


def _report_in(path: Path) -> File | None:
    """Returns the file if it is a page or JSON, or the result inside one of freqtrade's archives."""
    if not path.is_file():
        return None
    if formats.suffix_of(path) in (*_PAGES, _JSON):
        return File(path)
    if path.suffix.lower() == formats.ZIP and zipfile.is_zipfile(path):
        with naming_errors(path), zipfile.ZipFile(path) as archive:
            return next(
                (File(path, entry=name) for name in filter(_FREQTRADE_ENTRY.fullmatch, archive.namelist())), None
            )
    return None


def _content(report: File) -> bytes:
    if not report.entry:
        _require_small(report.path.stat().st_size)
        return report.unpacked() or report.path.read_bytes()
    with zipfile.ZipFile(report.path) as archive:
        _require_small(archive.getinfo(report.entry).file_size)
        packed.require_no_password([archive.getinfo(report.entry)])
        return archive.read(report.entry)


def _require_small(size: int) -> None:
    if size > _LARGEST_REPORT:
        raise UserError(f"it passes a report's limit of {_LARGEST_REPORT / 1e9:g} GB.", "Give each day's equity.")


def _read_report(report: File, encoding: str | None) -> TradeList:
    text, _ = decode(_content(report), encoding)
    if formats.suffix_of(report.name) == _JSON:
        return _read_json(text)
    from learnable.data.files.trades.metatrader import read_report

    if trades := read_report(text):
        return trades
    problem = "it is a web page, and no report of MetaTrader 5's strategy tester with deals in it."
    raise UserError(problem, "If it holds a table, open it in a spreadsheet and save it as CSV.")


def _read_json(text: bytes) -> TradeList:
    readers = {"strategy": ("freqtrade", freqtrade.read_result), "charts": ("QuantConnect", quantconnect.read_result)}
    try:
        result = json.loads(text)
    except ValueError, RecursionError:
        result = None
    for key, (program, read) in readers.items():
        if isinstance(result, dict) and isinstance(result.get(key), dict):
            try:
                return read(result)
            except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
                problem = f"it looks like a result of {program}'s, but has no trades or is not whole ({error!r:.80})."
                raise UserError(problem, "Export it again, or save its trades as CSV.") from None
    raise UserError(
        "it is JSON, and no whole result of freqtrade's or QuantConnect's.", "Save its table as CSV or Parquet."
    )
