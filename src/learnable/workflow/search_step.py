"""The job of one batch of formulas. It is apart from `steps.py`, so that an edit here refits nothing."""

import pandas as pd

from learnable.splits.folds import from_table
from learnable.study import search as stage
from learnable.study.specs import Searching
from learnable.workflow.job import RunningJob
from learnable.workflow.steps import read_samples


def search(job: RunningJob) -> None:
    spec = job.spec_as(Searching)
    samples = read_samples(job)
    # Of the whole study, so that one which could not be judged stops at its first batch.
    stage.require_size(job.options_as(int), samples, spec.task.each_series)
    folds = list(map(from_table, job.read_each("folds", pd.DataFrame)))
    traits = list(job.read_each("traits", pd.DataFrame))
    job.write(batch=stage.search(spec, samples, folds, traits))
