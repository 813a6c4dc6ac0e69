"""A column of dividends is used where the closes lack them, and only there."""

import numpy as np
import pandas as pd
import pytest

from learnable import evaluate
from learnable.data.files.prices import read_price_files

DAYS = pd.bdate_range("2015", periods=1000, name="Date")
TOTAL = pd.Series(100 * np.exp(np.random.default_rng(0).normal(0, 0.004, 1000).cumsum()), DAYS)
IS_PAID = np.arange(1000) % 63 == 30
# It falls by 1% on each day that pays, and the holder gets that 1%.
CLOSE = TOTAL * np.where(IS_PAID, 0.99, 1).cumprod()
CASH = CLOSE * IS_PAID / 99


def moves(table):
    return read_price_files(table).frame["adj_close"].pct_change().to_numpy()[1:]


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"Close": CLOSE, "Dividends": CASH}),
        pd.DataFrame({"close": CLOSE, "divCash": CASH.replace(0, np.nan)}),
        pd.DataFrame({"Close": CLOSE, "Adj Close": CLOSE / 2, "Ex-Dividend": CASH}),
        pd.DataFrame({"Close": CLOSE, "Dividends": CASH / 4, "Capital Gains": CASH * 3 / 4}),
        pd.DataFrame({("Close", "ACME"): CLOSE, ("Dividends", "ACME"): CASH}),
        pd.DataFrame({"Close": TOTAL, "Dividends": CASH}),
        pd.DataFrame({"Close": CLOSE, "Adj Close": TOTAL, "Dividends": CASH}),
    ],
)
def test_the_holders_return_comes_out_once(table):
    np.testing.assert_allclose(moves(table), TOTAL.pct_change()[1:], atol=1e-9)


@pytest.mark.parametrize("amounts", [100 * CASH, -CASH, IS_PAID * 1, CASH.rolling(252, min_periods=1).sum()])
def test_a_column_that_is_not_the_cash_paid_is_not_used(amounts):
    table = pd.DataFrame({"Close": CLOSE, "Dividends": amounts})
    np.testing.assert_allclose(moves(table), CLOSE.pct_change()[1:], atol=1e-9)
    assert "PRICE ONLY" in evaluate(table, features=[], signals=["reversal"]).findings


@pytest.mark.parametrize(
    ("columns", "label", "is_marked"),
    [
        ({"Close": CLOSE}, "return", True),
        ({"Close": CLOSE, "adj_factor": 1}, "return", True),
        ({"Close": CLOSE}, "volatility", False),
        ({"Adj Close": TOTAL}, "return", False),
        ({"Close": CLOSE, "Adj Close": TOTAL}, "return", False),
        ({"Close": CLOSE, "Dividends": CASH}, "return", False),
    ],
)
def test_returns_that_may_lack_dividends_are_marked(columns, label, is_marked):
    result = evaluate(pd.DataFrame(columns), features=[], signals=["reversal"], label={"kind": label})
    assert ("PRICE ONLY" in result.findings.splitlines()[0]) == ("data" in result.scores) == is_marked
