"""The last stage of a study: from its fits to its verdicts, tables and findings."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from learnable.core.tables import StudyTables
from learnable.core.variants import Variant
from learnable.models.fits import Fit
from learnable.splits.folds import Fold
from learnable.stats.evidence import Evidence
from learnable.stats.judge import judge
from learnable.study.coverage import coverage_findings, coverage_table, require_coverage
from learnable.study.data_findings import with_data_findings
from learnable.study.ledger import RecordTries, Try
from learnable.study.specs import Scoring
from learnable.study.stages import Sampled
from learnable.study.tries import among_all_tries, study_tries
from learnable.tasks.common.paths import first_path, path_table, paths_finding
from learnable.tasks.common.summary import with_table
from learnable.tasks.examination import Examination, Predictions


class Fitted(NamedTuple):
    """What the earlier stages have left. The folds and the fits are in the order of the spec's."""

    data: Sampled
    folds: list[list[Fold]]
    fits: list[Fit]


def own_tries(spec: Scoring, fitted: Fitted) -> list[Try]:
    """Returns the study's tries, as `score` would record them."""
    return _tries(spec, fitted, _examine(spec, fitted, placebos={}).evidence())


def _examine(spec: Scoring, fitted: Fitted, placebos: Mapping[Variant, pd.DataFrame]) -> Examination:
    folds = dict(zip(spec.protocols, fitted.folds, strict=True))
    first_paths = dict(zip(spec.variants, map(first_path, fitted.fits), strict=True))
    return spec.task.examine(Predictions(fitted.data.samples, folds, first_paths, placebos), spec.statistics)


def _tries(spec: Scoring, fitted: Fitted, evidence: Evidence) -> list[Try]:
    predictions = (fit.predictions for fit in fitted.fits)
    return study_tries(spec.trials, fitted.data.samples.table, fitted.data.moves, predictions, evidence)


def score(
    spec: Scoring, fitted: Fitted, placebos: list[pd.DataFrame], record: RecordTries, other_tries: int = 0
) -> StudyTables:
    """Returns the study's tables and findings. `other_tries` were made elsewhere, and are in no record."""
    data = fitted.data
    samples = data.samples
    fits_by_variant = dict(zip(spec.variants, fitted.fits, strict=True))
    coverage = coverage_table(samples.table, [fold for own in fitted.folds for fold in own])
    require_coverage(coverage.frame, spec.variants)

    examination = _examine(spec, fitted, dict(zip(spec.with_placebos, placebos, strict=True)))
    evidence = examination.evidence()
    evidence = among_all_tries(evidence, _tries(spec, fitted, evidence), record, other_tries)
    study = examination.report(judge(evidence))

    paths = path_table(fits_by_variant, samples.table, study.facts.metric)
    if len(paths.frame):
        study = with_table(study, "paths", paths, [paths_finding(paths.frame, study.facts.metric)])
    if len(coverage.frame):
        study = with_table(study, "coverage", coverage, coverage_findings(coverage.frame))
    study = with_data_findings(study, data.quality, spec.source, spec.marks)
    return study._replace(facts=study.facts._replace(glossary=spec.glossary))
