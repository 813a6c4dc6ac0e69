"""The backtest tables of a direction study."""

from itertools import groupby

import numpy as np
import pandas as pd

from learnable.stats.backtest import backtest, deflate, net_returns
from learnable.stats.dependence import Days
from learnable.stats.outcomes import Outcome, keyed

HOLD = "buy_and_hold"


def trading_tables(outcomes: list[Outcome], cost_bps: float, confidence: float) -> dict[str, pd.DataFrame]:
    rows, curves = [], []
    for _, group in groupby(outcomes, lambda outcome: (outcome.key["ticker"], outcome.key["protocol"])):
        peers = list(group)
        for outcome in [*peers, peers[0].trivial_rule(HOLD, 1)]:
            assert isinstance(outcome.dependence, Days)
            days = outcome.rows
            rows.append(outcome.key | backtest(days, cost_bps, outcome.dependence, confidence))
            returns = net_returns(days["predicted"].to_numpy(), days["next_return"].to_numpy(), cost_bps)
            curves.append(keyed(outcome.key, pd.DataFrame({"date": days["end"], "equity": np.cumprod(1 + returns)})))
    table = pd.DataFrame(rows)
    deflated = pd.concat(deflate(tried) for _, tried in table[table["role"] != "baseline"].groupby("protocol"))
    for offset, column in enumerate(deflated, start=1):
        table.insert(table.columns.get_loc("sharpe_high") + offset, column, deflated[column])
    table = table.drop(columns=["days_a_year", "skewness", "excess_kurtosis"])
    return {"backtest": table, "equity": pd.concat(curves, ignore_index=True)}
