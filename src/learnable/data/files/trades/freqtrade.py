"""The result of a backtest by freqtrade, as JSON."""

from typing import Any

import pandas as pd

from learnable.data.files.trades.table import Total, TradeList, rounding_of, trades_table
from learnable.data.files.vocabulary import ticker_of_cell


def read_result(result: dict[str, Any]) -> TradeList:
    """Returns the trades of each strategy in it."""
    strategies = result["strategy"]
    rows = pd.DataFrame({"strategy": name} | trade for name, own in strategies.items() for trade in own["trades"])
    table = {
        "strategy": rows["strategy"],
        "ticker": rows["pair"].map(ticker_of_cell),
        "side": 1 - 2 * rows.get("is_short", 0),
        "size": rows["amount"],
        "entered": pd.to_datetime(rows["open_date"], utc=True).dt.tz_localize(None),
        "entry_price": rows["open_rate"],
        "exited": pd.to_datetime(rows["close_date"], utc=True).dt.tz_localize(None),
        "exit_price": rows["close_rate"],
        "profit": rows["profit_abs"],
        "is_open": rows.get("is_open", False),
    }
    rounding = rounding_of(rows["profit_abs"].to_numpy(float))
    return TradeList(
        trades=trades_table(table),
        origin="freqtrade's result",
        in_utc=True,
        capital={name: float(own["starting_balance"]) for name, own in strategies.items()},
        totals={
            name: Total(float(own["profit_total_abs"]), rounding, int(own["total_trades"]))
            for name, own in strategies.items()
        },
    )
