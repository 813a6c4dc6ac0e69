"""What each stage is told. A stage gets nothing else, so its spec is also all that its result depends on."""

from typing import Any, NamedTuple

from learnable.config.study import Variant
from learnable.loading import Code


class FeatureSet(NamedTuple):
    name: str
    function: Code
    # The task's way to call the function on its history.
    compute: Code
    own: bool = False
    reads: tuple[str, ...] = ()
    panel: bool = False


class Selection(NamedTuple):
    parts: list[str]
    name: str
    selector: Code
    # The task's way to get one fold ready.
    prepare: Code
    # None leaves the features as they are.
    scaler: str | None
    tuned: bool
    # Whether all models use it, so that it is a job of its own.
    shared: bool
    seed: int
    own_selector: bool = False
    # The parts whose columns are the user's: from their functions, or their tables under `extra`.
    own_parts: tuple[str, ...] = ()


class Fitting(NamedTuple):
    name: str
    estimator: Code
    params: dict[str, Any]
    grid: dict[str, list[Any]]
    grid_runner: Code
    learn: Code
    importance: bool
    seed: int
    # Whether the estimator is the user's.
    own: bool = False


class Trial(NamedTuple):
    study: str
    task: str
    variant: Variant
    # The settings that make it a try of its own.
    definition: str
    is_own: bool


class Scoring(NamedTuple):
    variants: list[Variant]
    # None for a variant whose protocol gives no verdict.
    trials: list[Trial | None]
    # The task's way to make the tables and findings.
    tables: Code
    figures: tuple[str, ...]
    source: str
    glossary: dict[str, str]
    # Tries that no record holds.
    elsewhere: int = 0
    # Feature sets that were found to know the future.
    suspects: tuple[str, ...] = ()
    # The feature sets that may take the headline. If none is listed, any may.
    leading: tuple[str, ...] = ()
