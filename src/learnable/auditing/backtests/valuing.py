"""The prices by which open trades are valued, and which fills could not have been had."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.auditing.backtests.priced import Priced
from learnable.core.errors import UserError
from learnable.data.growth import LONG_WEEKEND, days_of

# A fill may lie this far outside its day's range, as a share: by a spread, by slippage or by rounding.
_LEEWAY = 0.002
# Fills that usually lie further than this from their close, in logs, are of another asset or on another scale.
_FAR = 0.1
# The hours by which a zone may be ahead of the prices' days.
_ZONES = sorted(range(-12, 15), key=abs)
# In a unit's worth, a smaller difference from 1 is only fees.
_NEAR_ONE = 0.25


class Quotes(NamedTuple):
    """The prices on the scale of the fills, as adjusted or as traded. Each array is (times, tickers)."""

    days: np.ndarray
    closes: np.ndarray
    # NaN where there is no range.
    lows: np.ndarray
    highs: np.ndarray
    # Whether any ticker's are as traded, where those differ from the adjusted ones.
    has_plain_closes: bool

    def rows_of(self, times: pd.Series) -> np.ndarray:
        """Returns the row of each time's day, or of the next day that has one."""
        return _rows_among(self.days, times)

    def beyond_range(self, fills: pd.DataFrame) -> np.ndarray:
        """Returns how far each fill lies above its day's high, or as a negative number below its low. Else 0."""
        cells = (self.rows_of(fills["time"]), fills["column"].to_numpy())
        prices = fills["price"].to_numpy()
        above = np.where(prices > self.highs[cells] * (1 + _LEEWAY), prices - self.highs[cells], 0)
        return np.where(prices < self.lows[cells] * (1 - _LEEWAY), prices - self.lows[cells], above)

    def hours_ahead(self, fills: pd.DataFrame) -> int:
        """Returns by how much the fills' clock is ahead of the prices' days, if that explains their misses."""
        times = fills["time"]
        if (times == times.dt.normalize()).all():
            return 0
        misses = [
            np.count_nonzero(self.beyond_range(fills.assign(time=times - pd.Timedelta(hours=hours))))
            for hours in _ZONES
        ]
        return _ZONES[np.argmin(misses)] if 4 * min(misses) < misses[0] else 0


def _rows_among(days: np.ndarray, times: pd.Series) -> np.ndarray:
    return days.searchsorted(days_of(times)).clip(max=len(days) - 1)


def fills_of(trades: pd.DataFrame) -> pd.DataFrame:
    """Returns a row for each entry and exit that has a price. `bought` is 1 for a purchase and -1 for a sale."""
    parts = []
    for time, price, sign in (("entered", "entry_price", 1), ("exited", "exit_price", -1)):
        own = trades.rename(columns={time: "time", price: "price"}).assign(bought=sign * trades["side"])
        parts.append(own[~own["is_open"]] if time == "exited" else own)
    fills = pd.concat(parts)[["strategy", "ticker", "column", "time", "price", "bought", "size"]]
    return fills[fills["time"].notna() & (fills["price"] > 0)]


def quotes_for(trades: pd.DataFrame, priced: Priced) -> Quotes:
    """Returns each ticker's prices, adjusted or not as its fills are. It refuses prices that are not the trades'."""
    panel = priced.panel
    days = days_of(panel.times)
    _require_dates(trades, priced)
    adjusted = pd.DataFrame(priced.holdings.values).bfill().to_numpy()
    as_traded = pd.DataFrame(panel.values("close")).ffill().bfill().to_numpy()
    fills = fills_of(trades)
    cells = (_rows_among(days, fills["time"]), fills["column"].to_numpy())
    distances = {
        name: np.log(fills["price"] / closes[cells]) for name, closes in (("adjusted", adjusted), ("traded", as_traded))
    }
    usual = pd.DataFrame({name: own.to_numpy() for name, own in distances.items()}).abs().groupby(cells[1]).median()
    if (is_far := usual.min(axis="columns") > _FAR).any():
        column = is_far.idxmax()
        fill = np.flatnonzero(cells[1] == column)[0]
        raise UserError(
            f"the fills of {panel.tickers[column]} are not near its prices: one is at {fills['price'].iloc[fill]:.6g} "
            f"on {fills['time'].iloc[fill]:%Y-%m-%d}, when it closed at {adjusted[cells][fill]:.6g}.",
            "Give the prices that the backtest ran on, or give these as the benchmark.",
            setting="prices",
        )
    is_as_traded = np.zeros(len(panel.tickers), bool)
    is_as_traded[usual.index[usual["traded"] < usual["adjusted"]]] = True
    closes = np.nan_to_num(np.where(is_as_traded, as_traded, adjusted), nan=1)
    to_scale = closes / np.where(np.isnan(as_traded), adjusted, as_traded)
    return Quotes(
        days, closes, panel.values("low") * to_scale, panel.values("high") * to_scale, bool(is_as_traded.any())
    )


def _require_dates(trades: pd.DataFrame, priced: Priced) -> None:
    """Refuses a trade from before its ticker's first price, or from after the last price of all."""
    panel = priced.panel
    slack = pd.Timedelta(days=LONG_WEEKEND)
    first_prices = panel.times[panel.present.argmax(axis=0)][trades["column"]]
    times = trades[["entered", "exited"]]
    is_outside = (times.min(axis="columns") < first_prices - slack) | (
        times.max(axis="columns") > panel.times[-1] + slack
    )
    if is_outside.any():
        trade = is_outside.to_numpy().argmax()
        raise UserError(
            f"those of {panel.tickers[trades['column'].iloc[trade]]} run from {first_prices[trade]:%Y-%m-%d} to "
            f"{panel.times[-1]:%Y-%m-%d}, and do not cover the trade of {times.iloc[trade].max():%Y-%m-%d}.",
            "Give prices for all the trades, or give these as the benchmark.",
            setting="prices",
        )


def contract_sizes(trades: pd.DataFrame) -> pd.Series:
    """Returns, for each trade, what a move of 1 in its price earns on a size of 1. For a lot of gold that is 100."""
    moved = trades["side"] * trades["size"] * (trades["exit_price"] - trades["entry_price"])
    # Fees blur the small moves.
    is_large = moved.abs() >= moved.abs().groupby(trades["ticker"]).transform("median")
    ratios = (trades["profit"] / moved).where(is_large & (moved != 0))
    sizes = ratios.groupby(trades["ticker"]).transform("median")
    return sizes.where((sizes > 0) & ((sizes - 1).abs() > _NEAR_ONE), 1.0)
