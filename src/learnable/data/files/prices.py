"""Reads a file, folder or glob of prices into one long table."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype, is_string_dtype

from learnable.data.files.dates import to_timestamps
from learnable.data.files.layouts import Layout, find_layout
from learnable.data.files.numbers import decimal_mark, to_numbers
from learnable.data.files.paths import find_files
from learnable.data.files.sheets import naming, read_sheet, require_size
from learnable.data.files.spacing import trading_days
from learnable.data.files.vocabulary import Vocabulary, price_vocabulary
from learnable.data.frames import Loaded, Note, count_by_ticker, stack
from learnable.data.tickers import normal_ticker, ticker_of_file
from learnable.errors import UserError

# A repeated header, a total, or a footer such as "Highest: 6,147".
_NOT_A_DATE = r"\D*[^\d\s]\D*|[A-Za-z ]+:.*"


def read_price_files(
    source: str, columns: Mapping[str, str] | None = None, date_order: str | None = None, decimal: str | None = None
) -> Loaded:
    vocabulary = price_vocabulary(columns or {})
    frames, notes, rows = [], [], 0
    kinds: dict[str, tuple[bool, Path]] = {}
    for path in find_files(source):
        with naming(path):
            frame, file_notes = _read_file(path, vocabulary, date_order, decimal)
            require_size(rows := rows + len(frame))
            for ticker in frame["ticker"].cat.categories:
                adjusted, other = kinds.setdefault(ticker, ("adj_close" in frame, path))
                if adjusted != ("adj_close" in frame):
                    raise UserError(
                        f"{ticker} is also in {other}, and only one of the two has an adjusted close. "
                        "Raw and adjusted prices cannot be joined: export both alike."
                    )
        frames.append(_with_both_closes(frame))
        notes += file_notes
    if not rows:
        raise UserError(f"{source}: no row has a price.")
    return Loaded(stack(frames), notes)


def _with_both_closes(frame: pd.DataFrame) -> pd.DataFrame:
    """A lone close fills both, but an adjusted close never stands in beside a raw open, high or low."""
    if "adj_close" not in frame:
        return frame.assign(adj_close=frame["close"])
    if not {"open", "high", "low", "close"} & set(frame):
        return frame.assign(close=frame["adj_close"])
    return frame


def _read_file(path: Path, vocabulary: Vocabulary, date_order: str | None, decimal: str | None) -> Loaded:
    sheet = read_sheet(path, vocabulary.score)
    layout = find_layout(sheet, vocabulary)
    closes = [n for fields in layout.series.values() for field, n in fields.items() if field.endswith("close")]
    body, notes = _data_rows(layout, closes, ticker_of_file(path))
    prices = [n for fields in layout.series.values() for field, n in fields.items() if field != "volume"]
    mark = decimal_mark((body[n] for n in prices), decimal, sheet.delimiter)
    stamps = to_timestamps(body[layout.date], date_order)
    if layout.ticker is None:
        tickers = _repeated(ticker_of_file(path), body.index)
    else:
        tickers = _ticker_column(body[layout.ticker])
    in_utc = any(str(cell).endswith(("+00:00", "+0000", "Z")) for cell in body[layout.date].head(1))
    days = trading_days(stamps, tickers, None if layout.time is None else body[layout.time], in_utc)

    frames = []
    for name, fields in layout.series.items():
        frame = pd.DataFrame({"date": days, "ticker": _repeated(normal_ticker(name), body.index) if name else tickers})
        for field, n in fields.items():
            # A volume such as 2.32B is text to a spreadsheet, and so keeps the vendor's mark.
            own_mark = decimal_mark([body[n]], mark, None) if field == "volume" else mark
            frame[field] = to_numbers(body[n], own_mark, layout.header[n])
        priced = frame[frame.columns.intersection(["close", "adj_close"])].notna().any(axis=1)
        if name is None:
            notes += count_by_ticker(frame[~priced], "row with no close", "row left out")
        frames.append(frame if priced.all() else frame[priced])
    return Loaded(stack(frames), notes)


def _data_rows(layout: Layout, closes: list[int], ticker: str) -> tuple[pd.DataFrame, list[Note]]:
    """The body without blank rows, footers and repeated headers."""
    body, dates = layout.body, layout.body[layout.date]
    if not is_string_dtype(dates) or isinstance(dates.dtype, pd.CategoricalDtype):
        return body, []
    has_price = np.zeros(len(body), bool)
    for cells in (body[n] for n in closes):
        has_price |= (cells.notna() if is_numeric_dtype(cells) else cells.astype("str").str.contains(r"\d")).to_numpy()
    labelled = dates.str.fullmatch(_NOT_A_DATE)
    dated = dates.str.fullmatch(r"\s*(\d[\d\s:./T+-]{5,}|.{0,12}\d.{0,12}\d\d)\s*") & ~labelled
    dated &= has_price | ~dates.str.contains(r"[A-Za-z]{4,}")
    skipped = int((labelled & has_price).sum())
    notes = [Note("row with numbers and a label for a date", ticker, skipped, "row left out")] if skipped else []
    return body[dated | (has_price & ~labelled)], notes


def _repeated(ticker: str, index: pd.Index) -> pd.Series:
    return pd.Series(pd.Categorical.from_codes(np.zeros(len(index), np.int8), [ticker]), index)


def _ticker_column(cells: pd.Series) -> pd.Series:
    cells = cells.astype("category")
    spellings = [normal_ticker(str(name)) for name in cells.cat.categories]
    if cells.isna().any() or "" in spellings:
        raise UserError(
            "a row has a date but no ticker. Fill it in; a program may have taken the ticker NA for a missing value."
        )
    codes, names = pd.factorize(pd.Series(spellings, dtype="str"))
    return pd.Series(pd.Categorical.from_codes(codes.astype(np.int32)[cells.cat.codes], names), cells.index)
