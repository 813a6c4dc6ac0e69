"""What the judge is given, and what each Check looks at."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from learnable.core.checks import Check
from learnable.core.metrics import Estimate, Metric
from learnable.stats.inference import Inference
from learnable.stats.outcomes import Outcome
from learnable.stats.sketches import Sketches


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


class Returns(NamedTuple):
    """The metrics of what trading a try earns, with the market taken out."""

    before_costs: Metric
    after_costs: Metric


class Earned(NamedTuple):
    """Those metrics of one try."""

    before_costs: Measured
    after_costs: Measured


class Candidate(NamedTuple):
    """One try, measured and ready for the Checks."""

    outcome: Outcome
    score: Measured
    # What trading it earns, if it forecasts returns.
    returns: Earned | None
    # The evidence's further metrics, by name.
    further: Mapping[str, Measured]
    # How many tries its p-values allow for.
    tries: int
    alpha: float
    confidence: float

    @property
    def deciding(self) -> Measured:
        """What must beat luck: the return if there is one, and else the score."""
        return self.returns.before_costs if self.returns else self.score

    def passes(self, measured: Measured) -> bool:
        """Returns whether a metric beats luck and all the tries."""
        return bool(measured.p_adjusted < self.alpha)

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
    # For a forecast of returns. Then these decide, and the score does not.
    returns: Returns | None = None
    # Tested alike, for a table or for one of the task's own Checks.
    further: Sequence[Metric] = ()
    # Made of every try, before its score counts. A leak is worth knowing of even where the score fails.
    leak_checks: Sequence[Checker] = ()
    # Made only of a try that beats luck, so these may be slow. They look for another cause of its edge.
    edge_checks: Sequence[Checker] = ()
    # The recorded tries on the same data and days that are not among the outcomes.
    earlier: Sequence[Sketches] = ()
    # Tries that were made elsewhere, of which only the number is known.
    other_tries: int = 0
    alpha: float = 0.05
    confidence: float = 0.95

    def sketches(self, outcome: Outcome) -> Sketches:
        """Returns what the record keeps of a try's errors."""
        metrics = [self.score, *self.further]
        if self.returns:
            metrics.append(self.returns.before_costs)
        return {metric.name: outcome.sketch(metric) for metric in metrics}
