"""Reads who belonged to an index or universe, and when."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import pandas as pd
import pyarrow as pa

from learnable.core.errors import UserError, blaming
from learnable.core.notes import Note
from learnable.core.tickers import spellings_like
from learnable.data.files.advice import missing_columns
from learnable.data.files.cells import Cells, as_text
from learnable.data.files.date_columns import date_columns, first_texts, holds_days, holds_periods
from learnable.data.files.dates import is_date
from learnable.data.files.labels import JOINED_CLASSES
from learnable.data.files.member_dates import (
    OPEN_END,
    Bounds,
    days_in_names,
    find_bounds,
    first_days,
    refuse_unread_dates,
    role_of,
    with_whole_last_periods,
)
from learnable.data.files.member_flags import Flags, find_flags, yes_or_no
from learnable.data.files.member_shapes import with_a_row_for_each_ticker, with_names
from learnable.data.files.periods import read_period
from learnable.data.files.rows import CellFormat
from learnable.data.files.sheets import Sheet, Source, has_column_names, name_of, open_sheet, parts_of
from learnable.data.files.spells import look_like_changes, spells_of_changes, spells_of_lists
from learnable.data.files.ticker_columns import IDENTIFIER, choose_ticker, has_repeats, holds_numbers_only
from learnable.data.files.tidying import with_date_parts_joined, with_merged_cells_filled
from learnable.data.files.unread import is_row_number, unread_headers
from learnable.data.files.vocabulary import ColumnMapping, Vocabulary, member_vocabulary, ticker_of_cell, unread_notes
from learnable.data.frames import settled

_SYMBOL = r"[\w.^=/&-]{1,20}( [\w.]{1,3}){0,2}"
# Words of the vocabulary that a list with no header may hold as tickers.
_ALSO_TICKERS = {"RIC", "TIC", "CODE", "DATA", "DAY", "END", "TO"}
# In dated lists, the tickers are at most this share of the rows. In spells, only those that came back recur.
_RECURRING = 0.8
_SERIALS = range(25_000, 55_000)


def read_members(
    source: Source,
    columns: ColumnMapping | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    timezone: str | None = None,
    encoding: str | None = None,
    tickers: Collection[str] = (),
    notes: list[Note] | None = None,
) -> pd.DataFrame:
    """Returns `ticker, start, end`: a member from `start` up to, not including, `end`. An open end is NaT.

    `tickers` are those of the prices. What there is to say of the columns is added to `notes`.
    """
    reader = _Reader(member_vocabulary(columns or {}), CellFormat(date_order, decimal, timezone), set(tickers))
    frames = []
    stems = []
    for part in parts_of(source):
        with open_sheet(part, reader.score, encoding) as sheet:
            if not reader.score(sheet.header):
                sheet = with_names(sheet, has_column_names(part))
            frames.append(reader.rows(sheet))
        stems.append(part.stem)
    with blaming(file=name_of(source)):
        spells = reader.spells(reader.dated_by_name(frames, stems))
    if notes is not None:
        notes += list(dict.fromkeys(reader.notes)) + unread_notes(reader.unread)
    return spells


class _Reader:
    """Reads the rows of one source, and keeps what there is to say of its columns."""

    def __init__(self, vocabulary: Vocabulary, cell_format: CellFormat, tickers: set[str]) -> None:
        self._vocabulary = vocabulary
        self._cell_format = cell_format
        self._tickers = tickers
        self._lists_changes = False
        self.notes: list[Note] = []
        self.unread: Counter[str] = Counter()

    def score(self, row: Sequence[str]) -> int:
        """Returns how much a row looks like a header."""
        if any(map(is_date, row)):
            return 0
        return self._vocabulary.score([cell for cell in row if cell not in _ALSO_TICKERS])

    def rows(self, sheet: Sheet) -> pd.DataFrame:
        """Returns a row for each ticker, with `is_in` and either `date` or any of `start` and `end`."""
        self._vocabulary.require_mapped(sheet.header)
        sheet = with_date_parts_joined(with_merged_cells_filled(sheet))
        sheet = with_a_row_for_each_ticker(sheet, self._vocabulary)
        header, body = sheet.header, sheet.body
        usable = [n for n, name in enumerate(header) if not self._vocabulary.is_ignored(name)]
        usable = [n for n in usable if not is_row_number(header, body, n) or len(header) == 1]
        plain_dates = date_columns(header, body, self._vocabulary)
        ticker = self._ticker_column(sheet, [n for n in usable if n not in plain_dates])
        dates = self._date_columns(sheet, ticker, [n for n in usable if n != ticker])
        texts = _without_footers(pd.DataFrame({n: _texts(body[n]) for n in usable}), header, ticker, dates)
        if texts.empty:
            raise UserError("no ticker is listed.")
        spare = texts.drop(columns=[ticker, *dates])
        refuse_unread_dates(header, spare, self._vocabulary)
        days = first_days(texts[dates], self._cell_format)
        lists = {cell: _tickers(cell) for cell in texts[ticker].unique()}
        rows = pd.DataFrame({"ticker": [lists[cell] for cell in texts[ticker].tolist()]}, texts.index, dtype=object)
        bounds, flags = self._roles(header, rows["ticker"], days, spare)
        rows["is_in"] = flags.is_in if flags else True
        roles = {role: n for role, n in bounds._asdict().items() if n is not None}
        for role, n in roles.items():
            rows[role] = days[n]
        if "date" in rows and len(undated := texts[ticker][rows["date"].isna()]):
            raise UserError(f"'{undated.iloc[0][:40]}' has no date.", "Correct or delete that row.")
        if "start" in rows and "end" in rows:
            whole = with_whole_last_periods(rows["end"], rows["start"], texts[bounds.end])
            if whole is not None:
                rows["end"] = whole
                self.notes.append(settled("the month or year in which a spell ends counts in full"))
        self._note_roles(header, roles, flags, texts)
        read = {ticker, *roles.values()}
        if flags:
            read.add(flags.column)
        self.unread.update(unread_headers(header, body, read))
        return rows.explode("ticker").dropna(subset="ticker")

    def _date_columns(self, sheet: Sheet, ticker: int, spare: list[int]) -> list[int]:
        """Returns any column that may be of dates, since to miss one would make every ticker a member throughout."""
        header, body, vocabulary = sheet.header, sheet.body, self._vocabulary
        bounding = []
        others = []
        for n in spare:
            role = role_of(header[n], vocabulary)
            is_blank = all(re.fullmatch(OPEN_END, text) for text in first_texts(body[n]))
            if vocabulary.field(header[n]) in Bounds._fields and (is_blank or vocabulary.is_mapped(header[n], role)):
                bounding.append(n)
            elif role == "other":
                is_of_lists = holds_periods(body[n], True) and has_repeats(body[ticker])
                if is_of_lists or holds_days(body[n], False):
                    others.append(n)
            elif vocabulary.field(header[n]) == "ticker" or IDENTIFIER.fullmatch(header[n]):
                continue
            elif holds_days(body[n], bool(role) or _may_be_serials(body[n])) or holds_periods(body[n], True):
                bounding.append(n)
        # Beside a date that may bound a membership, one that is known not to, such as a founding, is passed over.
        return bounding or others

    def _ticker_column(self, sheet: Sheet, spare: list[int]) -> int:
        header, body, vocabulary = sheet.header, sheet.body, self._vocabulary
        named = sorted(
            (n for n in spare if vocabulary.field(header[n]) == "ticker"), key=lambda n: vocabulary.rank(header[n])
        )
        # `member` and `constituent` may head a flag.
        named = [n for n in named if len(named) == 1 or not _is_flag(body[n])]
        others = [n for n in spare if n not in named]
        ticker = choose_ticker(header, body, named, others, self._tickers, vocabulary)
        if ticker is None and len(spare) == 1 and not holds_numbers_only(body[spare[0]]):
            ticker = spare[0]
        if ticker is None:
            raise missing_columns(header, body, vocabulary, ["ticker"])
        if ticker not in named[:1]:
            self.notes.append(settled(f"'{header[ticker]}' holds the tickers"))
        return ticker

    def _roles(
        self, header: list[str], listed: pd.Series, days: pd.DataFrame, spare: pd.DataFrame
    ) -> tuple[Bounds, Flags | None]:
        """Returns what the dates are, and any column that says who is in. `listed` has each row's tickers."""
        vocabulary = self._vocabulary
        tickers = listed.map(",".join)
        ends = [n for n in days if role_of(header[n], vocabulary) == "end"]
        if not ends and len(days.columns) > 1:
            ends = [n for n in days if days[n].isna().any()]
        flags = find_flags(header, spare, tickers, days[ends[0]].isna() if ends else None, vocabulary)
        switches = flags is not None and (flags.are_changes or flags.is_in.groupby(tickers).nunique().max() > 1)
        each = listed.explode()
        recurs = switches or len(each) > len(listed)
        if [role_of(header[n], vocabulary) for n in days] == ["date"]:
            # A portfolio's lists may have little in common from one date to the next.
            recurs = recurs or each.nunique() <= _RECURRING * len(each)
        recurs = recurs or any(_are_lists(each, days[n]) for n in days)
        bounds = find_bounds(header, days, recurs, vocabulary)
        if flags and flags.are_changes and bounds.date is None:
            problem = f"'{header[flags.column]}' lists changes, and no one column gives the date of each."
            raise UserError(problem, "Give each change its date, in one column.")
        self._lists_changes |= bool(flags and flags.are_changes)
        return bounds, flags

    def _note_roles(self, header: list[str], roles: dict[str, int], flags: Flags | None, texts: pd.DataFrame) -> None:
        for role, n in roles.items():
            if self._vocabulary.field(header[n]) != role:
                self.notes.append(settled(f"'{header[n]}' is the {role} of each row"))
            if role != "end" and any(map(read_period, texts[n].unique())):
                self.notes.append(settled("a month or year counts from its first day, so its list must be of that day"))
        if flags:
            what = "who is added or removed" if flags.are_changes else "who is in"
            self.notes.append(settled(f"'{header[flags.column]}' says {what}"))

    def dated_by_name(self, frames: list[pd.DataFrame], stems: list[str]) -> list[pd.DataFrame]:
        """Returns undated lists with the dates in their files' names, as in sp500_2019.csv and sp500_2020.csv."""
        if len(frames) < 2 or any(set(Bounds._fields) & set(frame) for frame in frames):
            return frames
        days = days_in_names(stems, self._cell_format)
        if days is None:
            self.notes.append(settled("no file has a date, so the tickers of all of them are members throughout"))
            return frames
        self.notes.append(settled("each file is the list of the day, or the first day of the period, in its name"))
        return [frame.assign(date=day) for frame, day in zip(frames, days, strict=True)]

    def spells(self, frames: list[pd.DataFrame]) -> pd.DataFrame:
        """Returns the spells that the files' rows amount to."""
        if len({"date" in frame for frame in frames}) > 1:
            raise UserError("only some of the files are dated lists.", "Give them all one layout.")
        rows = pd.concat(frames, ignore_index=True).drop_duplicates()
        if not rows["is_in"].any():
            raise UserError("no ticker is listed as a member.")
        rows["ticker"] = rows["ticker"].map(spellings_like(rows["ticker"].unique(), self._tickers))
        if "date" not in rows:
            spells = rows[rows["is_in"]]
        elif self._lists_changes or look_like_changes(rows):
            spells = spells_of_changes(rows, self.notes)
        else:
            spells = spells_of_lists(rows)
        spells = spells.reindex(columns=["ticker", "start", "end"])
        spells = spells.astype({"ticker": "str", "start": "datetime64[ms]", "end": "datetime64[ms]"})
        if len(backwards := spells[spells["end"] < spells["start"]]):
            ticker, start, end = backwards.iloc[0]
            raise UserError(
                f"{ticker} ends on {end:%Y-%m-%d}, before it starts on {start:%Y-%m-%d}.", "Correct that row."
            )
        return spells.sort_values(["ticker", "start"], na_position="first", ignore_index=True)


