import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from learnable.features.build import chart_features
from learnable.job import Job
from learnable.loading import Unpickler
from learnable.models.pipelines import fit_folds, prepare_charts
from learnable.models.prepare import Prepared
from learnable.protocols.folds import read_folds
from learnable.tasks.windows import Windows


def charts(job: Job) -> None:
    samples = pd.read_parquet(job.inputs["samples"], columns=["ticker", "label"])
    features = chart_features(job.settings["features"], Windows.open(job.inputs["history"]))
    _fit(
        job,
        (prepare_charts(features, samples, fold, job.settings) for fold in read_folds(job.inputs["folds"])),
    )


def direction(job: Job) -> None:
    _fit(job, _read_prepared(job.inputs["prepared"]))


def _read_prepared(path: str) -> Iterator[Prepared]:
    with open(path, "rb") as file:
        while file.peek(1):
            yield Unpickler(file).load()


def _fit(job: Job, folds: Iterable[Prepared]) -> None:
    predictions, details = fit_folds(folds, job.settings)
    predictions.to_parquet(job.outputs["predictions"], index=False)
    Path(job.outputs["details"]).write_text(json.dumps(details))
