"""What makes one study's data the same as another's. It survives renaming and readjusting."""

import numpy as np
import pandas as pd

from learnable.data.arrays import day_numbers

# The name of a whole market's moves.
MANY = "many tickers"


def week_of(dates: np.ndarray) -> np.ndarray:
    """Returns the weeks since 1970, which begin on Mondays."""
    return (day_numbers(dates) + 3) // 7


def weekly_moves(prices: pd.DataFrame, each_series: bool) -> dict[str, pd.Series]:
    """Returns the sign of each week's return: for each series, or else the sign that most of them have."""
    codes = prices["ticker"].cat.codes.to_numpy()
    weeks = week_of(prices["date"].to_numpy())
    week_ends = np.flatnonzero(np.diff(codes, append=-1) | np.diff(weeks, append=0))
    change = np.diff(prices["adj_close"].to_numpy()[week_ends], prepend=np.nan)
    follows_its_own = np.diff(codes[week_ends], prepend=-1) == 0
    signs = pd.Series(np.where(follows_its_own, np.sign(np.nan_to_num(change)), 0), weeks[week_ends])
    if each_series:
        return {str(ticker): own for ticker, own in signs.groupby(prices["ticker"].array[week_ends], observed=True)}
    return {MANY: np.sign(signs.groupby(level=0).sum())}
