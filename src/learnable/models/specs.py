"""What the stages that select and fit are told. They get nothing else, so their results depend on nothing else."""

from typing import Any, NamedTuple

from learnable.usercode.loading import Code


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
