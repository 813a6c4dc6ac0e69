"""What a holder earns from one time to a later one."""

from typing import NamedTuple

import numpy as np

from learnable.core.panel import DELISTING_RETURN, Panel


def forward_return(
    prices: np.ndarray, bought: np.ndarray, sold: np.ndarray, sale_prices: np.ndarray | None = None
) -> np.ndarray:
    """Returns the simple return from each row in `bought` to its row in `sold`, and NaN if either lies outside.

    `prices` has a row for each time, and may have a column for each ticker. A sale is at `sale_prices`, if given.
    """
    if sale_prices is None:
        sale_prices = prices
    earned = sale_prices.take(sold, axis=0, mode="clip")
    earned /= prices.take(bought, axis=0, mode="clip")
    earned -= 1
    is_outside = (np.minimum(bought, sold) < 0) | (np.maximum(bought, sold) >= len(prices))
    earned[is_outside] = np.nan
    return earned


class Holdings(NamedTuple):
    """What holding a share of each ticker earns. One that vanishes is never dropped."""

    panel: Panel
    # (times, tickers): what a share is worth. It is the last price known, less what a delisting took.
    values: np.ndarray

    @classmethod
    def of(cls, panel: Panel) -> Holdings:
        values = panel.closes.copy()
        is_missing = np.isnan(values)
        for row in np.flatnonzero(is_missing[1:].any(axis=1)) + 1:
            np.copyto(values[row], values[row - 1], where=is_missing[row])
        if DELISTING_RETURN in panel.fields:
            share_left = (1 + np.nan_to_num(panel.fields[DELISTING_RETURN][:-1])).cumprod(axis=0)
            values[1:] *= np.where(is_missing[1:], share_left, 1)
        return cls(panel, values)

    def returns(self, rows: np.ndarray, delay: int, horizon: int) -> np.ndarray:
        """Returns (rows, tickers): the return of buying `delay` closes after each row, and holding for `horizon`.

        It is NaN where there is no price to buy at.
        """
        return forward_return(self.panel.closes, rows + delay, rows + delay + horizon, sale_prices=self.values)