def _are_lists(tickers: pd.Series, days: pd.Series) -> bool:
    """Returns whether a good share of each date's tickers are there again on the next date."""
    rows = pd.DataFrame(
        {"ticker": tickers, "place": days.rank(method="dense").reindex(tickers.index)}
    ).drop_duplicates()
    earlier = rows[rows["place"] < rows["place"].max()]
    return len(earlier.assign(place=earlier["place"] + 1).merge(rows)) > len(earlier) / 3


def _may_be_serials(cells: Cells) -> bool:
    """Returns whether the cells are days from 1968 to 2050 as spreadsheets number them, or half hours in Unix time."""
    numbers = [text.removesuffix(".0") for text in first_texts(cells)]
    return all(
        text.isdecimal() and (int(text) in _SERIALS or (len(text) >= 9 and int(text) % 1800 == 0 and int(text) % 10**6))
        for text in numbers
    )


def _is_flag(cells: Cells) -> bool:
    return yes_or_no(_texts(cells)) is not None


def _texts(cells: Cells) -> pd.Series:
    if pa.types.is_list(cells.type) or pa.types.is_large_list(cells.type):
        return pd.Series([",".join(map(str, row or [])) for row in cells.to_pylist()], dtype="str")
    return as_text(cells).to_pandas().str.strip()


