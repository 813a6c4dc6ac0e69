"""One try's test rows, and the tests of its scores."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.metrics import Estimate, Metric
from learnable.stats.dependence import Dependence
from learnable.stats.inference import Inference, infer, with_skew
from learnable.stats.metrics import without_drift
from learnable.stats.sketches import sketch


class Placebo(NamedTuple):
    """What the same idea scores on the same bars in shuffled order."""

    # The mean over the shuffles. NaN if none could be scored.
    score: float
    shuffles: int


@dataclass(eq=False)
class Outcome:
    # What tells this try from the others, in the tables. No verdict depends on it.
    key: Mapping[str, str]
    # The columns that the metrics need, and `sample`, which says what each row is of.
    rows: pd.DataFrame
    dependence: Dependence
    # If training saw the test's period: the name of that kind of test. Such tries are only adjusted among their kind.
    in_period: str = ""
    # A number for each row that is the same in any study of this data, such as its day's. By default, its `sample`.
    row_ids: np.ndarray | None = field(default=None, kw_only=True)
    # For a label that may be partly known in advance.
    placebo: Placebo | None = field(default=None, kw_only=True)
    estimates: dict[Metric, Estimate] = field(default_factory=dict, kw_only=True)
    sketches: dict[Metric, np.ndarray] = field(default_factory=dict, init=False)
    inferences: dict[tuple[Metric, float], Inference] = field(default_factory=dict, init=False)

    @cached_property
    def rows_key(self) -> int:
        """The same for outcomes of the same rows, which alone can be paired."""
        return hash(self.rows["sample"].to_numpy().tobytes())

    def estimate(self, metric: Metric) -> Estimate:
        """Returns its score, which is worked out once."""
        if metric not in self.estimates:
            self.estimates[metric] = metric.estimate(self.rows, self.dependence.units)
        return self.estimates[metric]

    def sketch(self, metric: Metric) -> np.ndarray:
        """Returns the sketch of its errors, which tells how like other tries it is. It is worked out once."""
        if metric not in self.sketches:
            row_ids = self.rows["sample"].to_numpy() if self.row_ids is None else self.row_ids
            self.sketches[metric] = sketch(self.estimate(metric).influence, row_ids)
        return self.sketches[metric]


def by_dependence[SomeOutcome: Outcome](outcomes: Iterable[SomeOutcome]) -> list[list[SomeOutcome]]:
    """Returns the outcomes in groups that share a dependence, and so their rows."""
    groups: dict[int, list[SomeOutcome]] = {}
    for outcome in outcomes:
        groups.setdefault(id(outcome.dependence), []).append(outcome)
    return list(groups.values())


def against_chance(outcomes: Sequence[Outcome], metric: Metric, confidence: float) -> list[Inference]:
    """Returns the interval of each outcome's score, and the p-value of its being above chance."""
    test = (metric, confidence)
    untested = [outcome for outcome in outcomes if test not in outcome.inferences]
    for group in by_dependence(untested):
        for outcome, inference in zip(group, _test(group, metric, confidence), strict=True):
            outcome.inferences[test] = inference
    return [outcome.inferences[test] for outcome in outcomes]


def _test(group: list[Outcome], metric: Metric, confidence: float) -> list[Inference]:
    dependence = group[0].dependence
    estimates = [outcome.estimate(metric) for outcome in group]
    inferences = _above(estimates, metric.chance, dependence, confidence)
    if metric.may_be_skewed:
        inferences = [with_skew(*both, dependence.blocks) for both in zip(inferences, estimates, strict=True)]
    if not (metric.drift_columns and dependence.may_drift):
        return inferences
    # The drift guard: the score must also pass when it is measured in a way that no drift can bias.
    passing = [position for position, inference in enumerate(inferences) if inference.p_value < 1]
    estimated = {position: _without_drift(group[position].rows, *metric.drift_columns) for position in passing}
    guards = {position: guard for position, guard in estimated.items() if guard}
    for position, guard in zip(guards, _above(list(guards.values()), 0.0, dependence, confidence), strict=True):
        p_value = max(inferences[position].p_value, guard.p_value)
        inferences[position] = inferences[position]._replace(p_value=p_value)
    return inferences


def _above(estimates: list[Estimate], null: float, dependence: Dependence, confidence: float) -> list[Inference]:
    """Returns the tests with a p-value of 1 for a score below the null, which is no evidence of learning."""
    inferences = infer(estimates, null, dependence, confidence)
    for position, estimate in enumerate(estimates):
        if estimate.value <= null and not np.isnan(inferences[position].p_value):
            inferences[position] = inferences[position]._replace(p_value=1.0)
    return inferences


def _without_drift(rows: pd.DataFrame, forecast: str, happened: str) -> Estimate | None:
    return without_drift(rows[forecast].to_numpy(float), rows[happened].to_numpy(float))
