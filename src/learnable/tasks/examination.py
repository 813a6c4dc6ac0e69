"""The step between predictions and verdicts. A task sets out the evidence, and words what the judge makes of it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.samples import Samples
from learnable.core.tables import StudyTables
from learnable.core.variants import VARIANT, Variant
from learnable.models.fits import Fit, FoldFit
from learnable.splits.folds import Fold
from learnable.splits.protocols import PROTOCOLS
from learnable.stats.evidence import Evidence
from learnable.stats.judge import Judgement
from learnable.stats.outcomes import Outcome

# From a signal's value for each sample, gives what the task keeps of it under each protocol.
type Measurer = Callable[[np.ndarray], Mapping[str, object]]


class Signal(NamedTuple):
    """One of the signals that come many at once: a formula, or a column of a feature set."""

    # Gives its value for each sample. Those of thousands would not fit in memory together.
    values: Callable[[], np.ndarray]
    # What the task's `measurer` gave, if that has been done.
    measures: object = None


class Predictions(NamedTuple):
    """What a study's fits have left."""

    samples: Samples
    # By protocol.
    folds: dict[str, list[Fold]]
    fits: dict[Variant, Fit]
    # If the task has placebos: each variant's `score` for each `ticker` in each `shuffle`.
    placebos: Mapping[Variant, pd.DataFrame] = {}
    signals: Mapping[Variant, Signal] = {}
    # Each sample's value of the signals that a book is weighted by, or neutral to.
    traits: Mapping[str, np.ndarray] = {}


class Examination(ABC):
    @abstractmethod
    def evidence(self) -> Evidence:
        """Returns what the judge needs, bar the other tries that were made on the same data."""

    @abstractmethod
    def report(self, judgements: list[Judgement]) -> StudyTables:
        """Returns the tables and findings. The judgements are in the order of the evidence's outcomes."""


@dataclass(eq=False)
class VariantOutcome(Outcome):
    """One variant's test rows, under one protocol and for one series.

    Its `key` has the fields of a `Variant`, after `ticker` where each series is judged alone.
    """

    # The fits that predicted those rows.
    folds: Sequence[FoldFit] = ()
    # Whether it is of a `Signal`. Of those, only the best are in the tables of details.
    is_one_of_many: bool = False

    @property
    def name(self) -> str:
        return " / ".join(self.key[part] for part in VARIANT if self.key[part])

    def trivial_rule(self, name: str, guesses: np.ndarray) -> VariantOutcome:
        """Returns a baseline that makes these guesses for the same rows."""
        key = {**self.key, "features": name, "selector": "", "model": "", "role": "baseline"}
        return VariantOutcome(key, self.rows.assign(predicted=guesses, score=guesses), self.dependence, self.in_period)


def is_one_of_many(outcome: Outcome) -> bool:
    """Returns whether the outcome is that of a `Signal`."""
    return isinstance(outcome, VariantOutcome) and outcome.is_one_of_many


def in_period(protocol: str) -> str:
    """Returns the protocol's name if training sees the period that it tests, and else nothing."""
    is_out_of_time = next(known.out_of_time for known in PROTOCOLS if known.name == protocol)
    return "" if is_out_of_time else protocol
