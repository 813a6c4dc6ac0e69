import pytest

from learnable.core.tickers import normal_ticker, ticker_of_file

YAHOOS_SPELLING = {
    "BBD.B.TO": "BBD-B.TO",
    "bt.a.l": "BT-A.L",
    "BT/A.L": "BT-A.L",
    "VOLV B.ST": "VOLV-B.ST",
    "REI.UN.TO": "REI-UN.TO",
    "BCE.PR.A.TO": "BCE-PA.TO",
    "BRK.B.US": "BRK-B",
}


@pytest.mark.parametrize(("text", "ticker"), YAHOOS_SPELLING.items())
def test_class_shares_are_spelled_as_yahoo_does(text, ticker):
    assert normal_ticker(text) == normal_ticker(ticker) == ticker


@pytest.mark.parametrize("text", ["VOD.L", "A.TO", "7203.T", "M&M.NS", "DX-Y.NYB", "EURUSD=X", "^GSPC", "My own fund"])
def test_other_names_stay(text):
    assert normal_ticker(text) == text


def test_a_file_is_named_for_its_class_share():
    assert ticker_of_file("bbd.b.to (1)") == "BBD-B.TO"
