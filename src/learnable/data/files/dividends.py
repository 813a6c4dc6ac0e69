"""Uses a file's column of dividends, where its closes lack them."""

import numpy as np
import pandas as pd

from learnable.core.notes import Note
from learnable.data.files.adjustments import with_returns_added
from learnable.data.files.vocabulary import is_a_payout
from learnable.data.frames import PRICE_ONLY, Loaded, count_by_ticker, settled
from learnable.data.ticks import last_decimal_place

# A column with an amount on more of the days than this holds a running figure, not the payments.
_MOST_DAYS_PAID = 0.5
# Adjusted closes are seldom in whole cents. This is how much that counts, as the log of the odds.
_WEIGHT_OF_THE_CENTS = 1.0
_CENT = 0.01
# In standard errors.
_CLEARLY = 4
# Real prices fall by up to this share less than the dividend, since it is taxed.
_TAXES = 0.35


def with_dividends(prices: pd.DataFrame, is_adjusted: bool) -> Loaded:
    """Returns the prices with their dividends in `adj_close`, or else a note if nothing shows that it holds them.

    The columns stay, for the user's own features. A ticker's newest close stays as it is.
    """
    in_doubt = [] if is_adjusted else [Note("closes that may lack dividends", "", 1, PRICE_ONLY)]
    headers = [name for name in prices if is_a_payout(name) and _holds_payments(prices[name])]
    if not headers or "close" not in prices:
        return Loaded(prices, in_doubt)
    names = " and ".join(f"`{name}`" for name in headers)
    keys = ["ticker", "date"]
    days = prices[[*keys, "close", "adj_close"]].assign(cash=prices[headers].sum(axis=1))
    days = days[(days["close"] > 0) & (days["adj_close"] > 0)].drop_duplicates(keys).sort_values(keys)
    days["payout"] = np.log1p(days["cash"] / days["close"])
    if not days["payout"].any():
        return Loaded(prices, [])
    lack_them = _lack_them(days)
    if lack_them is None:
        return Loaded(prices, [settled(f"the closes fall by other amounts than {names}, which is not used"), *in_doubt])
    if not lack_them:
        return Loaded(prices, [settled(f"the closes already hold the dividends in {names}")])
    notes = [settled(f"the closes lack the dividends in {names}, so those are added")]
    notes += count_by_ticker(days[days["payout"] > 0], "dividend that the close lacks", "adjusted close derived")
    return Loaded(with_returns_added(prices, days, days["payout"]), notes)


def _holds_payments(column: pd.Series) -> bool:
    """Returns whether a column can be of the cash paid each day: it is no flag, and no running figure."""
    amounts = column[column.notna() & (column != 0)]
    is_a_flag = len(amounts) and (amounts == 1).all()
    return (
        amounts.between(0, np.inf, "neither").all() and len(amounts) <= _MOST_DAYS_PAID * len(column) and not is_a_flag
    )


def _lack_them(days: pd.DataFrame) -> bool | None:
    """Returns whether the adjusted closes fall by the `payout` on the days that have one.

    It is None if they clearly fall by some other amount, as when the two are in different units.
    """
    tickers = days["ticker"]
    moves = np.log(days["adj_close"]).groupby(tickers, observed=True).diff()
    payout = days["payout"]
    adjustment = moves - np.log(days["close"]).groupby(tickers, observed=True).diff()
    if (adjustment > payout / 2)[payout > 0].mean() > 0.5:
        return False
    moves -= moves.groupby(tickers, observed=True).transform("median")
    # From the mean size of a move, which a wrong price hardly changes.
    variance = np.pi / 2 * moves.abs().groupby(tickers, observed=True).transform("mean") ** 2
    weights = (payout / variance).where((variance > 0) & moves.notna(), 0)
    precision = (weights * payout).sum()
    # The share of its payout by which a close falls. Its variance is one over the precision.
    share = -(weights * moves).sum() / (precision or np.inf)
    margin = _CLEARLY / np.sqrt(precision) if precision else np.inf
    if share > margin and abs(share - 1) > margin + _TAXES:
        return None
    log_odds = precision * (share - 0.5)
    before_a_payout = days.loc[payout.shift(-1) > 0, ["close"]].to_numpy()
    in_cents = len(before_a_payout) and last_decimal_place(before_a_payout)[0] >= _CENT
    return bool(log_odds + (_WEIGHT_OF_THE_CENTS if in_cents else -_WEIGHT_OF_THE_CENTS) > 0)
