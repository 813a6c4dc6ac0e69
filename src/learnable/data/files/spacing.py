"""Refuses bars that are not daily, by name, and finds live quotes among daily ones."""

import numpy as np

from learnable.core.errors import UserError
from learnable.data.arrays import are_whole_days, count_codes, run_starts
from learnable.data.files.cells import Cells, as_text
from learnable.data.files.days import DAY

_ROWS_JUDGED = 200_000
_HALF_HOUR = DAY // 48
# The shortest quarter of the gaps between bars, in days, at which each name starts to apply.
_SPACINGS = {"quarterly or yearly": 80, "monthly": 25, "weekly": 5}


def require_daily(stamps: np.ndarray, codes: np.ndarray, clock: Cells | None) -> None:
    """Refuses bars that are intraday, or weekly or longer."""
    gaps = gaps_in_days(stamps, codes, clock)
    for name, least in _SPACINGS.items():
        if len(gaps) >= 3 and gaps[(len(gaps) - 1) // 4] >= least:
            raise UserError(f"the bars are {name}, not daily.", "Export one bar a day.")


def live_quotes(stamps: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Returns which rows are a quote from the moment of the download, which vendors add after the last full day."""
    is_live = np.zeros(len(stamps), bool)
    if are_whole_days(stamps.view("datetime64[ms]")):
        return is_live
    times = stamps % DAY
    if (times == times[0]).all():
        return is_live
    order = np.lexsort((stamps, codes))
    for rows in np.split(order, run_starts(codes[order])[1:]):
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
    """Returns the days between each ticker's bars, sorted, and refuses intraday rows.

    `codes` number the tickers, and `clock` is any separate column of times.
    """
    if clock is not None:
        stamps = stamps + as_text(clock).combine_chunks().dictionary_encode().indices.to_numpy()
    # Whole tickers, so that the order of the rows does not matter.
    rows_so_far = count_codes(codes, int(codes.max(initial=0)) + 1).cumsum()
    judged = np.flatnonzero(codes <= int(rows_so_far.searchsorted(_ROWS_JUDGED)))
    order = judged[np.lexsort((stamps[judged], codes[judged]))]
    stamps = stamps[order]
    is_same_ticker = np.diff(codes[order]) == 0
    steps = np.diff(stamps // DAY)[is_same_ticker & (np.diff(stamps) != 0)]
    gaps = np.sort(steps[steps > 0])
    tickers = 1 + np.count_nonzero(~is_same_ticker)
    steps_within_a_day = len(steps) - len(gaps)
    # Yahoo sometimes gives the last day twice, at two times.
    if steps_within_a_day > max(tickers, (len(gaps) + tickers) / 10):
        raise UserError("the bars are intraday, not daily.", "Export one bar a day.")
    return gaps
