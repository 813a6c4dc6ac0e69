import numpy as np
import pandas as pd
import pytest
from harness import SHARED, needs_shared

from learnable.core.errors import UserError
from learnable.data.cleaning import clean_prices
from learnable.data.files.dated import read_dated_table
from learnable.data.files.labels import read_label_files
from learnable.data.files.members import read_members
from learnable.data.files.prices import read_price_files
from learnable.data.frames import read_prices, write_prices


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "x.csv").write_text(text)
        return str(tmp_path / "x.csv")

    return save


def rows(frame):
    return frame.to_csv(index=False).split()


@pytest.mark.parametrize(
    "text",
    [
        "observation_date,MOM\n2020-01-31,1.5\n2020-02-29,.\n",
        "Made up, for a test; no more.\nMissing data are -99.99 or -999.\n\n,Mom \n20200131, 1.5\n20200229, -99.99\n",
        "Title\n\nDatum;Mom;Remark\n29.02.2020;;b\n31.01.2020;1,5;a\n31.01.2020;1,5;a\n",
        ",date,mom\n0,2020-01,1.5\n1,2020-02,\n",
    ],
)
def test_dated_tables(saved, text):
    assert rows(read_dated_table(saved(text)).frame) == ["date,mom", "2020-01-31,1.5", "2020-02-29,"]


@pytest.mark.parametrize("names", [None, ["datetime", "instrument"], ["date", "asset"]])
@pytest.mark.parametrize("swap", [False, True])
def test_a_series_by_date_and_ticker(names, swap):
    index = pd.MultiIndex.from_product([pd.date_range("2020-01-01", periods=2), ["z", "brk.b", "c"]], names=names)
    scores = pd.Series([True, False, True] * 2, index).drop("c", level=1)
    frame = read_dated_table(scores.swaplevel() if swap else scores).frame
    assert rows(frame)[:3] == ["date,ticker,score", "2020-01-01,BRK-B,0.0", "2020-01-02,BRK-B,0.0"]
    assert list(frame["ticker"].cat.categories) == ["BRK-B", "Z"]


@pytest.mark.parametrize(
    ("reader", "text", "cause"),
    [
        (read_dated_table, "date,a\n2020-01-01,1\n2020-01-01,2\n", "conflicting"),
        (read_dated_table, "date,a\n" + "".join(f"2020-01-01 1{n}:00,1\n" for n in range(5)), "intraday"),
        (read_dated_table, "date,a\n2020-01-01,x\n", "no column holds numbers"),
        (read_members, "date,ticker\n2020-01-01,A\n2020-02-01,B\n", "call the column start"),
        (read_members, "ticker,start,end\nA,2020-02-01,2020-01-01\n", "before it starts"),
        (read_members, "ticker,when\nA,2020-02-01\nB,2020-03-01\n", "holds dates"),
        (read_label_files, "date,ticker,cap\n2020-01-01,A,1\n2020-01-01,A,2\n2021-01-01,A,2\n", "twice for 2020"),
    ],
)
def test_refusals(saved, reader, text, cause):
    with pytest.raises(UserError, match=cause):
        reader(saved(text))


@pytest.mark.parametrize(
    "text",
    [
        "ticker,start_date,end_date\nA,2020-01-31,\nBRK.B,2020-01-31,2020-02-28\n",
        "2020-02-28,['A']\n2020-01-31,\"['A', 'BRKB']\"\n",
        'date,tickers\n2020-01-31,"A,BRK.B"\n2020-02-28,A\n',
        "date,ticker\n2020-01-31,a\n2020-01-31,BRK-B\n2020-02-28,A\n",
    ],
)
def test_members(saved, text):
    assert rows(read_members(saved(text))) == ["ticker,start,end", "A,2020-01-31,", "BRK-B,2020-01-31,2020-02-28"]


@pytest.mark.parametrize("text", ["NA\nRIC\n", "Symbol\nNA\nRIC\n", "NA,RIC\n"])
def test_undated_members(saved, text):
    assert rows(read_members(saved(text)))[1:] == ["NA,,", "RIC,,"]


def test_labels_are_dated_only_where_a_ticker_has_several_dates(saved):
    text = "date,ticker,cap\n2020-01-31,A,1\n2021-01-31,B,2\n"
    assert list(read_label_files(saved(text)).frame) == ["ticker", "market_cap"]
    frame, notes = read_label_files(saved(text + "2021-01-31,A,3\n"))
    assert rows(frame) == ["date,ticker,market_cap", "2020-01-31,A,1.0", "2021-01-31,A,3.0", "2021-01-31,B,2.0"]
    assert not notes


def test_further_columns_and_delisting_returns(saved, tmp_path):
    prices, notes = read_price_files(
        saved(
            "PERMNO,date,TICKER,PRC,DLRET,factor,Mixed\n1,20200106,A,10,S,1,1\n1,20200107,A,11,-66,2,2\n"
            "1,20200107,A,11,,,2\n1,20200108,A,,-0.3,3,x\n"
        )
    )
    assert [note.check.split("'")[1] for note in notes if "not read" in note.check] == ["TICKER", "Mixed"]
    write_prices(clean_prices(prices).frame, tmp_path / "p.parquet")
    np.testing.assert_equal(
        read_prices(str(tmp_path / "p.parquet")).iloc[:, -3:].to_dict("list"),
        {"adj_close": [10, 11], "delisting_return": [np.nan, -0.3], "factor": [1, 2]},
    )


@needs_shared
def test_real_tables():
    data = SHARED
    for path in [*(data / "series").iterdir(), data / "ohlc/IWM.csv"]:
        frame, notes = read_dated_table(path)
        assert len(frame) > 3000 and "ticker" not in frame and not notes
    for name in ("members.csv", "members_by_date.csv"):
        assert "BRK-B" in set(read_members(data / "sp500" / name)["ticker"])


def test_typographic_minus_signs_do_not_change_the_encoding(tmp_path):
    values = np.random.default_rng(0).normal(size=(20, 3)).round(4)
    table = pd.DataFrame(-abs(values), pd.bdate_range("2020-01-06", periods=20, name="date"), ["AAA", "BBB", "CCC"])
    text = table.map(lambda value: str(value).replace("-", "\u2212")).to_csv()
    (tmp_path / "scores.csv").write_text(text, encoding="utf-8")
    assert read_dated_table(tmp_path / "scores.csv").frame["bbb"].tolist() == table["BBB"].tolist()
