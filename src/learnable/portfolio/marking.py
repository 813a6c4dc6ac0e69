"""Spreads each trade's profit over the days on which it was open."""

from typing import NamedTuple

import numpy as np


class OpenTrades(NamedTuple):
    """Each array has a value for each trade."""

    # Positions among the days.
    entered: np.ndarray
    exited: np.ndarray
    # Its column in the prices that it is valued by, its signed number of units, and the price at which it got them.
    columns: np.ndarray
    units: np.ndarray
    entry_prices: np.ndarray
    # After costs.
    profits: np.ndarray


class Marked(NamedTuple):
    # Of each day. They add up to the trades' own.
    profits: np.ndarray
    # (days, tickers): the signed worth of what is held at each close.
    holdings: np.ndarray


def mark_to_market(trades: OpenTrades, prices: np.ndarray) -> Marked:
    """Returns the profit of each day. `prices` is (days, tickers), with no gaps.

    An open trade gains what its price does. Whatever else it made or paid falls on the day of its exit.
    """
    units = np.zeros(prices.shape)
    np.add.at(units, (trades.entered, trades.columns), trades.units)
    np.add.at(units, (trades.exited, trades.columns), -trades.units)
    units = units.cumsum(axis=0)
    # Rounding leaves a trace of what has been sold.
    units[np.abs(units) < 1e-9 * np.abs(units).max(axis=0)] = 0

    def gain_by(days: np.ndarray) -> np.ndarray:
        return trades.units * (prices[days, trades.columns] - trades.entry_prices)

    profits = np.bincount(trades.entered, gain_by(trades.entered), len(prices))
    profits[1:] += np.vecdot(units[:-1], np.diff(prices, axis=0))
    profits += np.bincount(trades.exited, trades.profits - gain_by(trades.exited), len(prices))
    return Marked(profits, units * prices)
