"""A score, and what its sampling error is made of."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd


class Estimate(NamedTuple):
    value: float
    # Each test row's part in the error of `value`. To first order, that error is their sum.
    influence: np.ndarray
    # The standard error is taken to be at least this.
    least_error: float = 0.0
    # The standard error of guesses made by coin, which is the least that the rows can resolve.
    coin_error: float = 0.0
    # For a return: the edge in the try's score that goes with a return of 1.
    score_a_unit: float = 1.0

    def minus(self, other: Estimate) -> Estimate:
        """Returns the paired difference. Both must be of the same rows in the same order."""
        return Estimate(self.value - other.value, self.influence - other.influence)


class Metric(NamedTuple):
    # Its column in the tables.
    name: str
    title: str
    chance: float
    # From the test rows, and the unit that each row's label belongs to.
    estimate: Callable[[pd.DataFrame, np.ndarray], Estimate]
    form: str = "{:.1%}"
    # For the drift guard: the columns of one series' rows that hold the forecast and what happened.
    drift_columns: tuple[str, str] | None = None
    meaning: str = ""
    # Whether a few rows can hold large losses, as those of a return can.
    may_be_skewed: bool = False

    def show(self, value: float) -> str:
        """Returns a value as people read it."""
        return "n/a" if pd.isna(value) else self.form.format(value)

    def show_interval(self, value: float, low: float, high: float, confidence: float) -> str:
        """Returns a value with its interval, if it has one."""
        if pd.isna(low):
            return self.show(value)
        return f"{self.show(value)} ({100 * confidence:g}% interval {self.show(low)} to {self.show(high)})"


def already_estimated(rows: pd.DataFrame, units: np.ndarray) -> Estimate:
    """Stands in for the `estimate` of a metric that each outcome must bring along, since its rows cannot give it."""
    raise LookupError("this metric is not estimated from an outcome's rows")
