import json
import re
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from harness import SHARED, market, needs_shared, series
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from learnable import cli, evaluate
from learnable.core.errors import UserError
from learnable.data.files import paths, sheets
from learnable.data.files.prices import read_price_files
from learnable.data.frames import COLUMNS
from learnable.data.quality import collapse_duplicates

HEADERS = {"date": "Date", "open": "Open", "high": "High", "low": "Low", "close": "Close", "adj_close": "Adj Close"}
EXPECTED = {
    f"{path.parent.name}/{name}": entry
    for path in (SHARED / "exports/expected.json", SHARED / "layouts/expected.json")
    if path.is_file()
    for name, entry in json.loads(path.read_text()).items()
}


def read(path, **options):
    frame = collapse_duplicates(read_price_files(str(path), **options).frame).frame
    return frame.reindex(columns=COLUMNS).astype({"ticker": str})


def read_text(tmp_path, text, **options):
    (tmp_path / "X.csv").write_text(text)
    return read(tmp_path / "X.csv", **options)


def closes(frame):
    return {f"{row.ticker} {row.date:%F}": row.close for row in frame.itertuples()}


def save(table, path, sep=",", decimal=".", thousands="", dates="%Y-%m-%d", encoding="utf-8", case=str, **edits):
    """Writes a table as a spreadsheet with those cell_format would."""
    table = table.sample(frac=1, random_state=0) if edits.get("shuffled") else table
    table = pd.concat([table, table.tail(1)]) if edits.get("doubled") else table
    table = table.rename(columns=case)
    if path.suffix == ".xlsx":
        with pd.ExcelWriter(path) as book:
            table.to_excel(book, index=False, startrow=3)
            book.sheets["Sheet1"]["A1"] = "Daily prices, exported 2024-01-05"
        return path
    marks = str.maketrans({",": thousands, ".": decimal})
    cells = table.apply(
        lambda c: c.dt.strftime(dates) if c.dtype.kind == "M" else c.map(lambda v: f"{v:,}".translate(marks))
    )
    title = f"Prices, daily{sep * (table.shape[1] - 1)}\n\n" if edits.get("title") else ""
    tail = f"{sep * (table.shape[1] - 1)}\n\nSource: a vendor\n" if edits.get("footer") else ""
    text = title + cells.to_csv(sep=sep, index=False) + tail
    path.write_text(text, encoding=encoding, newline=edits.get("newline"))
    return path


