"""Gathers what the report of a search needs, beyond the study's own tables."""

from functools import partial

import numpy as np

from learnable.core.errors import listing
from learnable.core.tables import StudyTables, rows_where
from learnable.core.variants import signal_variant
from learnable.features.signals import KNOWN_SIGNALS
from learnable.stats.judge import Judgement
from learnable.stats.outcomes import Outcome
from learnable.study.specs import Scoring
from learnable.tasks.common.search import with_search
from learnable.tasks.examination import Predictions, Signal, is_one_of_many

_MOST_NAMED = 4


def with_search_report(
    study: StudyTables, spec: Scoring, predictions: Predictions, judgements: list[Judgement]
) -> StudyTables:
    """Returns the study with the report of its formulas and columns, if it has any."""
    if not predictions.signals:
        return study
    where = {part: name for part, name in study.facts.headline.items() if part in ("ticker", "protocol")}
    findings = [*study.facts.findings, *_of_missing_values(study, predictions, where)]
    study = study._replace(facts=study.facts._replace(findings=findings))
    is_there = partial(_is_at, where)
    searched = [one for one in judgements if is_one_of_many(one.candidate.outcome) and is_there(one.candidate.outcome)]
    if not searched:
        return study
    known = _known_outcomes(spec, predictions, where["protocol"])
    return with_search(study, searched, spec.searching.formulas, list(filter(is_there, known)))


def _is_at(where: dict[str, str], outcome: Outcome) -> bool:
    return all(outcome.key[part] == name for part, name in where.items())


def _known_outcomes(spec: Scoring, predictions: Predictions, protocol: str) -> list[Outcome]:
    """Returns those of the known signals, whether the study lists them or not."""
    signals = {}
    for name in KNOWN_SIGNALS:
        values = spec.task.built_in_features(name)(predictions.samples)[name]
        signals[signal_variant(name, protocol)] = Signal(values.to_numpy)
    of_known = predictions._replace(
        folds={protocol: predictions.folds[protocol]}, fits={}, placebos={}, signals=signals
    )
    return list(spec.task.examine(of_known, spec.statistics).evidence().outcomes)


def _of_missing_values(study: StudyTables, predictions: Predictions, where: dict[str, str]) -> list[str]:
    """Returns findings that name the signals with no row in the scores, and those that seldom have a value."""
    names = list(dict.fromkeys(variant.features for variant in predictions.signals))
    scores = study.frame("scores")
    findings = []
    scored = set(scores["features"])
    if unscored := [name for name in names if name not in scored]:
        findings.append(f"Left out, with no value on any test day: {listing(unscored, _MOST_NAMED)}.")
    is_tested = np.zeros(len(predictions.samples.table), bool)
    for fold in predictions.folds[where["protocol"]]:
        is_tested[fold.test] = True
    if "ticker" in where:
        is_tested &= (predictions.samples.table["ticker"] == where["ticker"]).to_numpy()
    rows = rows_where(scores, **where)
    sparse = rows.loc[rows["features"].isin(names) & (rows["n_test"] < is_tested.sum() / 2), "features"]
    if len(sparse):
        findings.append(
            f"Scored on under half of the test samples: {listing(sparse, _MOST_NAMED)}. A window with a gap has no "
            "value, and nor has a correlation with a constant; fill(x, 0) gives them one."
        )
    return findings
