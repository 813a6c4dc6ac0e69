"""What something that is traded earned in each period, and the figures that sum it up."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pandas as pd

from learnable.core.metrics import Estimate
from learnable.portfolio.sharpe import sharpe_ratio
from learnable.stats.inference import Inference, infer
from learnable.stats.periods import Periods

_RECORDS_AT_ONCE = 64
_COLUMNS = ["total_return", "annual_return", "sharpe", "sharpe_low", "sharpe_high", "sharpe_gross", "max_drawdown"]


@dataclass(frozen=True, eq=False)
class TrackRecord:
    """Each array has a simple return for each period."""

    # When each period ends.
    times: pd.DatetimeIndex
    periods_a_year: float
    net: np.ndarray
    gross: np.ndarray
    # What the money at work would have earned as cash. A Sharpe ratio counts only what is earned beyond that.
    interest: np.ndarray | float = 0.0
    benchmark: np.ndarray | None = None
    benchmark_interest: np.ndarray | float = 0.0
    # What its alpha is measured against, by name and after interest. The benchmark is among them.
    factors: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def excess(self) -> np.ndarray:
        """The return after costs and interest."""
        return self.net - self.interest

    def annual_return(self, equity: np.ndarray) -> float:
        """Returns the steady yearly return that would have ended on the same equity."""
        with np.errstate(over="ignore"):
            return float(equity[-1] ** (self.periods_a_year / len(equity)) - 1)

    def of_benchmark(self) -> TrackRecord | None:
        """Returns the record of holding the benchmark, if there is one."""
        if self.benchmark is None:
            return None
        return TrackRecord(self.times, self.periods_a_year, self.benchmark, self.benchmark, self.benchmark_interest)


def equity_of(returns: np.ndarray) -> np.ndarray:
    """Returns what 1 has become at the end of each period. What is all lost stays lost."""
    return np.maximum(1 + returns, 0).cumprod()


def drawdowns(equity: np.ndarray) -> np.ndarray:
    """Returns how far each value lies under the highest so far, as a share of that. The first peak is 1."""
    return 1 - equity / np.maximum(np.maximum.accumulate(equity), 1)


def sharpe_estimate(excess: np.ndarray, periods_a_year: float) -> Estimate:
    """Returns the yearly Sharpe ratio. Its error allows for that of the deviation, and so for skew and fat tails."""
    ratio = sharpe_ratio(excess)
    if not ratio:
        return Estimate(0.0, np.zeros(len(excess)))
    standard = (excess - excess.mean()) / excess.std()
    to_yearly = np.sqrt(periods_a_year)
    influence = (standard - ratio / 2 * (standard * standard - 1)) * (to_yearly / len(excess))
    return Estimate(float(ratio * to_yearly), influence)


def trading_columns(records: Iterable[TrackRecord], confidence: float) -> pd.DataFrame:
    """Returns the columns that scores.csv has wherever something is traded, with a row for each record."""
    rows: list[dict[str, float]] = []
    left = iter(records)
    while some := list(islice(left, _RECORDS_AT_ONCE)):
        rows += map(_row, some, _sharpe_tests(some, confidence), strict=True)
    return pd.DataFrame(rows, columns=_COLUMNS, dtype=float)


def _sharpe_tests(records: list[TrackRecord], confidence: float) -> list[Inference]:
    """Returns the interval of each one's Sharpe ratio. Those of one shape are found at once."""
    alike: dict[Periods, dict[int, Estimate]] = {}
    for number, record in enumerate(records):
        if len(record.net):
            excess = record.excess
            dependence = Periods.of(record.net, excess - excess.mean(), record.periods_a_year)
            alike.setdefault(dependence, {})[number] = sharpe_estimate(excess, record.periods_a_year)
    tests: dict[int, Inference] = {}
    for dependence, estimates in alike.items():
        tests |= zip(estimates, infer(list(estimates.values()), 0.0, dependence, confidence), strict=True)
    return [tests.get(number, Inference()) for number in range(len(records))]


def _row(record: TrackRecord, sharpe: Inference) -> dict[str, float]:
    if not len(record.net):
        return {}
    equity = equity_of(record.net)
    to_yearly = np.sqrt(record.periods_a_year)
    return {
        "total_return": equity[-1] - 1,
        "annual_return": record.annual_return(equity),
        "sharpe": sharpe_ratio(record.excess) * to_yearly,
        "sharpe_low": sharpe.low,
        "sharpe_high": sharpe.high,
        "sharpe_gross": sharpe_ratio(record.gross - record.interest) * to_yearly,
        "max_drawdown": drawdowns(equity).max(),
    }
