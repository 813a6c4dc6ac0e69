"""What the judge is given, and what each Check looks at."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from learnable.core.checks import Check
from learnable.core.metrics import Estimate, Metric
from learnable.stats.inference import Inference
from learnable.stats.outcomes import Outcome


class Measured(NamedTuple):
    """One metric of one try."""

    metric: Metric
    estimate: Estimate
    inference: Inference
    # Allowing for all the tries. NaN where the data allows no test.
    p_adjusted: float

    @property
    def value(self) -> float:
        return self.estimate.value


class Candidate(NamedTuple):
    """One try, measured and ready for the Checks."""

    outcome: Outcome
    score: Measured
    # What trading it earns, if it forecasts returns.
    returns: Measured | None
    # How many tries its p-values allow for.
    tries: int
    alpha: float
    confidence: float

    def in_words(self, measured: Measured) -> str:
        """Returns a metric's name, value, interval and adjusted p-value."""
        metric, _, inference, p_adjusted = measured
        value = metric.show_interval(measured.value, inference.low, inference.high, self.confidence)
        if np.isnan(p_adjusted):
            return f"{metric.title} {value}, which could not be tested"
        return f"{metric.title} {value}, adjusted p = {p_adjusted:.2g}"


# Makes one Check of a try. It returns None where that Check does not apply.
Checker = Callable[[Candidate], Check | None]


@dataclass(frozen=True)
class Evidence:
    """All that a verdict rests on."""

    # One for each try.
    outcomes: Sequence[Outcome]
    score: Metric
    # For a forecast of returns: what must pass beside the score.
    returns: Metric | None = None
    # Made of every try, before its score counts. A leak is worth knowing of even where the score fails.
    leak_checks: Sequence[Checker] = ()
    # Made only of a try that has passed all the others, so these may be slow. They look for another cause of its edge.
    edge_checks: Sequence[Checker] = ()
    # Tries on the same data and days that are not among the outcomes.
    other_tries: int = 0
    alpha: float = 0.05
    confidence: float = 0.95
