"""A planned job, and the specs of the jobs that are no stage of a study, or only part of one."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from learnable.config.sections import Plots
    from learnable.models.specs import Fitting
    from learnable.study.specs import Preparing
    from learnable.tasks.task import AnyTask


class Job(NamedTuple):
    rule: str
    wildcards: Mapping[str, str]
    spec: object
    # The user's code that it loads though its spec does not name it, such as the classes in a pickled input.
    loads: Sequence[str] = ()
    # The user's files, folders and globs.
    reads: Sequence[str] = ()
    # Files outside results/ that the job may add to, and that must stay as it left them.
    keeps: Sequence[str] = ()
    # Other specs whose result will do as well.
    accepts: Sequence[object] = ()
    # What cannot change the result, such as a download's pace.
    options: object = None

    @property
    def name(self) -> str:
        """Its study, its rule and its other wildcards, as a path."""
        values = list(self.wildcards.values())
        return "/".join([*values[:1], self.rule, *values[1:]])


class FitSpec(NamedTuple):
    # None, where a job of their own has prepared the folds.
    preparing: Preparing | None
    fitting: Fitting
    # It fits every `shards`th fold, from this one.
    shard: int = 0
    shards: int = 1


class TableSpec(NamedTuple):
    name: str


class PlotSpec(NamedTuple):
    task: type[AnyTask]
    plots: Plots


class ReportSpec(NamedTuple):
    config: dict[str, object]
    studies: list[str]


class RunFiles(NamedTuple):
    """For the record of a run."""

    jobs: Sequence[str]
    sources: Sequence[str]


class Planned(NamedTuple):
    """What the config still asks for. A study's other files go."""

    records: Sequence[Path]
    paths: Sequence[str]
