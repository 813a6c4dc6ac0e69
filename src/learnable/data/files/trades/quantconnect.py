"""The result of a backtest by QuantConnect, as JSON. It has its own equity curve, which holds its open trades too."""

import re
from typing import Any

import pandas as pd

from learnable.data.files.trades.table import ONLY_STRATEGY, Total, TradeList, trades_table
from learnable.data.files.vocabulary import ticker_of_cell

# A day's last value is stamped at the next midnight, in New York or in UTC.
_AFTER_MIDNIGHT = pd.Timedelta(hours=6)
_CENT = 0.01
_FIELDS = ["entryTime", "exitTime", "entryPrice", "exitPrice", "direction", "quantity", "profitLoss", "totalFees"]


def read_result(result: dict[str, Any]) -> TradeList:
    """Returns its closed trades, and its equity by day."""
    closed = result["totalPerformance"]["closedTrades"]
    rows = pd.DataFrame(closed, columns=_FIELDS)
    table = {
        "ticker": [ticker_of_cell((trade.get("symbols") or [trade["symbol"]])[0]["value"]) for trade in closed],
        "side": 1 - 2 * rows["direction"],
        "size": rows["quantity"].abs(),
        "entered": pd.to_datetime(rows["entryTime"], utc=True).dt.tz_localize(None),
        "entry_price": rows["entryPrice"],
        "exited": pd.to_datetime(rows["exitTime"], utc=True).dt.tz_localize(None),
        "exit_price": rows["exitPrice"],
        "profit": rows["profitLoss"] - rows["totalFees"],
    }
    points = result["charts"]["Strategy Equity"]["series"]["Equity"]["values"]
    # Each is a candle that ends in its close, or a point.
    values = pd.Series(dict((one["x"], one["y"]) if isinstance(one, dict) else (one[0], one[-1]) for one in points))
    values = values.dropna().sort_index().astype(float)
    capital = values.iloc[0]
    equity = values.groupby((pd.to_datetime(values.index, unit="s") - _AFTER_MIDNIGHT).normalize()).last()
    is_idle_on_weekends = not equity.diff()[equity.index.day_of_week >= 5].fillna(0).any()
    if is_idle_on_weekends:
        equity = equity[equity.index.day_of_week < 5]
    totals = {}
    if stated := re.sub(r"[^\d.-]", "", result.get("statistics", {}).get("End Equity", "")):
        totals[ONLY_STRATEGY] = Total(float(stated) - capital, _CENT)
    return TradeList(trades_table(table), "QuantConnect's result", True, {ONLY_STRATEGY: capital}, totals, equity)
