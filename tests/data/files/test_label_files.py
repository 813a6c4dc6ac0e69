import pytest
from harness import SHARED, needs_shared

from learnable.core.errors import UserError
from learnable.core.tickers import normal_ticker
from learnable.data.files.labels import read_label_files


def caps(path, text=None):
    if text:
        path.write_text(text)
    return read_label_files(str(path)).frame.set_index("ticker")["market_cap"].to_dict()


def test_share_classes_join_and_exchanges_stay():
    assert {normal_ticker(text) for text in ("BRK.B", "BRK/B", "brk-b", " BRK B ")} == {"BRK-B"}
    assert [normal_ticker(text) for text in ("VOD.L", "RY.TO", "7203.T", "^GSPC")] == [
        "VOD.L",
        "RY.TO",
        "7203.T",
        "^GSPC",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "ticker,market_cap\nNA,15220000000\nTRUE,5.5e6\nBRK.B,1000\n",
        'Symbol,Name,MarketCap,\nNA,"A, Inc.",$15.22B,\nTRUE,B,$5.5M,\nBRK/B,C,"$1,000.00",\nX,D,n/a,\nY,E,0.00,\n',
        "My list\n\nTICKER;MARKET CAP (USD)\nna;15.220.000.000\ntrue;5,5 Mio.\nBRK-B;1.000\nBRK-B;1.000\n;\nTotal;9\n",
        'Fund\nAs of,"Apr 06, 2023"\n \nTicker,Asset Class,Market Value\n'
        'NA,Equity,"15,220,000,000.00"\nTRUE,Equity,5e6\n'
        "TRUE,Equity,5e5\nBRKB,Equity,1000\nUSD,Cash,7\n-,Equity,1\n \n"
        '"Holdings are subject to change, at any time."\n',
    ],
)
def test_lists(tmp_path, text):
    assert caps(tmp_path / "list.csv", text) == {"NA": 15.22e9, "TRUE": 5.5e6, "BRK-B": 1000}


@pytest.mark.parametrize(
    ("text", "message"),
    [("ticker,market_cap\nA,1\nA,2\n", "A is listed twice"), ("ticker,size\nA,1\n", 'columns: {market_cap: "size"}')],
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        caps(tmp_path / "list.csv", text)


def test_a_share_price_is_never_offered_as_the_size(tmp_path):
    path = tmp_path / "list.csv"
    with pytest.raises(UserError, match="None looks like a market_cap"):
        caps(path, "ticker,price,Kurs,Volume\nA,3.6,3.6,90000000\n")
    with pytest.raises(UserError, match=r'columns: {ticker: "Papier", market_cap: "Groesse"}'):
        caps(path, "Firma,price,Papier,Groesse\nA Inc,3.6,A,7000000000\n")
    frame, notes = read_label_files(str(path), {"ticker": "Papier", "market_cap": "Groesse"})
    assert frame.to_numpy().tolist() == [["A", 7e9]]
    assert [note.check for note in notes] == ["column 'Firma' is not read", "column 'price' is not read"]


def test_a_list_in_another_encoding(tmp_path):
    (tmp_path / "list.csv").write_text("代码,总市值\n600519,5\n", "gbk")
    with pytest.raises(UserError, match="encoding: gbk"):
        caps(tmp_path / "list.csv")
    assert read_label_files(str(tmp_path), encoding="gbk").frame.to_numpy().tolist() == [["600519", 5]]


@needs_shared
def test_vendor_lists():
    assert caps(SHARED / "exports/nasdaq_companylist.csv")["TXG"] == 15_220_000_000
    assert caps(SHARED / "exports/nasdaq_screener.csv")["A"] == 39_041_695_497
    athens = caps(SHARED / "layouts/athens_caps.csv")
    assert (len(athens), athens["CENER"]) == (10, 692_192_159)
    holdings = caps(SHARED / "exports/ishares_holdings.csv")
    equity_rows = (SHARED / "exports/ishares_holdings.csv").read_text().count('"Equity"')
    assert (len(holdings), max(holdings, key=holdings.get), "BRK-B" in holdings) == (equity_rows, "AAPL", True)
