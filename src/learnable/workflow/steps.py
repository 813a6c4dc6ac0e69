"""What the jobs do, up to the fits: each reads its inputs, calls a stage and writes its outputs."""

import json
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

import pandas as pd

from learnable.config.sections import Yahoo
from learnable.core.samples import Samples
from learnable.core.variants import set_of_batch
from learnable.data.frames import Loaded, read_prices, write_prices
from learnable.data.yahoo.stored import Downloaded
from learnable.models.fits import Fit
from learnable.splits.folds import Fold, from_table, to_table
from learnable.study import stages
from learnable.study.specs import Downloading, Featuring, Following, Preparing, Splitting
from learnable.tasks.task import Task
from learnable.workflow.files import read_value
from learnable.workflow.job import RunningJob
from learnable.workflow.specs import FitSpec


def download(job: RunningJob) -> None:
    job.write(downloaded=json.dumps(stages.download(job.spec_as(Downloading), job.options_as(Yahoo))))


def prices(job: RunningJob) -> None:
    assert isinstance(job.spec, Task)
    cleaned, notes = stages.prices(job.spec, _downloaded(job))
    job.write(prices=partial(write_prices, cleaned), notes=notes)


def samples(job: RunningJob) -> None:
    assert isinstance(job.spec, Task)
    cleaned = Loaded(read_prices(job.path("prices")), job.read("notes", list))
    made, quality, moves = stages.samples(job.spec, cleaned, _downloaded(job))
    # The table is a file of its own, since most jobs need no more.
    without_table = replace(made, table=pd.DataFrame(), notes=())
    job.write(samples=made.table, panel=without_table, quality=quality, quality_csv=quality, moves=moves)


def features(job: RunningJob) -> None:
    spec = job.spec_as(Featuring)
    samples = read_samples(job)
    if spec.require_size:
        # Each batch may fit where the whole set, which a model reads, does not.
        spec.require_size(samples, job.options_as(int))
    job.write(features=stages.features(spec, samples))


def folds(job: RunningJob) -> None:
    job.write(folds=to_table(stages.folds(job.spec_as(Splitting), _table(job))))


def select(job: RunningJob) -> None:
    job.write(prepared=stages.prepare(job.spec_as(Preparing), _features(job), _table(job), _folds(job)))


def refit(job: RunningJob) -> None:
    job.write(fit=_fit(job, job.spec_as(FitSpec)))


def fit(job: RunningJob) -> None:
    if isinstance(job.spec, Following):
        made = stages.follow(job.spec, _features(job)[0], _table(job), _folds(job))
    elif isinstance(job.spec, FitSpec):
        made = _fit(job, job.spec)
    else:
        made = stages.gather(list(job.read_each("shards", Fit)))
    job.write(predictions=made.predictions, details=made.folds)


def _fit(job: RunningJob, spec: FitSpec) -> Fit:
    from learnable.models.prepare import Prepared

    if spec.preparing is None:
        return stages.fit(spec.fitting, job.read_each("prepared", Prepared))
    own_folds = _folds(job)[spec.shard :: spec.shards]
    prepared = stages.prepare(spec.preparing, _features(job), _table(job), own_folds)
    return stages.fit(spec.fitting, prepared, spec.shard, spec.shards)


def read_samples(job: RunningJob) -> Samples:
    """Returns the samples, which the rule `samples` wrote as two files."""
    return replace(job.read("panel", Samples), table=_table(job))


def _downloaded(job: RunningJob) -> Downloaded | None:
    """Returns what the download left, if the study has one."""
    for stored in job.read_each("downloaded", dict):
        return Downloaded(snapshot=stored["snapshot"], id=stored["id"], tickers=stored["tickers"])
    return None


def _table(job: RunningJob) -> pd.DataFrame:
    return job.read("samples", pd.DataFrame)


def _features(job: RunningJob) -> list[pd.DataFrame]:
    """Returns each feature set, with its batches put together if it came in any."""
    by_set = groupby(job.paths("features"), lambda path: set_of_batch(Path(path).stem))
    return [pd.concat([read_value(path, pd.DataFrame) for path in paths], axis=1) for _, paths in by_set]


def _folds(job: RunningJob) -> list[Fold]:
    return from_table(job.read("folds", pd.DataFrame))
