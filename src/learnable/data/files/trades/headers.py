"""What the headers of a list of trades mean."""

import re
from collections.abc import Sequence
from functools import lru_cache

from learnable.data.files.vocabulary import words_of

_WHEN = "(date|day|time|datetime|dateandtime|timestamp|dt|at)"
_PRICE = "(price|px|rate)"
# Each is a pattern for a header's letters and digits. The first that fits decides.
_FIELDS = {
    "entered": rf"(entry|open|opening|buy|purchase){_WHEN}|{_WHEN}?(opened|entered){_WHEN}?|{_WHEN}(in|bought)",
    "exited": rf"(exit|close|closing|sell|sale){_WHEN}|{_WHEN}?(closed|exited){_WHEN}?|{_WHEN}(out|sold)",
    "entry_price": rf"(avg|average)?(entry|open|opening|buy|purchase){_PRICE}|pricein",
    "exit_price": rf"(avg|average)?(exit|close|closing|sell|sale){_PRICE}|priceout",
    "entry": "entry",
    "exit": "exit",
    "cumulative": "(cum|cumulative)(net)?(profit|pl|pnl)",
    "net_profit": "net(profit|pl|pnl|gain|profitloss|result)?|profitabs",
    "gross_profit": "gross(profit|pl|pnl|gain|profitloss)",
    "profit": "(reali[sz]ed)?(profit|pl|pnl|pandl|gain|gainloss|profitloss|profitandloss)",
    "fees": "(entry|exit|total)?(fees?|commissions?|costs)",
    "size": "(position)?size(qty)?|qty|quantity|shares|contracts|units|lots?|volume|amount",
    "side": "(trade|transaction)?(side|direction|type)|action|longshort|buysell|position|isshort",
    "ticker": "ticker|symbol|pair|instrument|asset|stock|security|item|market",
    "strategy": "strategy|system|column",
    "status": "status",
    "number": "trade(no|number|id)?",
    "time": rf"(trade|fill|execution)?{_WHEN}",
    "price": rf"(fill|trade|avg|average|execution)?{_PRICE}",
    "cash_flow": "txndollars",
}
PROFITS = ("net_profit", "profit", "gross_profit")
_MONEY = (*PROFITS, "cumulative", "fees", "price", "entry_price", "exit_price")
_NO_CURRENCY = ("pct", "perc", "pips", "bps", "rate", "time", "date", "type", "pts")


@lru_cache(maxsize=20_000)
def field_of(header: str) -> str | None:
    """Returns what a header stands for. That of an amount may end in its currency, as `Net P&L USD` does."""
    words = words_of(header).split()
    if "%" in words:
        return None
    whole = "".join(words)
    has_a_currency = len(words) > 1 and len(words[-1]) in (3, 4) and words[-1] not in _NO_CURRENCY
    for text, fields in [(whole, _FIELDS), ("".join(words[:-1]), _MONEY if has_a_currency else ())]:
        for field in fields:
            if re.fullmatch(_FIELDS[field], text):
                return field
    return None


def fields_of(headers: Sequence[str]) -> set[str]:
    """Returns all that the headers stand for."""
    return set(filter(None, map(field_of, headers)))


def score(row: Sequence[str]) -> int:
    """Returns how much a row looks like the header of a list of trades."""
    return len(fields_of(row))


def are_of_tradingview(fields: set[str]) -> bool:
    """Returns whether the list has a row for each entry and another for each exit, under one number."""
    return {"number", "side", "time", "price", "cumulative"} <= fields


def are_of_fills(fields: set[str]) -> bool:
    """Returns whether each row is one purchase or sale."""
    return {"size", "price"} <= fields and not fields & {"exited", "exit", "exit_price", *PROFITS}


def are_surely_of_trades(headers: Sequence[str]) -> bool:
    """Returns whether no table of scores, positions or returns would have these headers."""
    fields = fields_of(headers)
    has_both_ends = bool(fields & {"entered", "entry", "entry_price"} and fields & {"exited", "exit", "exit_price"})
    has_a_result = bool(fields.intersection(PROFITS)) or {"exited", "exit_price"} <= fields
    names_each_fill = (
        are_of_fills(fields) and bool(fields & {"cash_flow", "side"}) and "position" not in map(words_of, headers)
    )
    return are_of_tradingview(fields) or ((has_both_ends or "exited" in fields) and has_a_result) or names_each_fill
