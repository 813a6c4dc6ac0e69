"""What each stage is told. A stage gets nothing else, so its spec is also all that its result depends on."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from learnable.config.sections import Statistics
from learnable.core.samples import Samples
from learnable.core.variants import Variant
from learnable.features.specs import ComputeFeatures
from learnable.models.specs import Fitting, Selection
from learnable.splits.folds import Fold
from learnable.tasks.task import AnyTask

if TYPE_CHECKING:
    from learnable.features.formulas.listing import Formula


class Downloading(NamedTuple):
    task: AnyTask
    # Of the snapshot.
    folder: str


class Featuring(NamedTuple):
    compute: ComputeFeatures
    # For formulas, which may be one batch of a larger set: refuses a set of too many columns.
    require_size: Callable[[Samples, int], None] | None = None


class Splitting(NamedTuple):
    # From the samples' table.
    split: Callable[[pd.DataFrame], list[Fold]]


class Preparing(NamedTuple):
    task: AnyTask
    selection: Selection


class Following(NamedTuple):
    """A signal, which is judged as it is."""

    has_classes: bool


class Shuffling(NamedTuple):
    """Makes a study's samples anew, from shuffled bars."""

    task: AnyTask
    seed: int


class PlaceboTest(NamedTuple):
    """All the stages of one variant, to be run on shuffled bars."""

    shuffling: Shuffling
    features: list[Featuring]
    splitting: Splitting
    predicting: Following | tuple[Preparing, Fitting]


class Searching(NamedTuple):
    """Formulas, each to be judged as it is."""

    formulas: list[Formula]
    task: AnyTask
    protocols: list[str]
    # The signals that the book is weighted by, or neutral to.
    traits: list[str]
    # If the label needs placebos: how to shuffle, and how to split under each protocol that has one.
    shuffling: Shuffling | None
    splittings: dict[str, Splitting]


class Trial(NamedTuple):
    """What makes a variant a try of its own."""

    study: str
    task: str
    variant: Variant
    # Its settings, as text.
    definition: str
    # Whether any of its code is the user's.
    is_own: bool


class Scoring(NamedTuple):
    task: AnyTask
    statistics: Statistics
    protocols: list[str]
    variants: list[Variant]
    # Those of them that have a placebo.
    with_placebos: list[Variant]
    # None for a variant whose protocol gives no verdict.
    trials: list[Trial | None]
    # All the study's formulas that are signals.
    searching: Searching
    # By protocol, if that gives a verdict: the trial of any signal that is one of many.
    signal_trials: dict[str, Trial]
    # The prices, in words, and any warning that they carry.
    source: str
    marks: Sequence[str]
    glossary: dict[str, str]
