"""The job of one variant's placebo. It is apart from `steps.py`, so that an edit to the placebo refits nothing."""

import pandas as pd

from learnable.models.fits import Fit
from learnable.study import placebo as stage
from learnable.study.specs import PlaceboTest
from learnable.workflow.job import RunningJob
from learnable.workflow.steps import read_samples


def placebo(job: RunningJob) -> None:
    spec = job.spec_as(PlaceboTest)
    samples = read_samples(job)
    fit = Fit(job.read("predictions", pd.DataFrame), job.read("details", list))
    job.write(placebo=stage.placebo(spec, samples, fit, list(stage.shuffles(spec.shuffling, samples))))
