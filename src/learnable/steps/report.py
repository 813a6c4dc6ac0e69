from pathlib import Path

from learnable.job import Job
from learnable.report.terminal import summary
from learnable.tables import StudyTables


def run(job: Job) -> None:
    studies = dict(zip(job.settings["studies"], map(StudyTables.open, job.inputs["tables"]), strict=True))
    Path(job.outputs["summary"]).write_text(summary(studies), encoding="utf-8")
