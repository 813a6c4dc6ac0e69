"""Refuses bars that are not daily, by name, and finds live quotes among daily ones."""

import numpy as np

from learnable.core.errors import UserError
from learnable.data.files.cells import Cells, as_text
from learnable.data.files.days import DAY

_ROWS_JUDGED = 200_000
_HALF_HOUR = DAY // 48
# The shortest quarter of the gaps between bars, in days, at which each name starts to apply.
_SPACINGS = {"quarterly or yearly": 80, "monthly": 25, "weekly": 5}


def require_daily(stamps: np.ndarray, codes: np.ndarray, clock: Cells | None) -> None:
    gaps = gaps_in_days(stamps, codes, clock)
    for name, least in _SPACINGS.items():
        if len(gaps) >= 3 and gaps[(len(gaps) - 1) // 4] >= least:
            raise UserError(f"the bars are {name}, not daily.", "Export one bar a day.")


def live_quotes(stamps: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Returns which rows are a quote from the moment of the download, which vendors add after the last full day."""
    is_live = np.zeros(len(stamps), bool)
    times = stamps % DAY
    if not len(times) or (times == times[0]).all():
        return is_live
    order = np.lexsort((stamps, codes))
    for rows in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1):
        is_last = stamps[rows] == stamps[rows[-1]]
        earlier = rows[~is_last]
        if len(earlier) < 2 or times[rows[-1]] in times[earlier]:
            continue
        repeats_a_day = (
            stamps[rows[-1]] // DAY == stamps[earlier[-1]] // DAY and times[earlier[-1]] == times[earlier[-2]]
        )
        # On a new day, another time may be an early close, or midnight after the clocks have changed.
        has_the_only_time = not times[earlier].any() and times[rows[-1]] % _HALF_HOUR != 0
        is_live[rows[is_last]] = repeats_a_day or has_the_only_time
    return is_live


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
        raise UserError("the bars are intraday, not daily.", "Export one bar a day.")
    return gaps
