from pathlib import Path

from learnable.job import Job
from learnable.report.figures.gallery import draw_all
from learnable.tables import StudyTables


def run(job: Job) -> None:
    draw_all(StudyTables.open(job.inputs["tables"]), Path(job.outputs["plots"]), **job.settings)
