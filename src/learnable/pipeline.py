"""The stages of a study. The workflow runs each as a job; `run_study` runs them all in one process.

source -> prices -> samples -> features -+-> prepare -> fit -> score
                          \\--> folds ----/
"""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, count, groupby
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from learnable.config.sections import Yahoo
from learnable.config.study import Variant
from learnable.data.frames import Loaded, Samples, notes_table
from learnable.data.yahoo.stored import Receipt
from learnable.features.specs import FeatureSet
from learnable.models.fits import Fit
from learnable.models.specs import Fitting, Selection
from learnable.splits.folds import Fold
from learnable.stats.paths import first_path, path_table, paths_finding
from learnable.study.ledger import Try, count_absent
from learnable.study.recipes import SIMULATED, Recipes
from learnable.study.specs import Scoring, Trial
from learnable.study.tries import tries_of, weekly_moves
from learnable.tables import Evidence, StudyTables
from learnable.usercode.loading import Code

_PREDICTIONS = {"sample": "int64", "fold": "int64", "label": "int64", "score": "float64", "predicted": "int64"}


def download(spec: Code, pace: Yahoo) -> Receipt:
    return spec(pace)


def prices(spec: Code, receipt: Receipt | None) -> Loaded:
    return spec(receipt)


class Sampled(NamedTuple):
    table: pd.DataFrame
    # What the features come from.
    history: Any
    # What was dropped or flagged.
    quality: pd.DataFrame
    # What tells this data from other data, in the record of tries.
    moves: dict[str, pd.Series]


def samples(spec: tuple[Code, bool | None], prices: Loaded, receipt: Receipt | None) -> Sampled:
    """The spec says whether each series is a try of its own, or None if tries are not recorded."""
    make, each_series = spec
    made: Samples = make(prices.frame, receipt)
    quality = notes_table(prices.notes + made.notes)
    quality.insert(2, "class", quality["ticker"].map(made.classes).astype("Int64"))
    quality = quality.sort_values(["check", "ticker"], kind="stable")
    return Sampled(
        made.table, made.history, quality, {} if each_series is None else weekly_moves(prices.frame, each_series)
    )


def features(spec: FeatureSet, samples: pd.DataFrame, history: Any) -> pd.DataFrame:
    return spec.compute(spec, samples, history)


def folds(spec: Code, samples: pd.DataFrame) -> list[Fold]:
    return spec(samples)


def prepare(spec: Selection, parts: list[pd.DataFrame], samples: pd.DataFrame, folds: list[Fold]) -> Iterator[Any]:
    """Each fold in turn, screened, scaled and selected."""
    if len(parts) > 1:
        parts = [part.add_prefix(f"{name}: ") for name, part in zip(spec.parts, parts, strict=True)]
    table = pd.concat(parts, axis=1) if len(parts) > 1 else parts[0]
    return (spec.prepare(table, samples, fold, spec) for fold in folds)


def fit(spec: Fitting, folds: Iterable[Any], first: int = 0, step: int = 1) -> Fit:
    """A shard has every `step`th fold from `first`."""
    frames, details = [], []
    for number, prepared in zip(count(first, step), folds):
        predictions, fold = spec.learn(prepared, spec)
        predictions.insert(1, "fold", number)
        frames.append(predictions)
        details.append(fold)
    frames = frames or [pd.DataFrame(columns=list(_PREDICTIONS)).astype(_PREDICTIONS)]
    return Fit(pd.concat(frames, ignore_index=True) if len(frames) > 1 else frames[0].reset_index(drop=True), details)


