"""Reads lists of tickers and sizes: plain ones, Nasdaq's, and iShares holdings."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa

from learnable.core.errors import Option, UserError, blaming
from learnable.core.notes import Note
from learnable.data.files.advice import missing_columns
from learnable.data.files.cells import as_text
from learnable.data.files.date_columns import choose_date
from learnable.data.files.numbers import decimal_mark, to_numbers
from learnable.data.files.periods import last_days
from learnable.data.files.rows import CellFormat, days_of
from learnable.data.files.sheets import Sheet, Source, name_of, open_sheet, parts_of
from learnable.data.files.ticker_columns import has_repeats
from learnable.data.files.tidying import with_date_parts_joined, with_merged_cells_filled
from learnable.data.files.unread import unread_headers
from learnable.data.files.vocabulary import (
    ColumnMapping,
    Vocabulary,
    key_vocabulary,
    label_vocabulary,
    plain,
    ticker_of_cell,
    unread_notes,
)
from learnable.data.frames import Loaded

# Share classes that iShares writes with no separator.
JOINED_CLASSES = {
    ticker.replace("-", ""): ticker
    for ticker in "BRK-B BF-A BF-B LEN-B HEI-A MOG-A GEF-B CWEN-A UHAL-B LGF-A LGF-B CRD-A JW-A BH-A".split()  # noqa: SIM905
}


def read_label_files(
    source: Source,
    columns: ColumnMapping | None = None,
    decimal: str | None = None,
    column: str | None = None,
    encoding: str | None = None,
    date_order: str | None = None,
    timezone: str | None = None,
) -> Loaded:
    """Returns a row for each ticker, with its `market_cap` or, given a `column`, that column's text as `label`.

    Where a ticker is listed under several dates, there is a `date` too, and a row for each ticker and date.
    """
    mapping = dict(columns or {})
    if column:
        mapping["label"] = column
    vocabulary = label_vocabulary(mapping)
    name = name_of(source)
    frames = []
    cell_format = CellFormat(date_order, decimal, timezone)
    date_headers: set[str] = set()
    unread: Counter[str] = Counter()
    for path in parts_of(source):
        with open_sheet(path, vocabulary.score, encoding) as sheet:
            sheet = with_date_parts_joined(with_merged_cells_filled(sheet))
            date = _date_column(sheet, vocabulary, columns or {}, cell_format)
            if date is not None:
                date_headers.add(sheet.header[date])
            frames.append(_read_sheet(sheet, vocabulary, decimal, unread, date))
    rows = pd.concat(frames, ignore_index=True)
    dated = rows.loc[rows["date"] != "", ["ticker", "date"]].drop_duplicates()
    if dated["ticker"].duplicated().any():
        cells = pa.table({"date": rows["date"]})[0]
        with blaming(file=name):
            days = last_days(cells)
            rows = rows.assign(date=days_of(cells, cell_format) if days is None else days).sort_values(
                ["ticker", "date"]
            )
        unread = Counter({header: files for header, files in unread.items() if header not in date_headers})
    else:
        rows = rows.drop(columns="date")
    labels = rows.dropna().drop_duplicates().reset_index(drop=True)
    _require_one_label(labels, name)
    if labels.empty:
        raise UserError("no ticker has a label.", file=name)
    unlabelled = sorted(set(rows["ticker"]) - set(labels["ticker"]))
    notes = [Note("listed ticker with no label", ticker, 1, "ticker left out") for ticker in unlabelled]
    return Loaded(labels, notes + unread_notes(unread))


def _require_one_label(labels: pd.DataFrame, file: str) -> None:
    """Refuses a ticker that has two labels for one date. The label is the last column."""
    *keys, label = labels.columns
    clashes = labels[labels.duplicated(keys, keep=False)].sort_values("ticker", kind="stable")
    if clashes.empty:
        return
    first = clashes.iloc[0]
    second = clashes.iloc[1]
    when = f" for {first['date']:%Y-%m-%d}" if "date" in keys else ""
    problem = f"{first['ticker']} is listed twice{when}, as {first[label]} and as {second[label]}."
    raise UserError(problem, "Keep one row.", file=file)


def _date_column(sheet: Sheet, vocabulary: Vocabulary, columns: ColumnMapping, cell_format: CellFormat) -> int | None:
    """Returns the position of the day on which each label was known, or None."""
    header, body = sheet.header, sheet.body
    if "label_date" in columns:
        keys = key_vocabulary({"date": columns["label_date"]})
        keys.require_mapped(header)
    else:
        keys = key_vocabulary({field: columns[field] for field in columns if field == "date"})
    fields = vocabulary.positions(header)
    if "ticker" in fields and has_repeats(body[fields["ticker"]]):
        names = ["" if n in fields.values() else name for n, name in enumerate(header)]
        dating = choose_date(
            names, body, keys, cell_format, False, lambda name: Option("columns", {**columns, "label_date": name})
        )
        return dating.known if dating and dating.known not in fields.values() else None
    # In one day's list, other dates are facts about the companies. It may still be one of several dated files.
    named = [n for n, name in enumerate(header) if keys.field(name) == "date" or plain(name) in ("asof", "asofdate")]
    return min(named, key=lambda n: keys.rank(header[n]), default=None)


def _read_sheet(
    sheet: Sheet, vocabulary: Vocabulary, decimal: str | None, unread: Counter[str], date: int | None
) -> pd.DataFrame:
    """Returns each row's date, ticker and label. The date stays text, since only some sources need it read."""
    header, body = sheet.header, sheet.body
    vocabulary.require_mapped(header)
    fields = vocabulary.positions(header)
    wanted = "label" if "label" in fields else "market_cap"
    if lacking := [field for field in ("ticker", wanted) if field not in fields]:
        raise missing_columns(header, body, vocabulary, lacking)
    read = {fields.get(field) for field in ("ticker", wanted, "asset_class")}
    unread.update(unread_headers(header, body, read))
    texts = {field: as_text(body[n]).to_pandas().str.strip() for field, n in fields.items()}
    tickers = texts["ticker"].map(ticker_of_cell).astype("str")
    cells = texts[wanted]
    keep = ~tickers.isin(["", "-", "--", "TOTAL", ticker_of_cell(header[fields["ticker"]])])
    # A footer is a sentence with no size.
    keep &= ~tickers.str.contains(" ") | cells.str.fullmatch(r"\D{0,4}\d.*")
    holdings = "asset_class" in fields
    if holdings:
        keep &= texts["asset_class"].str.lower().isin(["equity", "aktien"])
        tickers = tickers.replace(JOINED_CLASSES)
    keys = {"date": "" if date is None else as_text(body[date]).to_pandas()[keep], "ticker": tickers[keep]}
    if wanted == "label":
        text = cells[keep]
        return pd.DataFrame({**keys, "label": text.mask(text.str.lower().isin(["", "-", "n/a", "#n/a"]))})
    sizes = body[fields["market_cap"]].filter(keep.to_numpy(bool))
    caps = to_numbers(sizes, decimal_mark([sizes], decimal, sheet.delimiter), header[fields["market_cap"]])
    table = pd.DataFrame({**keys, "market_cap": np.where((caps > 0) & np.isfinite(caps), caps, np.nan)})
    # A fund may hold one company in several lots.
    return table.drop_duplicates().groupby(["date", "ticker"], as_index=False).sum(min_count=1) if holdings else table
