"""The last stage of a study: from its fits to its verdicts, tables and findings."""

from collections.abc import Callable, Iterable

from learnable.core.tables import StudyTables
from learnable.models.fits import Fit
from learnable.splits.folds import Fold
from learnable.stats.judge import judge
from learnable.study.coverage import coverage_findings, coverage_table, require_coverage
from learnable.study.data_findings import with_data_findings
from learnable.study.ledger import Try, count_others
from learnable.study.specs import Scoring
from learnable.study.stages import Sampled
from learnable.study.tries import tries
from learnable.tasks.common.paths import first_path, path_table, paths_finding
from learnable.tasks.common.summary import with_table
from learnable.tasks.examination import Predictions

# Takes a study's tries, and returns all that the project has made.
RecordTries = Callable[[list[Try]], list[Try]]


def score(
    spec: Scoring, data: Sampled, folds: Iterable[list[Fold]], fits: list[Fit], record: RecordTries
) -> StudyTables:
    """Returns the study's tables and findings. The folds and the fits are in the order of the spec's."""
    samples = data.samples
    folds_by_protocol = dict(zip(spec.protocols, folds, strict=True))
    fits_by_variant = dict(zip(spec.variants, fits, strict=True))
    coverage = coverage_table(samples.table, [fold for own in folds_by_protocol.values() for fold in own])
    require_coverage(coverage.frame, spec.variants)
    own_tries = tries(spec.trials, samples.table, data.moves, (fit.predictions for fit in fits))
    other_tries = count_others(record(own_tries), own_tries)

    first_paths = {variant: first_path(fit) for variant, fit in fits_by_variant.items()}
    examination = spec.task.examine(Predictions(samples, folds_by_protocol, first_paths), spec.statistics)
    study = examination.report(judge(examination.evidence(other_tries)))

    paths = path_table(fits_by_variant, samples.table, study.facts.metric)
    if len(paths.frame):
        study = with_table(study, "paths", paths, [paths_finding(paths.frame, study.facts.metric)])
    if len(coverage.frame):
        study = with_table(study, "coverage", coverage, coverage_findings(coverage.frame))
    study = with_data_findings(study, data.quality, spec.source, spec.marks)
    return study._replace(facts=study.facts._replace(glossary=spec.glossary))
