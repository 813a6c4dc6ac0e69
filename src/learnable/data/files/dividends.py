"""Uses a file's column of dividends, where its closes lack them."""

import numpy as np
import pandas as pd

from learnable.core.notes import Note
from learnable.data.files.vocabulary import plain
from learnable.data.frames import PRICE_ONLY, Loaded, count_by_ticker, settled
from learnable.data.ticks import last_decimal_place

# Of the cash that is paid for a share, on the first day that it trades without it.
_HEADERS = {
    *("dividend", "dividends", "exdividend", "div", "divs", "divcash", "cashdividend", "cashdividends"),
    *("dividendamount", "dividendcash", "divamt", "divd", "dlyorddivamt", "dividende", "dividendo"),
}
# A column with an amount on more of the days than this holds a running figure, not the payments.
_MOST_DAYS_PAID = 0.5
# Adjusted closes are seldom in whole cents. This is how much that counts, as the log of the odds.
_WEIGHT_OF_THE_CENTS = 2.0
_CENT = 0.01


def with_dividends(prices: pd.DataFrame, is_adjusted: bool) -> Loaded:
    """Returns the prices with their dividends in `adj_close`, or else a note if nothing shows that it holds them.

    The column stays, for the user's own features. A ticker's newest close stays as it is.
    """
    header = next((name for name in prices if plain(name) in _HEADERS), None)
    if header is None or "close" not in prices or (prices[header] > 0).mean() > _MOST_DAYS_PAID:
        return Loaded(prices, [] if is_adjusted else [Note("closes that may lack dividends", "", 1, PRICE_ONLY)])
    keys = ["ticker", "date"]
    is_priced = (prices["close"] > 0) & (prices["adj_close"] > 0)
    days = prices.loc[is_priced, [*keys, "close", "adj_close", header]].drop_duplicates(keys).sort_values(keys)
    days["payout"] = np.log1p((days[header] / days["close"]).where(days[header].between(0, np.inf, "neither"), 0))
    if not days["payout"].any():
        return Loaded(prices, [])
    if not _lack_them(days):
        return Loaded(prices, [settled(f"the closes already hold the dividends in `{header}`")])
    so_far = days["payout"].groupby(days["ticker"], observed=True).cumsum()
    days["scale"] = np.exp(so_far - so_far.groupby(days["ticker"], observed=True).transform("last"))
    scale = prices[keys].merge(days[[*keys, "scale"]], how="left")["scale"].fillna(1).to_numpy()
    notes = [settled(f"the closes lack the dividends in `{header}`, so those are added")]
    notes += count_by_ticker(days[days["payout"] > 0], "dividend that the close lacks", "adjusted close derived")
    return Loaded(prices.assign(adj_close=prices["adj_close"] * scale), notes)


def _lack_them(days: pd.DataFrame) -> bool:
    """Returns whether the adjusted closes fall by the `payout` on the days that have one."""
    tickers = days["ticker"]
    moves = np.log(days["adj_close"]).groupby(tickers, observed=True).diff()
    payout = days["payout"]
    adjustment = moves - np.log(days["close"]).groupby(tickers, observed=True).diff()
    if (adjustment > payout / 2)[payout > 0].mean() > 0.5:
        return False
    moves -= moves.groupby(tickers, observed=True).transform("median")
    # From the mean size of a move, which a wrong price hardly changes.
    variance = np.pi / 2 * moves.abs().groupby(tickers, observed=True).transform("mean") ** 2
    # The log of the odds that each move is a usual one less its payout, against its being a usual one.
    log_odds = (-payout * (moves + payout / 2) / variance.where(variance > 0)).sum()
    before_a_payout = days.loc[payout.shift(-1) > 0, ["close"]].to_numpy()
    in_cents = len(before_a_payout) and last_decimal_place(before_a_payout)[0] >= _CENT
    return bool(log_odds + (_WEIGHT_OF_THE_CENTS if in_cents else 0) > _WEIGHT_OF_THE_CENTS / 2)
