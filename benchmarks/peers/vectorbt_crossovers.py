"""Runs crossovers with vectorbt, which gives their Sharpe ratios and no test."""

import numpy as np
import vectorbt as vbt


def sharpe_ratios(positions, closes):
    """Returns each column's, when it is long or short with all its capital from the close of each date."""
    is_long = positions > 0
    portfolio = vbt.Portfolio.from_signals(
        closes.reindex(positions.index), entries=is_long, short_entries=~is_long, size=np.inf, freq="D"
    )
    return portfolio.sharpe_ratio(year_freq="252D")
