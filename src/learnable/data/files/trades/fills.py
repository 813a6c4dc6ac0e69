"""Pairs purchases and sales into trades, first in and first out."""

from collections import defaultdict, deque
from dataclasses import dataclass

import numpy as np
import pandas as pd

from learnable.data.files.trades.table import trades_table

# A smaller part of a fill is the rounding of its size.
_TRACE = 1e-9


@dataclass
class _Lot:
    time: pd.Timestamp
    price: float
    side: float
    size: float
    # Of each unit.
    fee: float


def round_trips(fills: pd.DataFrame) -> pd.DataFrame:
    """Returns the table of trades. Each fill that closes something is one trade, and what is left over is open.

    `fills` has `time`, `ticker`, a signed `size`, `price` and `fees`. It may have the `profit` that each one took, and
    the `book` that it belongs to, where longs and shorts in one ticker are held at once.
    """
    fills = fills[fills["size"] != 0].sort_values("time", kind="stable")
    fills = fills.assign(book=fills.get("book", 0), profit=fills.get("profit", np.nan))
    held: dict[tuple[str, int], deque[_Lot]] = defaultdict(deque)
    rows = []
    for number, fill in enumerate(fills.itertuples()):
        lots = held[fill.ticker, fill.book]
        side = np.sign(fill.size)
        fee = fill.fees / abs(fill.size)
        closed = _take(lots, side, abs(fill.size))
        closed_size = sum(size for _, size in closed)
        for lot, size in closed:
            gain = fill.profit / closed_size if pd.notna(fill.profit) else lot.side * (fill.price - lot.price)
            exit_fill = {"exited": fill.time, "exit_price": fill.price, "profit": size * (gain - lot.fee - fee)}
            rows.append(_entry(number, fill.ticker, lot, size) | exit_fill)
        if abs(fill.size) - closed_size > _TRACE * abs(fill.size):
            lots.append(_Lot(fill.time, fill.price, side, abs(fill.size) - closed_size, fee))
    for number, ((ticker, _), lots) in enumerate(held.items(), start=len(fills)):
        rows += [_entry(number, ticker, lot, lot.size) for lot in lots]
    return trades_table(pd.DataFrame(rows))


def _take(lots: deque[_Lot], side: float, size: float) -> list[tuple[_Lot, float]]:
    """Returns the oldest lots that a fill closes, each with how much of it. That much is taken from the lots."""
    closed = []
    trace = _TRACE * size
    while size > trace and lots and lots[0].side != side:
        lot = lots[0]
        part = min(size, lot.size)
        closed.append((lot, part))
        size -= part
        lot.size -= part
        if lot.size <= trace:
            lots.popleft()
    return closed


def _entry(trade: int, ticker: str, lot: _Lot, size: float) -> dict[str, object]:
    return {
        "trade": trade,
        "ticker": ticker,
        "side": lot.side,
        "size": size,
        "entered": lot.time,
        "entry_price": lot.price,
    }
