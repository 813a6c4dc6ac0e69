import pandas as pd

from learnable.job import Job
from learnable.loading import load
from learnable.protocols.folds import to_table


def run(job: Job) -> None:
    folds = load(job.settings["target"])(pd.read_parquet(job.inputs["samples"]), **job.settings["args"])
    to_table(folds).to_parquet(job.outputs["folds"], index=False)