def _without_footers(texts: pd.DataFrame, header: list[str], ticker: int, dates: list[int]) -> pd.DataFrame:
    """Returns the rows that name a ticker, less totals, repeated headers and footers."""
    if any(map(is_date, texts.loc[texts[ticker] == "", dates].to_numpy().ravel())):
        raise UserError("a row has a date but no ticker.", "Fill it in; the ticker NA may have been taken for a blank.")
    texts = texts[~texts[ticker].isin(["", header[ticker], "Total", "TOTAL"])]
    # A footer is a sentence with no date.
    is_footer = texts[ticker].map(ticker_of_cell).astype("str").str.contains(r"[a-z]{2}.* |^[^,;]+ \w{3}")
    for n in dates:
        is_footer &= texts[n].str.fullmatch(OPEN_END)
    return texts[~is_footer]


def _tickers(cell: str) -> list[str]:
    """Returns a cell's tickers: one, or a list as Python prints it or as commas join it."""
    parts = (part.strip("[]{}()'\"* ") for part in re.split(r"[,;|]|'\s+'", cell))
    tickers = [ticker_of_cell(part) for part in parts if part.strip("-")]
    for ticker in tickers:
        if not re.fullmatch(_SYMBOL, ticker):
            raise UserError(f"'{ticker[:40]}' is not a ticker.", "Correct it, and part a list's tickers with commas.")
    return [JOINED_CLASSES.get(ticker, ticker) for ticker in tickers]
