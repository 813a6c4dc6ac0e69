"""Reads who belonged to an index or universe, and when."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from learnable.data.files.advice import missing_columns
from learnable.data.files.cells import as_text, table_of_rows
from learnable.data.files.dates import is_date
from learnable.data.files.labels import JOINED_CLASSES
from learnable.data.files.rows import Habits, days_of
from learnable.data.files.sheets import Frame, Sheet, name_of, open_sheet, parts_of
from learnable.data.files.vocabulary import Vocabulary, member_vocabulary, plain, ticker_of_cell
from learnable.errors import UserError

_OPEN_END = r"(?i)|nat|nan|null|none|n/?a|#n/a|-+|\.|present|current|9999.*|.*9999"
_SYMBOL = r"[\w.^=/&-]{1,20}( [\w.]{1,3}){0,2}"
# Words of the vocabulary that a list with no header may hold as tickers.
_ALSO_TICKERS = {"RIC", "TIC", "CODE", "DATA", "DAY", "END", "TO"}
_EVENTS = {"action", "change", "event", "addremove"}


def read_members(
    source: Any,
    columns: Mapping[str, str] | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    timezone: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """`ticker, start, end`: a member from `start` up to, not including, `end`. An open end is NaT."""
    if isinstance(source, list | tuple | set):
        source = pd.DataFrame({"ticker": list(source)})
    vocabulary, habits = member_vocabulary(columns or {}), Habits(date_order, decimal, timezone)

    def score(row: Sequence[str]) -> int:
        return 0 if any(map(is_date, row)) else vocabulary.score([cell for cell in row if cell not in _ALSO_TICKERS])

    frames = []
    for path in parts_of(source):
        with open_sheet(path, score, encoding) as sheet:
            if not score(sheet.header):
                sheet = _with_names(sheet, isinstance(path, Frame) or path.suffix.lower() in (".parquet", ".pq"))
            frames.append(_read_sheet(sheet, vocabulary, habits))
    if len({"date" in frame for frame in frames}) > 1:
        raise UserError(f"{name_of(source)}: only some of the files are dated lists. Give them all one layout.")
    rows = pd.concat(frames, ignore_index=True).drop_duplicates()
    if rows.empty:
        raise UserError(f"{name_of(source)}: no ticker is listed.")
    spells = _spells(rows, name_of(source)) if "date" in rows else rows.reindex(columns=["ticker", "start", "end"])
    spells = spells.astype({"ticker": "str", "start": "datetime64[ms]", "end": "datetime64[ms]"})
    if len(backwards := spells[spells["end"] < spells["start"]]):
        ticker, start, end = backwards.iloc[0]
        raise UserError(
            f"{name_of(source)}: {ticker} ends on {end:%Y-%m-%d}, before it starts on {start:%Y-%m-%d}. "
            "Correct that row."
        )
    return spells.sort_values(["ticker", "start"], na_position="first", ignore_index=True)


def _with_names(sheet: Sheet, has_header: bool) -> Sheet:
    """Where no header is known, the first row may be data."""
    header, body = sheet.header, sheet.body
    dated = [is_date(cell) for cell in header]
    if has_header:
        return sheet._replace(header=["ticker"]) if len(header) == 1 else sheet
    if not len(body) and not any(dated):
        return Sheet([], ["ticker"], table_of_rows([[cell] for cell in header], 1))
    names = {(): ["ticker"], (True,): ["ticker", "start"], (True, True): ["ticker", "start", "end"]}
    known = (
        ["date", "ticker"]
        if dated == [True, False]
        else names.get(tuple(dated[1:]))
        if dated != [False, True]
        else None
    )
    if not known:
        return sheet
    return Sheet([], known, pa.concat_tables([table_of_rows([header], len(header)), body]))


def _read_sheet(sheet: Sheet, vocabulary: Vocabulary, habits: Habits) -> pd.DataFrame:
    header, body = sheet.header, sheet.body
    fields = vocabulary.positions(header)
    if "ticker" not in fields:
        raise missing_columns(header, body, vocabulary, ["ticker"])
    dates: list[str] = [field for field in ("start", "end") if field in fields] or ["date"] * ("date" in fields)
    if dates == ["date"] and _EVENTS & set(map(plain, header)):
        raise UserError("it lists changes, not members. Give each spell a row of `ticker,start,end`.")
    if not dates:
        _refuse_unknown_dates(sheet, fields["ticker"])
    cells = {field: body[fields[field]] for field in ["ticker", *dates]}
    if pa.types.is_list(cells["ticker"].type):
        cells["ticker"] = pa.chunked_array([[",".join(row or []) for row in cells["ticker"].to_pylist()]], pa.string())
    rows = pd.DataFrame({field: as_text(column).to_pandas().str.strip() for field, column in cells.items()})
    if any(map(is_date, rows.loc[rows["ticker"] == "", dates].to_numpy().ravel())):
        raise UserError("a row has a date but no ticker. Fill it in; the ticker NA may have been taken for a blank.")
    rows = rows[~rows["ticker"].isin(["", header[fields["ticker"]], "Total", "TOTAL"])]
    for field in dates:
        rows[field] = rows[field].mask(rows[field].str.fullmatch(_OPEN_END))
    # A footer is a sentence with no date.
    is_sentence = rows["ticker"].map(ticker_of_cell).astype("str").str.contains(r"[a-z]{2}.* |^[^,;]+ \w{3}")
    rows = rows[~(is_sentence & rows[dates].isna().all(axis=1))]
    # Both ends together, since either may settle the order of day and month.
    texts = pd.Series(rows[dates].to_numpy().ravel()).dropna().unique().tolist()
    days = pd.Series(days_of(pa.chunked_array([texts], pa.string()), habits), texts)
    for field in dates:
        rows[field] = days.reindex(rows[field]).to_numpy()
    if dates == ["date"] and len(undated := rows[rows["date"].isna()]):
        raise UserError(f"'{undated['ticker'].iloc[0][:40]}' has no date. Correct or delete that row.")
    lists = {cell: _tickers(cell) for cell in rows["ticker"].unique()}
    return rows.assign(ticker=[lists[cell] for cell in rows["ticker"]]).explode("ticker").dropna(subset="ticker")


def _refuse_unknown_dates(sheet: Sheet, ticker: int) -> None:
    """To ignore them would make every ticker a member throughout."""
    for n, name in enumerate(sheet.header):
        texts = as_text(sheet.body[n][:20]).to_pylist()
        if n != ticker and any(is_date(text) and not re.fullmatch(r"\d{1,7}(\.\d+)?|\d{9,}", text) for text in texts):
            raise UserError(f"the column '{name}' holds dates. Call it start, end or date, or delete it.")


def _tickers(cell: str) -> list[str]:
    """One ticker, or a list as Python prints it or as commas join it."""
    parts = (part.strip("[]{}()'\"* ") for part in re.split(r"[,;|]|'\s+'", cell))
    tickers = [ticker_of_cell(part) for part in parts if part.strip("-")]
    for ticker in tickers:
        if not re.fullmatch(_SYMBOL, ticker):
            raise UserError(f"'{ticker[:40]}' is not a ticker. Correct it, and part a list's tickers with commas.")
    return [JOINED_CLASSES.get(ticker, ticker) for ticker in tickers]


def _spells(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    """Each date's list holds until the next date."""
    places, days = pd.factorize(rows["date"], sort=True)
    if len(days) > 1 and rows["ticker"].is_unique:
        raise UserError(
            f"{name}: each ticker has one date, so the rows are no lists of members by date. "
            "If that is the day it joined, call the column start."
        )
    codes, tickers = pd.factorize(rows["ticker"])
    held = np.zeros((len(tickers), len(days) + 2), np.int8)
    held[codes, places + 1] = 1
    changes = np.diff(held)
    (who, starts), (_, ends) = np.nonzero(changes > 0), np.nonzero(changes < 0)
    dates = np.append(days.to_numpy(), np.datetime64("NaT"))
    return pd.DataFrame({"ticker": tickers[who], "start": dates[starts], "end": dates[ends]})