def gather(shards: list[Fit]) -> Fit:
    made = pd.concat([shard.predictions for shard in shards if shard.folds]).sort_values("fold", kind="stable")
    folds = [shards[number % len(shards)].folds[number // len(shards)] for number in range(made["fold"].max() + 1)]
    return Fit(made.reset_index(drop=True), folds)


def tries(
    trials: list[Trial | None], samples: pd.DataFrame, moves: dict[str, pd.Series], predictions: Iterable[pd.DataFrame]
) -> list[Try]:
    pairs = zip(trials, predictions, strict=True)
    return [one for trial, made in pairs if trial for one in tries_of(trial, made, samples, moves)]


def score(
    spec: Scoring,
    data: Sampled,
    folds: Iterable[list[Fold]],
    fits: list[Fit],
    record: Callable[[list[Try]], list[Try]],
) -> StudyTables:
    """`folds` and `fits` are in the order of the spec's variants. `record` takes their tries and returns all tries."""
    from learnable.data.coverage import coverage_table, require_coverage
    from learnable.report.findings import quality_summary, set_aside_findings
    from learnable.report.reading import coverage_findings, reading_findings

    own, quality = tries(spec.trials, data.table, data.moves, (fit.predictions for fit in fits)), data.quality
    protocols = dict(zip(dict.fromkeys(variant.protocol for variant in spec.variants), folds, strict=True))
    coverage = coverage_table(data.table, list(chain.from_iterable(protocols.values())))
    require_coverage(coverage, spec.variants)
    pairs = zip(spec.variants, map(first_path, fits), strict=True)
    absent = count_absent(record(own), own) + spec.elsewhere
    evidence = Evidence(data.table, data.history, protocols, pairs, absent, spec.suspects, spec.leading)
    study: StudyTables = spec.tables(evidence)
    if len(coverage):
        study.tables["coverage"] = coverage
    if len(paths := path_table(zip(spec.variants, fits, strict=True), data.table, study.facts.metric)):
        study.tables["paths"] = paths
        study.facts.findings.append(paths_finding(paths, study.facts.metric))
    facts = study.facts._replace(
        source=spec.source,
        marks=["SIMULATED"] * (spec.source == SIMULATED) + list(study.facts.marks),
        findings=[
            *filter(None, study.facts.findings),
            *coverage_findings(coverage),
            *set_aside_findings(quality),
            *reading_findings(quality),
        ],
        glossary=spec.glossary,
        figures=spec.figures,
    )
    return StudyTables(facts, study.tables | {"quality": quality_summary(quality)})


def fit_variants(
    recipes: Recipes, variants: list[Variant], table: pd.DataFrame, history: Any, splits: Mapping[str, list[Fold]]
) -> dict[Variant, Fit]:
    """Computes each feature set once, and keeps it only for as long as a variant needs it."""
    fits: dict[Variant, Fit] = {}
    computed: dict[str, pd.DataFrame] = {}
    queue = sorted(variants, key=lambda variant: (variant.features, variant.selector, variant.protocol))
    for (selection, protocol), group in groupby(queue, lambda variant: (recipes.selection(variant), variant.protocol)):
        needed, sharing = {part for variant in queue if variant not in fits for part in variant.parts}, list(group)
        computed = {name: part for name, part in computed.items() if name in needed}
        for name in selection.parts:
            if name not in computed:
                computed[name] = features(recipes.features(name), table, history)
        ready = partial(prepare, selection, [computed[name] for name in selection.parts], table)
        if (shards := recipes.shards(sharing[0].model)) > 1:
            fits |= {v: _side_by_side(recipes.fitting(v), ready, splits[protocol], shards) for v in sharing}
            continue
        prepared = list(ready(splits[protocol])) if len(sharing) > 1 else ready(splits[protocol])
        fits |= {variant: fit(recipes.fitting(variant), prepared) for variant in sharing}
    return {variant: fits[variant] for variant in variants}


def _side_by_side(spec: Fitting, ready: Callable[[list[Fold]], Iterator[Any]], folds: list[Fold], most: int) -> Fit:
    from joblib import cpu_count

    from learnable.models.building import thread_initializer

    initializer = thread_initializer(spec)
    # Threads would otherwise restore each other's filters.
    with warnings.catch_warnings(), ThreadPoolExecutor(min(most, cpu_count()), initializer=initializer) as pool:
        return gather(list(pool.map(lambda number: fit(spec, ready([folds[number]]), number), range(len(folds)))))


def forecast(
    recipes: Recipes, variant: Variant, known: tuple[pd.DataFrame, Any], latest: tuple[pd.DataFrame, Any]
) -> pd.DataFrame:
    """Fits on the known samples and predicts the latest ones. Each comes with its history."""
    parts = []
    for name in variant.parts:
        earlier, now = (features(recipes.features(name), *data) for data in (known, latest))
        parts.append(pd.concat([earlier, now], ignore_index=True))
    table = pd.concat([known[0], latest[0]], ignore_index=True)
    fold = Fold(np.arange(len(known[0])), np.arange(len(known[0]), len(table)))
    prepared = prepare(recipes.selection(variant), parts, table, [fold])
    return fit(recipes.fitting(variant)._replace(importance=False), prepared).predictions


def run_study(
    recipes: Recipes, record: Callable[[list[Try]], list[Try]]
) -> tuple[pd.DataFrame, dict[Variant, Fit], StudyTables]:
    receipt = download(recipes.download(), recipes.settings.yahoo) if recipes.snapshot else None
    return run_samples(recipes, samples(recipes.samples, prices(recipes.prices, receipt), receipt), record)


def run_samples(
    recipes: Recipes, data: Sampled, record: Callable[[list[Try]], list[Try]]
) -> tuple[pd.DataFrame, dict[Variant, Fit], StudyTables]:
    splits = {protocol: folds(recipes.folds(protocol), data.table) for protocol in recipes.protocols}
    fits = fit_variants(recipes, recipes.variants, data.table, data.history, splits)
    return data.table, fits, score(recipes.scoring(), data, splits.values(), list(fits.values()), record)
