"""The last stage of a study: from its fits to its verdicts, tables and findings."""

from typing import NamedTuple

import pandas as pd

from learnable.core.errors import UserError
from learnable.core.tables import StudyTables, rows_where
from learnable.core.variants import Variant, column_name
from learnable.models.fits import Fit
from learnable.models.signals import columns_followed
from learnable.splits.folds import Fold
from learnable.stats.evidence import Evidence
from learnable.stats.judge import judge
from learnable.study.coverage import coverage_findings, coverage_table, require_coverage
from learnable.study.data_findings import with_data_findings
from learnable.study.ledger import RecordTries, Try
from learnable.study.many_signals import of_columns, of_formulas
from learnable.study.search import Batch, require_size, trait_values
from learnable.study.search_report import with_search_report
from learnable.study.specs import Scoring
from learnable.study.stages import Sampled
from learnable.study.tries import among_all_tries, study_tries, tries_by_errors
from learnable.tasks.common.paths import first_path, path_table, paths_finding
from learnable.tasks.common.summary import with_table
from learnable.tasks.examination import Predictions, is_one_of_many


class Fitted(NamedTuple):
    """What the earlier stages have left. The folds, the fits and the traits are in the order of the spec's."""

    data: Sampled
    folds: list[list[Fold]]
    fits: list[Fit]
    batches: list[Batch]
    traits: list[pd.DataFrame]


def own_tries(spec: Scoring, fitted: Fitted) -> list[Try]:
    """Returns the study's tries, as `score` would record them."""
    return _tries(spec, fitted, spec.task.examine(predictions_of(spec, fitted), spec.statistics).evidence())


def predictions_of(spec: Scoring, fitted: Fitted) -> Predictions:
    """Returns all that is to be examined, bar the placebos."""
    samples = fitted.data.samples
    fits = dict(zip(spec.variants, map(first_path, fitted.fits), strict=True))
    signals = of_columns(fits, samples)
    if fitted.batches:
        signals |= of_formulas(spec.searching, fitted.batches, samples)
    require_size(len(signals) // len(spec.protocols), samples, spec.task.each_series)
    return Predictions(
        samples,
        folds=dict(zip(spec.protocols, fitted.folds, strict=True)),
        fits={variant: fit for variant, fit in fits.items() if not columns_followed(fit)},
        signals=signals,
        traits=trait_values(spec.searching.traits, fitted.traits),
    )


def _placebos(spec: Scoring, fitted: Fitted, tables: list[pd.DataFrame]) -> dict[Variant, pd.DataFrame]:
    """Returns the placebo of each variant, column and formula that should have one."""
    placebos = {variant: table for batch in fitted.batches for variant, table in batch.placebos.items()}
    fits = dict(zip(spec.variants, fitted.fits, strict=True))
    for variant, table in zip(spec.with_placebos, tables, strict=True):
        placebos[variant] = table
        for column in columns_followed(fits[variant]):
            placebos[variant._replace(features=column_name(variant.features, column))] = rows_where(
                table, column=column
            )
    return placebos


def _tries(spec: Scoring, fitted: Fitted, evidence: Evidence) -> list[Try]:
    data = fitted.data
    trials = [None if columns_followed(fit) else trial for trial, fit in zip(spec.trials, fitted.fits, strict=True)]
    predictions = (fit.predictions for fit in fitted.fits)
    of_signals = [
        (spec.signal_trials[outcome.key["protocol"]], outcome)
        for outcome in filter(is_one_of_many, evidence.outcomes)
        if not outcome.in_period
    ]
    return [
        *study_tries(trials, data.samples.table, data.moves, predictions, evidence),
        *tries_by_errors(of_signals, data.moves, evidence),
    ]


def score(
    spec: Scoring, fitted: Fitted, placebos: list[pd.DataFrame], record: RecordTries, other_tries: int = 0
) -> StudyTables:
    """Returns the study's tables and findings. `other_tries` were made elsewhere, and are in no record."""
    data = fitted.data
    samples = data.samples
    coverage = coverage_table(samples.table, [fold for own in fitted.folds for fold in own])
    require_coverage(coverage.frame, spec.variants)

    predictions = predictions_of(spec, fitted)._replace(placebos=_placebos(spec, fitted, placebos))
    examination = spec.task.examine(predictions, spec.statistics)
    evidence = examination.evidence()
    if not evidence.outcomes:
        raise UserError("no signal has a value on any test day.", "Use shorter windows.", setting="signals")
    judgements = judge(among_all_tries(evidence, _tries(spec, fitted, evidence), record, other_tries))
    study = with_search_report(examination.report(judgements), spec, predictions, judgements)

    fits = {
        variant: fit for variant, fit in zip(spec.variants, fitted.fits, strict=True) if variant in predictions.fits
    }
    paths = path_table(fits, samples.table, study.facts.metric)
    if len(paths.frame):
        study = with_table(study, "paths", paths, [paths_finding(paths.frame, study.facts.metric)])
    if len(coverage.frame):
        study = with_table(study, "coverage", coverage, coverage_findings(coverage.frame))
    study = with_data_findings(study, data.quality, spec.source, spec.marks)
    return study._replace(facts=study.facts._replace(glossary=spec.glossary))
