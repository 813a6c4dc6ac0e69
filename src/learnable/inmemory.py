"""A study's fits without Snakemake or files, for notebooks and simulations."""

from collections.abc import Iterator

import pandas as pd

from learnable.analysis.stored import Fit
from learnable.config.schema import Settings, Study
from learnable.config.variants import Variant, list_variants
from learnable.features.build import chart_features, direction_features
from learnable.loading import load
from learnable.models.pipelines import fit_folds, prepare_charts, prepare_direction
from learnable.models.prepare import Prepared
from learnable.models.screening import screen_fold
from learnable.plan.specs import make_recipe, protocol_spec
from learnable.protocols.folds import Fold
from learnable.tasks.windows import Windows

_PREDICTIONS_ONLY = {"importance": False}


def make_folds(
    samples: pd.DataFrame, variants: list[Variant], study: Study, settings: Settings
) -> dict[str, list[Fold]]:
    specs = {variant.protocol: protocol_spec(variant.protocol, study, settings) for variant in variants}
    return {protocol: load(spec["target"])(samples, **spec["args"]) for protocol, spec in specs.items()}


def fit_charts(
    samples: pd.DataFrame, windows: Windows, study: Study, settings: Settings, variants: list[Variant] | None = None
) -> Iterator[Fit]:
    variants = variants or list_variants(study)
    folds = make_folds(samples, variants, study, settings)
    for variant in variants:
        recipe = make_recipe(variant, study, settings)
        features = chart_features(recipe["features"], windows)
        prepared = (prepare_charts(features, samples, fold, recipe) for fold in folds[variant.protocol])
        yield variant._asdict(), *fit_folds(prepared, recipe | _PREDICTIONS_ONLY)


def fit_direction(samples: pd.DataFrame, days: pd.DataFrame, study: Study, settings: Settings) -> Iterator[Fit]:
    folds = make_folds(samples, list_variants(study), study, settings)
    screened: dict[tuple[str, str], list[pd.DataFrame]] = {}
    prepared: dict[tuple[str, str, str], list[Prepared]] = {}
    for variant in list_variants(study):
        recipe, own_folds = make_recipe(variant, study, settings), folds[variant.protocol]
        source = (variant.features, variant.protocol)
        if source not in screened:
            features = direction_features(recipe["features"], days, samples)
            screened[source] = [features[screen_fold(features, fold, recipe["screening"]).kept] for fold in own_folds]
        selection = (*source, variant.selector)
        if selection not in prepared:
            pairs = zip(screened[source], own_folds, strict=True)
            prepared = {selection: [prepare_direction(kept, samples, fold, recipe) for kept, fold in pairs]}
        yield variant._asdict(), *fit_folds(prepared[selection], recipe | _PREDICTIONS_ONLY)
