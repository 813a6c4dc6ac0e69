"""Standard errors for the consecutive periods of a track record."""

from functools import lru_cache

import numpy as np

from learnable.core.wording import counted
from learnable.stats.calendar import Calendar
from learnable.stats.dependence import MIN_DAYS, Bootstrap, Days

FEWEST_PERIODS = 24
_PERIODS_A_FACTOR = 6
_TRADING_DAYS = 252
# A block's mean length, in days or in longer periods.
_BLOCK_OF_DAYS = 10
_BLOCK_OF_LONGER = 2
# A block is at least this many times as long as the returns' memory, and a record holds at least this many blocks.
_MEMORIES_A_BLOCK = 5
_FEWEST_BLOCKS = 8
# By the fewest that a year holds of each.
_PERIOD_NAMES = {"day": 150, "week": 35, "month": 8, "quarter": 3, "period": 0}


def period_name(periods_a_year: float) -> str:
    """Returns "day", "week", "month" or "quarter", or else "period"."""
    return next(name for name, fewest in _PERIOD_NAMES.items() if periods_a_year >= fewest)


class Periods(Days):
    """The stationary bootstrap's errors in closed form. With no draws, each length of record costs no more."""

    def __init__(
        self, count: int, block: int, days_a_period: int, name: str, needed: int, is_mostly_idle: bool
    ) -> None:
        calendar = Calendar(np.arange(count), days_a_period)
        super().__init__(count, Bootstrap(block, resamples=0, seed=0), may_drift=False, calendar=calendar)
        self.amount = counted(count, name)
        self.shortage = ""
        if count < needed:
            self.shortage = f"a test needs {needed} {name}s, and there are {count}"
        elif is_mostly_idle:
            self.shortage = f"a test needs a gain or a loss in {FEWEST_PERIODS} {name}s"

    @classmethod
    def of(cls, returns: np.ndarray, residuals: np.ndarray, periods_a_year: float, factors: int = 0) -> Periods:
        """Returns the dependence of a record. `residuals` are its returns less their mean and any factors.

        Stale marks spread each gain over the periods after it, so they get longer blocks.
        """
        name = period_name(periods_a_year)
        block = _BLOCK_OF_DAYS if name == "day" else _BLOCK_OF_LONGER
        autocorrelation = min(residuals[1:] @ residuals[:-1] / (residuals @ residuals or 1), 0.99)
        # About how many of its neighbours share a period's luck.
        memory = 2 * autocorrelation / (1 - autocorrelation)
        while block < _MEMORIES_A_BLOCK * memory and 2 * block * _FEWEST_BLOCKS <= len(returns):
            block *= 2
        is_mostly_idle = bool(np.count_nonzero(returns) < FEWEST_PERIODS)
        days_a_period = max(round(_TRADING_DAYS / periods_a_year), 1)
        needed = max(MIN_DAYS if name == "day" else FEWEST_PERIODS, _PERIODS_A_FACTOR * factors)
        return _shared(len(returns), block, days_a_period, name, needed, is_mostly_idle)


# Records of one shape share their dependence, which lets their errors be found at once.
_shared = lru_cache(maxsize=1000)(Periods)
