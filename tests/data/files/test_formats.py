"""Packed files, Feather, tables in memory, and the formats that are refused by name."""

import gzip
import pickle
import re
import sqlite3
import zipfile

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from harness import market

from learnable import UserError, audit
from learnable.data.files import packed, sheets
from learnable.data.files.dated import read_dated_table
from learnable.data.files.prices import read_price_files
from learnable.data.quality import collapse_duplicates

PRICES = market(3, 30)[0][["date", "ticker", "close"]].astype({"ticker": str})
CLOSES = PRICES.set_index(["date", "ticker"])["close"].sort_index()


def closes(source, reader=read_price_files):
    table = collapse_duplicates(reader(source).frame).frame
    return {(row[0], row[1]): row[2] for row in table[["date", "ticker", table.columns[2]]].to_numpy()}


@pytest.mark.parametrize("name", ["a.csv.gz", "a.csv.bz2", "a.csv.xz", "a.zip", "a.csv.zip", "a.gz", "a.feather"])
def test_a_packed_or_feather_file_reads_as_the_table_does(tmp_path, name):
    if name.endswith("feather"):
        PRICES.set_index("date").to_feather(tmp_path / name)
    else:
        PRICES.to_csv(tmp_path / name, index=False)
    for source in (tmp_path / name, tmp_path):
        assert closes(source) == CLOSES.to_dict()


def test_packed_files_are_named_by_their_ticker(tmp_path):
    (first, rows), *others = PRICES.groupby("ticker")
    rows.drop(columns="ticker").to_csv(tmp_path / f"{first}.csv.gz", index=False)
    with zipfile.ZipFile(tmp_path / "rest.zip", "w") as archive:
        archive.writestr("__MACOSX/daily/._X.csv", b"\0\5\26\7")
        archive.writestr("README.md", "Made up.")
        for ticker, rows in others:
            archive.writestr(f"daily/{ticker}.parquet", rows.drop(columns="ticker").to_parquet())
    with zipfile.ZipFile(tmp_path / "papers.zip", "w") as archive:
        archive.writestr("paper.pdf", "%PDF")
    assert closes(tmp_path) == CLOSES.to_dict()


@pytest.mark.parametrize("name", ["a.csv.gz", "a.zip"])
def test_what_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(packed, "ALWAYS_ALLOWED", 10**6)
    pd.DataFrame({"date": ["0" * 1000] * 20_000}).to_csv(tmp_path / name, index=False)
    with pytest.raises(UserError, match="unpacks to more than"):
        read_price_files(tmp_path / name)


def test_feather_has_the_limit_on_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_ROWS", 4)
    PRICES.to_feather(tmp_path / "a.feather")
    with pytest.raises(UserError, match="limit of 4 rows"):
        read_price_files(tmp_path / "a.feather")


@pytest.mark.parametrize("name", ["a.csv.gz", "a.zip", "a.csv.xz"])
def test_a_download_that_broke_off_is_named(tmp_path, name):
    PRICES.to_csv(tmp_path / name)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-200])
    with pytest.raises(UserError, match=f"{name}: the file cannot be read"):
        read_price_files(tmp_path)


class LeavesAMark:
    def __reduce__(self):
        return open, ("opened", "w")


@pytest.mark.parametrize("name", ["a.pkl", "a.csv", "a", "a.pkl.gz", "a.gz"])
def test_a_pickle_is_never_opened(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    data = pickle.dumps(LeavesAMark())
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    with pytest.raises(UserError, match="it is a pickle"):
        read_price_files(name)
    assert not (tmp_path / "opened").exists()


@pytest.mark.parametrize("source", ["it's.pkl", "."])
def test_the_line_that_converts_a_pickle_works(tmp_path, monkeypatch, source):
    monkeypatch.chdir(tmp_path)
    CLOSES.to_pickle("it's.pkl")
    with pytest.raises(UserError) as refusal:
        read_price_files(source)
    exec(re.search("`(.*)`", str(refusal.value))[1])
    assert closes("it's.parquet") == CLOSES.to_dict()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("COTAHIST_A2020.TXT", "00COTAHIST.2020BOVESPA 20201230".ljust(245), "B3's fixed-width"),
        ("cut.txt", "012020010202ABCD4       010MADE UP".ljust(245), "B3's fixed-width"),
        ("a.csv", '[{"date": "2020-01-02", "close": 1}]', "JSON"),
        ("a.xls", "<html><table></table></html>", "a web page"),
        ("a.h5", "", "HDF5"),
        ("a.csv", "PAR1", "Rename it to end in .parquet"),
    ],
)
def test_a_format_that_is_not_read_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with zipfile.ZipFile(tmp_path / "packed.zip", "w") as archive:
        archive.writestr(name, content)
    for path in (tmp_path / name, tmp_path / "packed.zip"):
        with pytest.raises(UserError, match=cause):
            read_price_files(path)


def test_a_database_is_named_whatever_it_is_called(tmp_path):
    database = sqlite3.connect(tmp_path / "prices")
    PRICES.to_sql("prices", database)
    database.close()
    with pytest.raises(UserError, match="a database"):
        read_price_files(tmp_path / "prices")


@pytest.mark.parametrize("reader", [read_price_files, read_dated_table])
@pytest.mark.parametrize(
    "table",
    [
        pa.Table.from_pandas(PRICES),
        pa.Table.from_pandas(CLOSES.to_frame()),
        pl.from_pandas(PRICES),
        pl.from_pandas(PRICES).with_columns(pl.col("ticker").cast(pl.Categorical), pl.col("date").cast(pl.Date)),
        pl.from_pandas(PRICES).with_columns(pl.col("date").dt.strftime("%F")),
        {ticker: pl.from_pandas(rows[["date", "close"]]) for ticker, rows in PRICES.groupby("ticker")},
        dict(CLOSES.unstack().items()),
        {ticker: series.rename("mine") for ticker, series in CLOSES.unstack().items()},
        {ticker: series.rename(None) for ticker, series in CLOSES.unstack().items()},
        PRICES.astype("category"),
    ],
    ids=lambda table: type(table).__module__,
)
def test_tables_in_memory(reader, table):
    assert closes(table, reader) == CLOSES.to_dict()


def test_a_lazy_frame_must_be_collected():
    with pytest.raises(UserError, match=r"\.collect\(\)"):
        audit(pl.from_pandas(PRICES).lazy(), PRICES)


@pytest.mark.parametrize("reader", [read_price_files, lambda path: read_dated_table(path, tickers=PRICES["ticker"])])
@pytest.mark.parametrize("names", [["date", "ticker"], [None, None]])
@pytest.mark.parametrize("swap", [False, True])
@pytest.mark.parametrize("as_csv", [False, True])
def test_a_two_level_index_that_excel_saved(tmp_path, reader, names, swap, as_csv):
    series = CLOSES.rename_axis(names)
    path = tmp_path / "saved.xlsx"
    (series.swaplevel().sort_index() if swap else series).to_excel(path)
    if as_csv:
        cells = pd.read_excel(path, header=None)
        cells.to_csv(path := tmp_path / "saved.csv", header=False, index=False)
    assert closes(path, reader) == CLOSES.to_dict()
