from pathlib import Path

import pandas as pd

from learnable.features.build import direction_features
from learnable.job import Job
from learnable.models.screening import scree, screen_fold
from learnable.protocols.folds import read_folds


def run(job: Job) -> None:
    samples = pd.read_parquet(job.inputs["samples"])
    days = pd.read_parquet(Path(job.inputs["history"], "days.parquet"))
    features = direction_features(job.settings["features"], days, samples)
    tables: dict[str, list[pd.DataFrame]] = {"adf": [], "vif": [], "scree": []}
    for number, fold in enumerate(read_folds(job.inputs["folds"])):
        train = features.iloc[fold.train].dropna()
        kept, adf, vif = screen_fold(features, fold, job.settings["screening"])
        for name, table in {
            "adf": adf,
            "vif": vif,
            "scree": scree(train[kept], job.settings["scaler"]),
        }.items():
            tables[name].append(table.assign(fold=number))
    folder = Path(job.outputs["screened"])
    folder.mkdir()
    features.to_parquet(folder / "features.parquet")
    for name, parts in tables.items():
        pd.concat(parts, ignore_index=True).to_parquet(folder / f"{name}.parquet")
