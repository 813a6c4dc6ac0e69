"""The report of MetaTrader 5's strategy tester, as HTML. Its deals look alike in every language."""

import re

import lxml.html
import pandas as pd

from learnable.core.errors import UserError
from learnable.data.files.trades.fills import round_trips
from learnable.data.files.trades.table import ONLY_STRATEGY, Total, TradeList, require_few_enough, rounding_of
from learnable.data.files.vocabulary import ticker_of_cell
from learnable.data.frames import settled

_DEAL = [
    *("time", "deal", "ticker", "type", "direction", "size", "price"),
    *("order", "commission", "swap", "profit", "balance", "comment"),
]
_AMOUNTS = ["size", "price", "commission", "swap", "profit", "balance"]
_TIME = re.compile(r"\d{4}\.\d\d\.\d\d \d\d:\d\d(:\d\d)?")


def read_report(html: bytes) -> TradeList | None:
    """Returns the trades of a page in UTF-8, or None if it is no such report."""
    page = lxml.html.fromstring(b"<html>" + html, parser=lxml.html.HTMLParser(encoding="utf-8"))
    rows = [[cell.text_content().strip() for cell in row.iterchildren("td")] for row in page.iter("tr")]
    deals = pd.DataFrame([row for row in rows if len(row) == len(_DEAL) and _TIME.fullmatch(row[0])], columns=_DEAL)
    require_few_enough(len(deals))
    is_a_fill = deals["type"].isin(["buy", "sell"])
    if not is_a_fill.any():
        return None
    for name in _AMOUNTS:
        deals[name] = pd.to_numeric(deals[name].str.replace(r"[^\d.-]", "", regex=True), errors="coerce")
    fills = deals[is_a_fill]
    if fills[_AMOUNTS].isna().any(axis=None):
        raise UserError("a deal lacks one of its numbers.", "Save the report again.")
    sides = fills["type"].map({"buy": 1, "sell": -1})
    is_netted = (fills["direction"] == "in/out").any()
    table = {
        "time": pd.to_datetime(fills["time"], format="mixed", yearfirst=True),
        "ticker": fills["ticker"].map(ticker_of_cell),
        "size": sides * fills["size"],
        "price": fills["price"],
        "fees": -(fills["commission"] + fills["swap"]),
        "profit": fills["profit"],
        # An account that hedges holds longs and shorts at once.
        "book": 0 if is_netted else sides.where(fills["direction"] == "in", -sides),
    }
    deposits = deals.loc[deals["type"] == "balance", "profit"]
    stated = {label: value for row in rows for label, value in zip(row[::2], row[1::2], strict=False)}
    count = stated.get("Total Trades:", "")
    profit = deals["balance"].iloc[-1] - deposits.sum()
    if re.fullmatch(r"-?\d[\d ]*\.\d+", stated.get("Total Net Profit:", "")):
        profit = float(stated["Total Net Profit:"].replace(" ", ""))
    total = Total(profit, rounding_of(fills["profit"].to_numpy()), int(count) if count.isdecimal() else None)
    return TradeList(
        trades=round_trips(pd.DataFrame(table)),
        origin="MetaTrader 5's report",
        capital={ONLY_STRATEGY: deposits.iloc[0]} if len(deposits) else {},
        totals={ONLY_STRATEGY: total},
        notes=[settled("deposits and withdrawals after the first are left out")] if len(deposits) > 1 else [],
    )
