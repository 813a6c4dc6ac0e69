"""The backtest tables of a direction study."""

import numpy as np
import pandas as pd

from learnable.config.sections import Statistics
from learnable.stats.backtest import BASIS_POINT, backtest, deflate, information_coefficient, net_returns
from learnable.stats.dependence import Days, days_apart
from learnable.stats.outcomes import Outcome, keyed
from learnable.tasks.direction.fills import fill_prices
from learnable.tasks.direction.settings import Direction

HOLD = "buy_and_hold"


def trading_days(rows: pd.DataFrame, bars: pd.DataFrame, study: Direction) -> pd.DataFrame:
    """Every day of the test period, with or without a sample. `bars` are the series', by date."""
    price = fill_prices(bars, study.backtest.fill)
    days = pd.DataFrame({"move": price.shift(-1) / price - 1})
    days["cost"] = np.maximum(study.backtest.cost_bps * BASIS_POINT, bars["tick"] / 2)
    days = days[(days.index >= rows["end"].min()) & (days.index < rows["label_end"].max())]
    horizon, calls = study.label.horizon, rows.set_index("end").reindex(days.index)
    if (apart := days_apart(rows)) > 1:
        # A sparse signal's money is shared among the calls that are open at once.
        parts = max(round(horizon / apart), 1)
        held = calls["predicted"].dropna().rolling(parts, min_periods=1).sum() / parts
        return days.assign(position=held.reindex(days.index).ffill())
    # Each call moves one part in `horizon` of the money, until its label is settled. Through days without a call the
    # last one is repeated, so the position bears whatever happens in a gap.
    opened, sizes = np.arange(len(days)), calls["predicted"].ffill(limit_area="inside").fillna(0) / horizon
    closed = np.where(calls["label_end"].isna(), opened + horizon, days.index.searchsorted(calls["label_end"]))
    changes = np.bincount(opened, sizes) - np.bincount(closed, sizes, len(days))[: len(days)]
    return days.assign(position=changes.cumsum().round(12))


def trading_tables(
    groups: list[list[Outcome]], days: dict[str, pd.DataFrame], study: Direction, statistics: Statistics, tries: int
) -> dict[str, pd.DataFrame]:
    """Each group has one series and protocol. The row of buy and hold covers the days of its first."""
    rows, curves = [], []
    for peers in groups:
        hold = peers[0].trivial_rule(HOLD, 1)
        for outcome in [*peers, hold]:
            held = trading_days(outcome.rows, days[outcome.key["ticker"]], study)
            held = held.assign(position=1.0) if outcome is hold else held
            bootstrap = Days(len(held), statistics.block_days, statistics.resamples, study.seed)
            row = backtest(held, bootstrap, statistics.confidence)
            earned = "next_return" if study.backtest.fill == "close" else "earned"
            rows.append(outcome.key | row | {"information_coefficient": information_coefficient(outcome.rows, earned)})
            equity = np.cumprod(1 + net_returns(*held[["position", "move", "cost"]].to_numpy().T))
            curves.append(keyed(outcome.key, pd.DataFrame({"date": held.index, "equity": equity})))
    table = pd.DataFrame(rows)
    deflated = deflate(table[table["role"] != "baseline"], tries)
    for offset, column in enumerate(deflated, start=1):
        table.insert(table.columns.get_loc("sharpe_high") + offset, column, deflated[column])
    table = table.drop(columns=["days_a_year", "skewness", "excess_kurtosis"])
    return {"backtest": table, "equity": pd.concat(curves, ignore_index=True)}
