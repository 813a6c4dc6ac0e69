"""Runs a study's stages in this process, as `evaluate` and `learnable predict` do."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.progress import progress_bar
from learnable.core.samples import Samples
from learnable.core.tables import StudyTables
from learnable.core.threads import cores
from learnable.core.variants import NO_MODEL, Variant
from learnable.models.building import thread_initializer
from learnable.models.fits import Fit
from learnable.models.prepare import Prepared
from learnable.models.specs import Fitting
from learnable.splits.folds import Fold
from learnable.study import stages
from learnable.study.ledger import RecordTries
from learnable.study.many_signals import as_fits
from learnable.study.placebo import placebo, shuffles
from learnable.study.recipes import Recipes
from learnable.study.scoring import Fitted, predictions_of, score
from learnable.study.search import require_size, search
from learnable.study.specs import Scoring


class Run(NamedTuple):
    samples: Samples
    # Gives the fit of each variant and signal.
    fits: Callable[[], dict[Variant, Fit]]
    study: StudyTables


def run_study(recipes: Recipes, record: RecordTries, other_tries: int = 0) -> Run:
    """Returns what all the stages make of a study. `other_tries` were made elsewhere."""
    downloaded = stages.download(recipes.download(), recipes.settings.yahoo) if recipes.snapshot else None
    data = stages.samples(recipes.samples(), stages.prices(recipes.prices(), downloaded), downloaded)
    folds = split(recipes, recipes.protocols, data.samples)
    spec = recipes.scoring()
    traits = [stages.features(recipes.features(name), data.samples) for name in recipes.traits]
    batches = []
    if recipes.formulas:
        require_size(len(recipes.formulas), data.samples, recipes.task.each_series)
        batches.append(search(spec.searching, data.samples, list(folds.values()), traits))
    fits = fit_variants(recipes, recipes.variants, data.samples, folds)
    fitted = Fitted(data, list(folds.values()), list(fits.values()), batches, traits)
    study = score(spec, fitted, _placebos(recipes, data.samples, fits), record, other_tries)
    return Run(data.samples, partial(_all_fits, spec, fitted), study)


def _all_fits(spec: Scoring, fitted: Fitted) -> dict[Variant, Fit]:
    made = predictions_of(spec, fitted)
    # These have all their paths.
    fits = {variant: fit for variant, fit in zip(spec.variants, fitted.fits, strict=True) if variant in made.fits}
    return fits | as_fits(made.signals, made.samples, made.folds, has_classes=spec.task.kind == "classifier")


def _placebos(recipes: Recipes, samples: Samples, fits: dict[Variant, Fit]) -> list[pd.DataFrame]:
    if not recipes.with_placebos:
        return []
    shuffled = list(shuffles(recipes.shuffling(), samples))
    placebos = []
    with progress_bar(len(recipes.with_placebos), "Fitting the placebos", "variant") as bar:
        for variant in recipes.with_placebos:
            placebos.append(placebo(recipes.placebo(variant), samples, fits[variant], shuffled))
            bar.update()
    return placebos


def split(recipes: Recipes, protocols: Iterable[str], samples: Samples) -> dict[str, list[Fold]]:
    """Returns the folds of each protocol."""
    return {protocol: stages.folds(recipes.folds(protocol), samples.table) for protocol in protocols}


def fit_variants(
    recipes: Recipes, variants: list[Variant], samples: Samples, folds: Mapping[str, list[Fold]]
) -> dict[Variant, Fit]:
    """Returns each variant's fit. A feature set is computed once, and kept only for as long as a variant needs it."""
    fits: dict[Variant, Fit] = {}
    features: dict[str, pd.DataFrame] = {}
    queue = sorted(variants, key=lambda variant: (variant.features, variant.selector, variant.protocol))

    def preparation(variant: Variant) -> object:
        return (variant.protocol, variant if variant.model == NO_MODEL else recipes.selection(variant))

    with progress_bar(sum(len(folds[variant.protocol]) for variant in variants), "Fitting", "fit") as bar:
        for _, group in groupby(queue, preparation):
            alike = list(group)
            still_needed = {part for variant in queue if variant not in fits for part in variant.parts}
            features = {name: part for name, part in features.items() if name in still_needed}
            for name in alike[0].parts:
                if name not in features:
                    features[name] = stages.features(recipes.features(name), samples)
            parts = [features[name] for name in alike[0].parts]
            fits |= _fit_alike(recipes, alike, parts, samples.table, folds[alike[0].protocol], bar.update)
    return {variant: fits[variant] for variant in variants}


def _fit_alike(
    recipes: Recipes,
    variants: list[Variant],
    parts: list[pd.DataFrame],
    samples: pd.DataFrame,
    folds: list[Fold],
    count_folds: Callable[[int], object],
) -> dict[Variant, Fit]:
    """Returns the fits of variants that can share their prepared folds."""
    first = variants[0]
    if first.model == NO_MODEL:
        count_folds(len(folds))
        return {first: stages.follow(recipes.following(), parts[0], samples, folds)}
    prepare = partial(stages.prepare, recipes.preparing(first), parts, samples)
    if recipes.task.shards > 1:
        threads = min(recipes.task.shards, cores())
        return {one: _side_by_side(recipes.fitting(one), prepare, folds, threads, count_folds) for one in variants}
    # For one variant, each fold can go as soon as it is fitted.
    prepared = list(prepare(folds)) if len(variants) > 1 else prepare(folds)
    return {variant: stages.fit(recipes.fitting(variant), _counted(prepared, count_folds)) for variant in variants}


def _counted(folds: Iterable[Prepared], count_folds: Callable[[int], object]) -> Iterator[Prepared]:
    for fold in folds:
        yield fold
        count_folds(1)


def _side_by_side(
    spec: Fitting,
    prepare: Callable[[list[Fold]], Iterator[Prepared]],
    folds: list[Fold],
    threads: int,
    count_folds: Callable[[int], object],
) -> Fit:
    def fit_one(number: int) -> Fit:
        return stages.fit(spec, _counted(prepare([folds[number]]), count_folds), number)

    initializer = thread_initializer(spec)
    # Threads would otherwise restore each other's filters.
    with warnings.catch_warnings(), ThreadPoolExecutor(threads, initializer=initializer) as pool:
        return stages.gather(list(pool.map(fit_one, range(len(folds)))))


def predict(recipes: Recipes, variant: Variant, known: Samples, latest: Samples) -> pd.DataFrame:
    """Returns the predictions for the latest samples, from a fit on the known ones. `sample` counts the latest."""
    parts = []
    for name in variant.parts:
        spec = recipes.features(name)
        parts.append(pd.concat([stages.features(spec, known), stages.features(spec, latest)], ignore_index=True))
    table = pd.concat([known.table, latest.table], ignore_index=True)
    first_new = len(known.table)
    folds = [Fold(np.arange(first_new), np.arange(first_new, len(table)))]
    if variant.model == NO_MODEL:
        fit = stages.follow(recipes.following(), parts[0], table, folds)
    else:
        prepared = stages.prepare(recipes.preparing(variant), parts, table, folds)
        fit = stages.fit(recipes.fitting(variant)._replace(importance=False), prepared)
    return fit.predictions.assign(sample=fit.predictions["sample"] - first_new)
