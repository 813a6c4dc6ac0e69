"""What the jobs do after the fits. It is apart from `steps.py`, so that an edit here refits nothing."""

from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from learnable.core.tables import StudyTables
from learnable.models.fits import Fit
from learnable.splits.folds import from_table
from learnable.study.ledger import FILE, Try, record_tries
from learnable.study.specs import Scoring
from learnable.study.stages import Sampled
from learnable.workflow.job import RunningJob
from learnable.workflow.specs import Planned, PlotSpec, ReportSpec, RunFiles, TableSpec
from learnable.workflow.steps import read_samples

if TYPE_CHECKING:
    from learnable.study.scoring import Fitted

# Every task has these, so the rule `score` names their files.
_COMMON_TABLES = ("scores", "comparisons", "baselines", "timings")


def tries(job: RunningJob) -> None:
    from learnable.study import scoring

    job.write(tries=scoring.own_tries(job.spec_as(Scoring), _fitted(job)))


def _fitted(job: RunningJob) -> Fitted:
    from learnable.study.scoring import Fitted
    from learnable.study.search import Batch

    data = Sampled(read_samples(job), job.read("quality", pd.DataFrame), job.read("moves", dict))
    fits = list(map(Fit, job.read_each("predictions", pd.DataFrame), job.read_each("details", list), strict=True))
    folds = list(map(from_table, job.read_each("folds", pd.DataFrame)))
    return Fitted(data, folds, fits, list(job.read_each("batches", Batch)), list(job.read_each("traits", pd.DataFrame)))


def score(job: RunningJob) -> None:
    from learnable.report.files import write_detail_tables
    from learnable.study import scoring

    placebos = list(job.read_each("placebos", pd.DataFrame))
    study = scoring.score(job.spec_as(Scoring), _fitted(job), placebos, partial(_record_tries, job))
    job.write(study=study, findings=study.findings(), tables=partial(write_detail_tables, study))
    job.write(**{name: study.published(name) for name in _COMMON_TABLES})
    job.remove_all_but(job.options_as(Planned))


def _record_tries(job: RunningJob, own: list[Try]) -> list[Try]:
    """Returns all tries, with those of the run's rival studies. So the count is the same whichever is scored first."""
    recorded = record_tries(Path(FILE), [*own, *chain.from_iterable(job.read_each("rivals", list))])
    for task in {one.task for one in own}:
        job.depend_on_tries(recorded, task)
    return recorded


def table(job: RunningJob) -> None:
    job.write(table=job.read("study", StudyTables).published(job.spec_as(TableSpec).name))


def plot(job: RunningJob, processes: int) -> None:
    from learnable.report.figures.gallery import draw_all

    task, plots = job.spec_as(PlotSpec)
    drawings = task.drawings(job.read("study", StudyTables))
    job.write(plots=partial(draw_all, drawings, dpi=plots.dpi, formats=plots.formats, processes=processes))


def report(job: RunningJob) -> None:
    from learnable.workflow.provenance import pictures, report_texts

    spec = job.spec_as(ReportSpec)
    plots = [Path(index).parent for index in job.paths("figures")]
    job.depend_on(pictures(plots))
    studies = dict(zip(spec.studies, job.read_each("studies", StudyTables), strict=True))
    job.write(**report_texts(spec.config, studies, plots, job.options_as(RunFiles)))
