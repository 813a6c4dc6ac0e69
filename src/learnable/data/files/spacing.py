"""Refuses bars that are not daily, by name."""

import numpy as np

from learnable.data.files.cells import Cells, as_text
from learnable.data.files.days import DAY
from learnable.errors import UserError

_ROWS_JUDGED = 200_000
# The shortest quarter of the gaps between bars, in days, at which each name starts to apply.
_SPACINGS = {"quarterly or yearly": 80, "monthly": 25, "weekly": 5}


def require_daily(stamps: np.ndarray, codes: np.ndarray, clock: Cells | None) -> None:
    gaps = gaps_in_days(stamps, codes, clock)
    for name, least in _SPACINGS.items():
        if len(gaps) >= 3 and gaps[(len(gaps) - 1) // 4] >= least:
            raise UserError(f"the bars are {name}, not daily. Export one bar a day.")


def gaps_in_days(stamps: np.ndarray, codes: np.ndarray, clock: Cells | None) -> np.ndarray:
    """Sorted. Intraday rows are refused. `codes` number the tickers, and `clock` is any separate time column."""
    if clock is not None:
        stamps = stamps + as_text(clock).combine_chunks().dictionary_encode().indices.to_numpy()
    # Whole tickers, so that the order of the rows does not matter.
    judged = codes <= np.searchsorted(np.bincount(codes).cumsum(), _ROWS_JUDGED)
    stamps, codes = stamps[judged], codes[judged]
    order = np.lexsort((stamps, codes))
    stamps, same_ticker = stamps[order], np.diff(codes[order]) == 0
    steps = np.diff(stamps // DAY)[same_ticker & (np.diff(stamps) != 0)]
    gaps, tickers = np.sort(steps[steps > 0]), 1 + np.count_nonzero(~same_ticker)
    # Yahoo sometimes gives the last day twice, at two times.
    if len(steps) - len(gaps) > max(tickers, (len(gaps) + tickers) / 10):
        raise UserError("the bars are intraday, not daily. Export one bar a day.")
    return gaps
