import json
from pathlib import Path
from typing import Any

import pandas as pd

from learnable.analysis.findings import set_aside_findings
from learnable.analysis.stored import quality_summary, read_fits
from learnable.job import Job
from learnable.protocols.folds import read_folds
from learnable.spreadsheet import write_csv
from learnable.tables import StudyTables
from learnable.tasks.windows import Windows


def charts(job: Job) -> None:
    from learnable.analysis.charts import chart_tables

    names = json.loads(Path(job.inputs["history"], "class_names.json").read_bytes())
    _write(job, chart_tables(windows=Windows.open(job.inputs["history"]), class_names=names, **_read(job)))


def direction(job: Job) -> None:
    from learnable.analysis.direction import direction_tables

    days = pd.read_parquet(Path(job.inputs["history"], "days.parquet"))
    _write(job, direction_tables(days=days, screened=job.inputs["screened"], **_read(job)))


def _read(job: Job) -> dict[str, Any]:
    return {
        "fits": read_fits(job.settings["variants"], job.inputs["predictions"], job.inputs["details"]),
        "samples": pd.read_parquet(job.inputs["samples"]),
        "folds": {Path(path).stem: read_folds(path) for path in job.inputs["folds"]},
        "settings": job.settings,
    }


def _write(job: Job, study: StudyTables) -> None:
    quality = pd.read_parquet(Path(job.inputs["history"], "quality.parquet"))
    study.tables["quality"] = quality_summary(quality)
    study.facts["findings"] += set_aside_findings(quality)
    study.save(Path(job.outputs["typed_tables"]))
    Path(job.outputs["tables"]).mkdir()
    for name, table in study.tables.items():
        if study.facts["tickers"] == 1:
            table = table.drop(columns="ticker", errors="ignore")
        if study.facts["simulated"]:
            table = table.assign(data="SIMULATED")
        write_csv(table, job.outputs.get(name, Path(job.outputs["tables"], f"{name}.csv")))
    lines = [f"Data: {study.facts['source']}.", *study.facts["findings"]]
    Path(job.outputs["findings"]).write_text("\n".join(lines) + "\n", encoding="utf-8")
