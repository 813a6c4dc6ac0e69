"""Refuses bars that are not daily, by name."""

import numpy as np
import pandas as pd

from learnable.errors import UserError

_ROWS_JUDGED = 200_000
# The shortest quarter of the gaps between bars, in days, at which each name starts to apply.
_SPACINGS = {"quarterly or yearly": 80, "monthly": 25, "weekly": 5}
_FRIDAY, _SUNDAY = 4, 6


def trading_days(stamps: pd.Series, tickers: pd.Series, clock: pd.Series | None, in_utc: bool) -> pd.Series:
    """The day of each bar. `clock` is a separate time column, if the file has one."""
    days = stamps.dt.normalize()
    if len(days) and _midnights_in_utc(stamps, earliest=11 if in_utc else 21):
        days += pd.Timedelta(days=1)
    # Whole tickers, so that the order of the rows does not matter.
    codes = tickers.cat.codes
    judged = codes <= np.searchsorted(np.bincount(codes).cumsum(), _ROWS_JUDGED)
    bars = pd.DataFrame({"ticker": codes, "day": days, "stamp": stamps, "clock": clock if clock is not None else 0})
    bars = bars[judged].drop_duplicates()
    daily = bars.drop_duplicates(["ticker", "day"]).sort_values("day")
    # Yahoo sometimes gives the last day twice, at two times.
    if len(bars) - len(daily) > max(daily["ticker"].nunique(), len(daily) / 10):
        raise UserError("the bars are intraday, not daily. Export one bar a day.")
    gaps = daily.groupby("ticker")["day"].diff().dt.days.dropna()
    for name, least in _SPACINGS.items():
        if len(gaps) >= 3 and gaps.quantile(0.25) >= least:
            raise UserError(f"the bars are {name}, not daily. Export one bar a day.")
    return days


def _midnights_in_utc(stamps: pd.Series, earliest: int) -> bool:
    """Midnights east of Greenwich, once converted to UTC, fall late on Sunday to Thursday."""
    if stamps.iloc[0].hour < earliest or (stamps.dt.hour < earliest).any():
        return False
    weekdays = set(stamps.dt.weekday)
    return _SUNDAY in weekdays and _FRIDAY not in weekdays
