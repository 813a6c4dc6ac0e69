import pickle
from pathlib import Path

import pandas as pd

from learnable.job import Job
from learnable.models.pipelines import prepare_direction
from learnable.protocols.folds import read_folds


def run(job: Job) -> None:
    samples = pd.read_parquet(job.inputs["samples"])
    features = pd.read_parquet(Path(job.inputs["screened"], "features.parquet"))
    vif = pd.read_parquet(Path(job.inputs["screened"], "vif.parquet"))
    with open(job.outputs["prepared"], "wb") as file:
        for number, fold in enumerate(read_folds(job.inputs["folds"])):
            kept = vif.loc[(vif["fold"] == number) & vif["kept"], "feature"]
            pickle.dump(prepare_direction(features[list(kept)], samples, fold, job.settings), file)