@settings(
    max_examples=120, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    seed=st.integers(0, 50),
    scale=st.sampled_from([0.01, 1, 1000]),
    suffix=st.sampled_from([".csv", ".csv", ".txt", ".xlsx"]),
    marks=st.sampled_from([(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", "\u00a0")]),
    cell_format=st.fixed_dictionaries(
        {
            "sep": st.sampled_from(",;\t|"),
            "dates": st.sampled_from(
                ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%Y%m%d", "%d-%b-%y", "%B %d, %Y", "%m/%d/%Y 4:00 PM"]
            ),
            "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
            "case": st.sampled_from([str, str.upper, str.lower]),
            "newline": st.sampled_from(["\n", "\r\n", "\r"]),
            **{edit: st.booleans() for edit in ("shuffled", "doubled", "title", "footer")},
        }
    ),
)
@pytest.mark.slow
def test_a_file_saved_again_reads_the_same(tmp_path, seed, scale, suffix, marks, cell_format):
    clean = series(30, seed)[list(HEADERS)].set_index("date").mul(scale).round(4).reset_index()
    path = save(
        clean.rename(columns=HEADERS), tmp_path / f"X{suffix}", decimal=marks[0], thousands=marks[1], **cell_format
    )
    pd.testing.assert_frame_equal(read(path)[list(HEADERS)], clean, check_dtype=False, check_exact=True)


@needs_shared
@pytest.mark.parametrize(
    "cell_format",
    [
        {"sep": ";", "decimal": ","},
        {"dates": "%d/%m/%Y"},
        {"encoding": "utf-16"},
        {"shuffled": True},
        {"case": str.upper},
        {"doubled": True},
        {},
    ],
    ids=str,
)
def test_spy_saved_again(tmp_path, cell_format):
    table = pd.read_csv(SHARED / "ohlc/SPY.csv", parse_dates=["Date"], float_precision="round_trip")
    path = save(table, tmp_path / ("SPY.csv" if cell_format else "SPY.xlsx"), **cell_format)
    pd.testing.assert_frame_equal(read(path), read(SHARED / "ohlc/SPY.csv"), check_exact=True)


@needs_shared
@pytest.mark.parametrize("name", [name for name, entry in EXPECTED.items() if "labels" not in entry])
def test_vendor_exports(name):
    path, entry = SHARED / name, EXPECTED[name]
    if "refuse" in entry or "needs_columns" in entry:
        with pytest.raises(UserError, match=entry.get("refuse", 'columns: {close: "Closed prize"}')):
            read(path)
    if "refuse" not in entry:
        frame = read(path, columns=entry.get("needs_columns"))
        if "tickers" in entry:
            assert (len(frame), frame["ticker"].nunique()) == (entry["rows"], entry["tickers"])
            return
        frame = frame[frame["ticker"] == entry["ticker"]] if "ticker" in entry else frame
        ends = [[f"{row.date:%F}", row.close] for row in frame.iloc[[0, -1]].itertuples()]
        assert (len(frame), ends) == (entry["rows"], [entry["first"], entry["last"]])
        assert "last_volume" not in entry or frame["volume"].iloc[-1] == entry["last_volume"]


@needs_shared
@pytest.mark.slow
def test_a_folder_of_real_bars_runs_the_direction_study():
    tickers = ["SPY", "QQQ", "IWM", "GLD", "BTC-USD"]
    parts = {"selectors": ["kbest_4"], "models": {"linear_svm": {"grid": {"C": [0.1, 1], "penalty": ["l2"]}}}}
    days = {"start": "2014-10-01", "end": "2022-09-30", "splits": {"cv_splits": 3}}
    result = evaluate(str(SHARED / "ohlc"), tickers=tickers, **parts, **days)
    days = result.samples["ticker"].value_counts().to_dict()
    # Bitcoin trades daily, and its file begins 14 of the 63 warm-up days before the start.
    assert days == {"SPY": 2015, "QQQ": 2015, "IWM": 2015, "GLD": 2015, "BTC-USD": 2922 - 49}
    assert result.scores["auc"].between(0.4, 0.6).sum() == 5


TWO = {"A 2020-01-13": 1.5, "A 2020-01-14": 2.5, "B 2020-01-13": 3.5, "B 2020-01-14": 4.5}
BY_FIELD = "2020-01-13,1.5,3.5,9,9\n2020-01-14,2.5,4.5,9,9\n"
BY_TICKER = "2020-01-13,1.5,9,3.5,9\n2020-01-14,2.5,9,4.5,9\n"


@pytest.mark.parametrize(
    "text",
    [
        "Price,Close,Close,Volume,Volume\nTicker,A,B,A,B\nDate,,,,\n" + BY_FIELD,
        ",Close,Close,Volume,Volume\n,A,B,A,B\nDate,,,,\n" + BY_FIELD,
        "Ticker,A,A,B,B\nPrice,Close,Volume,Close,Volume\nDate,,,,\n" + BY_TICKER,
        ",A,A,B,B\n,Close,Volume,Close,Volume\nDate,,,,\n" + BY_TICKER,
        "Date,Close_A,Close_B,Volume_A,Volume_B\n" + BY_FIELD,
        "Date,A.Close,A.Volume,B.Close,B.Volume\n" + BY_TICKER,
        """Date,"('Close', 'A')","('Close', 'B')","('Volume', 'A')","('Volume', 'B')"\n""" + BY_FIELD,
        "Date,A,B\n2020-01-13,1.5,3.5\n2020-01-14,2.5,4.5\n2020-01-15,,\n",
        "B,A,Date,Remarks\n3.5,1.5,2020-01-13,see page 2\n4.5,2.5,2020-01-14,\n#DIV/0!,,2020-01-15,\n",
        ",Date,A,B\n0,2020-01-13,1.5,3.5\n1,2020-01-14,2.5,4.5\n",
        "Closes\n\n;a;b\n13.01.2020;1,5;3,5\n14.01.2020;2,5;4,5\n",
        "symbol,day,close\nA,43843,1.5\nA,43844,2.5\nsymbol,day,close\nb,43843,3.5\nb,43844,4.5\n,Total,12\n",
        ",Date,Ticker,Close\n0,2020-01-13,A,1.5\n1,2020-01-14,A,2.5\n2,2020-01-13,B,3.5\n3,2020-01-14,B,4.5\n",
    ],
)
def test_layouts(tmp_path, text):
    assert closes(read_text(tmp_path, text)) == TWO


@pytest.mark.parametrize("suffix", [".parquet", ".xlsx"])
def test_a_yfinance_frame_saved_by_pandas(tmp_path, suffix):
    columns = pd.MultiIndex.from_product([["Close", "Volume"], ["A", "B"]], names=["Price", "Ticker"])
    frame = pd.DataFrame(
        [[1.5, 3.5, 9, 9], [2.5, 4.5, 9, 9]], pd.date_range("2020-01-13", periods=2, name="Date"), columns
    )
    (frame.to_excel if suffix == ".xlsx" else frame.to_parquet)(tmp_path / f"all{suffix}")
    assert closes(read(tmp_path / f"all{suffix}")) == TWO


@pytest.mark.parametrize(
    "text",
    [
        "Date,Open,High,Low,Close,Volume\n13-Mar-20,1,2,1,1.5,-\n16-Mar-20,1,3,1,2.5,100\n",
        "Date,Close\n3/13/2020 16:00:00,1.5\n3/16/2020 16:00:00,2.5\n",
        "Datum;Eröffnung;Schluss\n13. Mär 20;1;1,5 €\n" + "16. Mär 20;1;2,5 €\n" * 30,
        "Date;Dernier\n13 mars 2020;1,5\nlundi 16 mars 2020;2,5\n",
        "2020.03.13,00:00,1,2,1,1.5,7\n2020.03.16,00:00,1,3,1,2.5,7\n",
        "<TICKER>,<PER>,<DATE>,<TIME>,<CLOSE>\nX.US,D,20200313,000000,1.5\nX.US,D,20200316,000000,2.5\n",
        "date,1. open,4. close\n2020-03-13,1,1.5\n2020-03-16,1,2.5\n",
        "time,close\n1584057600,1.5\n1584316800,2.5\n",
        '"Date,""Price"""\n"03/13/2020,""1.50"""\n"03/16/2020,""2.50"""\n',
        "Date,Close\n2020-03-13 00:00:00+09:00,1.5\n2020-03-16 00:00:00+09:00,2.5\n",
        "Date,Close\n2020-03-12 23:00:00+00:00,1.5\n2020-03-15 23:00:00+00:00,2.5\n",
        "Date,Close\n2020-03-12T15:00:02Z,1.5\n2020-03-15T15:00:00Z,2.5\n",
        "Date,Close\n20/03/13,1.5\n20/03/16,2.5\n",
        "Date,Close\n2020-03-12T15:00:00Z,1.5\n2020-03-15T15:00:00Z,2.5\n",
        "date,o,h,l,c,v\n2020-03-13,1,2,1,1.5,7\n2020-03-16,1,3,1,2.5,7\n",
        "日期,开盘,收盘\n2020-03-13,1,1.5\n2020-03-16,1,2.5\n",
        "security,date,PX_LAST\nX US Equity,2020-03-13,1.5\nX US Equity,2020-03-16,2.5\n",
        "date,TICKER,PRC\n20200313,X,-1.5\n20200316,X,2.5\n20200317,X,0\n",
        "일자,시가,고가,저가,종가,거래량\n2020/03/13,1,2,1,1.5,7\n2020/03/16,1,3,1,2.5,7\n",
        "Instrument,Date,Price Open,Price Close\nX,2020-03-13,1,1.5\nX,2020-03-16,1,2.5\n",
        "Date,TRDPRC_1,OPEN_PRC,ACVOL_UNS\n2020-03-13,1.5,1,7\n2020-03-16,2.5,1,7\n",
        "v,vw,o,c,h,l,t,n\n7,1.2,1,1.5,2,1,1584072000000,3\n7,1.2,1,2.5,3,1,1584331200000,3\n",
        "T,v,o,c,h,l,t\nX,7,1,1.5,2,1,1584129600000\nX,7,1,2.5,3,1,1584388800000\n",
        "ticker,volume,open,close,window_start\nX,7,1,1.5,1584072000000000000\nX,7,1,2.5,1584331200000000000\n",
        "Year,Month,Day,Close\n2020,3,13,1.5\n2020,3,16,2.5\n",
        "Close,Handelstag\n1.5,2020-03-13\n2.5,2020-03-16\n",
        'Date, Close, Volume\n2020-03-13, "1.5", "1,000"\n2020-03-16, 2.5\n',
        "sep=;\nDate;Close;\n13.03.2020;1,5;\n16.03.2020;2,5;\n17.03.2020;#N/A;\n",
    ],
)
def test_spellings(tmp_path, text):
    assert closes(read_text(tmp_path, text)) == {"X 2020-03-13": 1.5, "X 2020-03-16": 2.5}


def test_tickers_that_look_like_other_things_stay_tickers(tmp_path):
    names = ["INF", "LOW", "NA", "NAN", "OPEN", "TRUE"]
    long = "date,ticker,close\n" + "".join(f"2020-01-13,{name},1\n" for name in names)
    assert list(read_text(tmp_path, long)["ticker"]) == names
    assert list(read_text(tmp_path, f"Date,{','.join(names)}\n2020-01-13,1,1,1,1,1,1\n")["ticker"]) == names


def test_a_folder_or_glob_of_files_named_by_ticker(tmp_path):
    for name, (_, bars) in zip(
        ["brk.b.us.txt", "spy_us_d (1).csv", "VOD.L.csv"], market(3, 5)[0].groupby("ticker"), strict=True
    ):
        bars.drop(columns="ticker").to_csv(tmp_path / name, index=False)
    (tmp_path / "notes.md").write_text("mine")
    assert list(read(tmp_path)["ticker"].unique()) == ["BRK-B", "SPY", "VOD.L"]
    assert list(read(tmp_path / "*.csv")["ticker"].unique()) == ["SPY", "VOD.L"]


def test_raw_and_adjusted_prices_are_never_mixed(tmp_path):
    assert np.isnan(read_text(tmp_path, "Date,Open,High,Low,Adj Close\n2020-01-13,9,10,8,4\n")["close"][0])
    assert np.isnan(read_text(tmp_path, "Date,Close,Adj Close\n2020-01-13,9,\n")["adj_close"][0])
    (tmp_path / "X.txt").write_text("Date,Close\n2020-01-14,9\n")
    with pytest.raises(UserError, match="only one of the two has an adjusted close"):
        read(tmp_path)


def spaced(frequency):
    return "Date,Close\n" + "".join(f"{stamp},1\n" for stamp in pd.date_range("2020-01-06", periods=30, freq=frequency))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Date,Close\n01/02/2020,1\n01/03/2020,2\n", "'01/02/2020', read both .* `date_order: day_first`"),
        ("Date,Close\n13/02/2020,1\n02/14/2020,2\n", "mix day-first"),
        ("Date,Close\n2020-12-01,1\n01/13/2020,2\n", "a spreadsheet may have swapped"),
        ("Date,Close\n2020-02-30,1\n", "'2020-02-30' is not a date"),
        ("Date,Close\n,1\n2020-02-03,1\n", "its date '' is not a date"),
        ("Date;Close\n2020-01-13;1.234\n", "'1.234' could have a decimal mark .* `decimal: "),
        ("Date;Close\n2020-01-13;1.5\n2020-01-14;1,5\n", "'1,5' in the column 'Close' is not a number"),
        ("Date,Close\n2020-01-13,1.5\n2020-01-14,soon\n", "'soon' in the column 'Close'"),
        ("Tag,Kurs\n2020-01-13,1\n", "among the headers 'Tag', 'Kurs'.*columns: {close: "),
        ("Date,Close,Split-adj. price\n2020-01-13,2,1\n", "looks like an adjusted close"),
        ("Date,Close,Close\n2020-01-13,1,2\n", "two columns are called 'Close'"),
        ("Date,Close\n2020-01-13,1\n2020-01-13,2\n", "X has conflicting duplicate rows for 2020-01-13"),
        ("Date,Ticker,Close\n2020-01-13,,1\n", "no ticker"),
        ("2020-01-13,1\n2020-01-14,2\n", "no header"),
        ("Date,Close\n", "no rows"),
        ("Date,Close\n2020-01-13,null\n", "no row has a price"),
        ("", "empty"),
        ('Date,Close,Remark\n2020-01-13,1,"a\n2020-01-14,2,b\n2020-01-15,2,b\n', "never closed"),
        ("Date,Change %,Remark text\n2020-01-13,1.5,a\n", "None looks like a close"),
        (spaced("W"), "weekly"),
        (spaced("ME"), "monthly"),
        (spaced("h"), "intraday"),
    ],
)
def test_refusals_name_the_cause(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        read_text(tmp_path, text)


def test_settings_settle_what_the_file_cannot(tmp_path):
    frame = read_text(
        tmp_path, "Date;Kurs\n01/02/2020;1.234\n", date_order="day_first", decimal=",", columns={"close": "kurs"}
    )
    assert closes(frame) == {"X 2020-02-01": 1234}
    with pytest.raises(UserError, match=r"columns\.adj_close: no column is called 'Adj'"):
        read_text(tmp_path, "Date,Close\n2020-01-13,1\n", columns={"adj_close": "Adj"})


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_a_corrupt_file_is_named(tmp_path, suffix):
    (tmp_path / f"bad{suffix}").write_bytes(np.random.default_rng(0).bytes(3000))
    with pytest.raises(UserError, match=f"bad{suffix}"):
        read(tmp_path / f"bad{suffix}")


def test_input_past_the_limits_is_refused(tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(paths.MAX_BYTES + 1)
    with pytest.raises(UserError, match="the limit is 25 GB"):
        read(tmp_path / "huge.csv")
    monkeypatch.setattr(sheets, "MAX_ROWS", 4)
    series(5).to_parquet(tmp_path / "five.parquet")
    with pytest.raises(UserError, match="limit of 4 rows"):
        read(tmp_path / "five.parquet")


def test_the_read_command(tmp_path):
    path = tmp_path / "acme.csv"
    path.write_text("Date;Price\n14.01.2020;2,5\n13.01.2020;1,5\n13.01.2020;1,5\n")
    done = subprocess.run([sys.executable, "-m", "learnable", "read", path], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == [",".join(COLUMNS), "2020-01-13,ACME,,,,1.5,1.5,", "2020-01-14,ACME,,,,2.5,2.5,"]
    assert "duplicate date: 1" in done.stderr


def stamped(zone, clock="00:00", start="2023-03-06", periods=200, freq="B"):
    days = pd.date_range(start, periods=periods, freq=freq)
    stamps = (days + pd.Timedelta(f"{clock}:00")).tz_localize(zone).tz_convert("UTC")
    return pd.DataFrame({"date": stamps, "ticker": f"{zone} {clock}", "close": days.strftime("%Y%m%d").astype(int)})


@pytest.mark.parametrize("form", ["text", "s", "ms", "ns", "parquet"])
@pytest.mark.parametrize("start", ["2023-03-06", "1969-10-01", "1950-01-03"])
def test_each_ticker_in_utc_gets_its_own_trading_days(tmp_path, form, start):
    zones = ["Europe/London", "Europe/Berlin", "Asia/Tokyo", "Asia/Kolkata", "Australia/Sydney", "America/New_York"]
    parts = [stamped(zone, clock, start) for zone in zones for clock in ("00:00", "10:00", "16:00", "20:00")]
    sunday_first = pd.offsets.CustomBusinessDay(weekmask="Sun Mon Tue Wed Thu")
    parts += [stamped("Asia/Riyadh", freq=sunday_first), stamped("Pacific/Auckland"), stamped("UTC", freq="D")]
    table, path = pd.concat(parts, ignore_index=True), tmp_path / ("all.parquet" if form == "parquet" else "all.csv")
    if form in ("s", "ms", "ns"):
        table["date"] = table["date"].dt.as_unit(form).astype("int64")
    (table.to_parquet if form == "parquet" else table.to_csv)(path, index=False)
    frame = read(path)
    assert len(frame) == len(table)
    assert set(frame["ticker"][frame["date"].dt.strftime("%Y%m%d").astype(int) != frame["close"]]) == set()


def advice(path, **options):
    with pytest.raises(UserError) as refusal:
        read(path, **options)
    return [yaml.safe_load(setting) for setting in re.findall("`(.*?)`", str(refusal.value))]


@pytest.mark.parametrize(
    ("text", "encoding", "choice"),
    [
        ("Date,Close\n2020-03-03 15:00:00+00:00,1.5\n", "utf-8", 0),
        ("Date,Close\n1583247600,1.5\n", "utf-8", 0),
        ("Date,Close\n04/03/2020,1.5\n", "utf-8", 0),
        ("Date;Close\n2020-03-04;1,500\n", "utf-8", 1),
        ("Tag,Umsatz,Kurs\n2020-03-04,70000,1.5\n", "utf-8", 0),
        ("Kurs,Handelstag\n1.5,2020-03-04\n", "utf-8", 0),
        ("Date,Remark,Net change,Settle: it's\n2020-03-04,up,0.1,1.5\n", "utf-8", 0),
        ("Date,Close,Split-adj. price\n2020-03-04,1.5,1\n", "utf-8", 0),
        ("日期,收盘\n2020-03-04,1.5\n", "gbk", 0),
        ("日付,終値\n2020-03-04,1.5\n", "shift_jis", 1),
    ],
)
def test_advice_works_when_followed(tmp_path, monkeypatch, capsys, text, encoding, choice):
    path = tmp_path / "X.csv"
    path.write_text(text, encoding)
    assert closes(read(path, **advice(path)[choice])) == {"X 2020-03-04": 1.5}
    monkeypatch.setattr(sys, "argv", ["learnable", "read", str(path)])
    with pytest.raises(SystemExit) as refusal:
        cli.main()
    sys.argv += shlex.split(re.findall("`(--.*?)`", str(refusal.value))[choice])
    cli.main()
    assert "2020-03-04,X,,,,1.5," in capsys.readouterr().out


def test_a_setting_leaves_a_folders_other_files_alone(tmp_path):
    (tmp_path / "A.csv").write_text("Date,Settlement\n2020-03-03T15:00:00Z,1.5\n")
    (tmp_path / "B.csv").write_text("日期,收盘\n2020-03-06T21:00:00Z,2.5\n", "utf-8")
    options = advice(tmp_path)[0]
    options |= advice(tmp_path, **options)[0]
    assert closes(read(tmp_path, encoding="gbk", **options)) == {"A 2020-03-04": 1.5, "B 2020-03-06": 2.5}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(
    "text", ["Date;Clôture\n13 mars 2020;1,5 €", "Fecha,Último\n2020-03-13,1.5\n", "Date,Close\n2020-03-13,£1.5"]
)
def test_small_files_need_no_encoding_setting(tmp_path, text, encoding):
    (tmp_path / "X.csv").write_text(text, encoding)
    assert closes(read(tmp_path / "X.csv")) == {"X 2020-03-13": 1.5}


@pytest.mark.parametrize(
    ("header", "rows", "adjusted"),
    [
        ("close,split_coefficient", ["90,1", "61,1.5", "62,1"], [60, 61, 62]),
        ("close,Split Ratio", ["6,", "61,1:10", "62,"], [60, 61, 62]),
        ("Close,Stock Splits", ["60,0", "61,1.5", "62,0"], [60, 61, 62]),
        ("Close,Stock Splits", ["60,0", "58,1.05", "62,0"], [60, 58, 62]),
        ("Close,Stock Splits", ["120,0", "61,2", "62,0"], [60, 61, 62]),
        ("PRC,CFACPR", ["90,3", "-61,2", "62,2"], [60, 61, 62]),
        ("PRC,RET", ["90,C", "66,0.1", "62,-99"], [60, 66, 62]),
        ("Close,AdjustmentFactor", ["120,1", "61,0.5", "62,1"], [60, 61, 62]),
        ("Close,AdjustmentFactor", ["120,1", "122,0.5", "62,1"], [60, 61, 62]),
        ("Close,AdjustmentFactor", ["60,1", "61,0.5", "62,1"], [60, 61, 62]),
        ("Close,AdjustmentFactor", ["120,1", "122,1", "62,0.5"], [60, 61, 62]),
        ("Close,AdjustmentFactor", ["120,0.5", "61,1", "62,1"], [60, 61, 62]),
        ("close,adj_factor", ["90,2", "61,3", "62,3"], [60, 61, 62]),
        ("close,adjClose,splitFactor", ["90,59,1", "61,61,1.5", "62,62,1"], [59, 61, 62]),
    ],
)
def test_a_vendors_columns_give_the_adjusted_close(tmp_path, header, rows, adjusted):
    lines = [f"2020-01-{day},{row}\n" for day, row in enumerate(rows, 13)]
    # One ticker in two files that overlap, newest first.
    (tmp_path / "X.csv").write_text(f"date,{header}\n{lines[2]}{lines[1]}")
    (tmp_path / "X.txt").write_text(f"date,{header}\n{lines[1]}{lines[0]}")
    assert list(read(tmp_path)["adj_close"]) == pytest.approx(adjusted)


def test_a_column_that_is_not_read_is_noted_once(tmp_path):
    for name in "AB":
        (tmp_path / f"{name}.csv").write_text(",Date,Close,Volume BTC,Volume USDT,Venue\n0,2020-01-13,1,2,3,x\n")
    frame, notes = read_price_files(str(tmp_path))
    assert [note[:3] for note in notes if note.column] == [("column 'Venue' is not read", "", 2)]
    assert (list(frame["volume"]), list(frame["Volume USDT"])) == ([2, 2], [3, 3])


def test_a_fred_series_is_named_by_its_header(tmp_path):
    frame = read_text(tmp_path, "observation_date,DCOILWTICO\n2020-01-13,1.5\n2020-01-14,.\n")
    assert closes(frame) == {"DCOILWTICO 2020-01-13": 1.5}
