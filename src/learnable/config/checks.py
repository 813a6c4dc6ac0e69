"""Checks that span several settings."""

from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path

from learnable import catalog
from learnable.config.schema import Charts, Direction, Settings, Study
from learnable.config.variants import list_variants
from learnable.errors import UserError, suggest


def check_settings(settings: Settings) -> None:
    if not settings.run:
        raise UserError(f"run: no study is listed. {suggest('', settings.studies)}")
    _check_names("run", "study", settings.run, settings.studies)
    _check_own_parts(settings)
    for name in settings.run:
        study, key = settings.studies[name], f"studies.{name}"
        _check_study_names(key, study, settings)
        _check_code_exists(study, settings)
        if isinstance(study, Charts):
            _check_charts(key, study)
        else:
            _check_direction(key, study)
        if not any(variant.role != "sweep" for variant in list_variants(study)):
            empty = next(part for part in ("protocols", "models", "features") if not getattr(study, part))
            raise UserError(f"{key}.{empty}: nothing is left to fit. List one, or take {name} out of `run`.")


def _check_names(key: str, kind: str, names: list[str], known: Collection[str]) -> None:
    for name in names:
        if name.endswith("_K") and name in known:
            raise UserError(f"{key}: put a number in place of K, as in {name[:-1]}5.")
        if name not in known and catalog.split_name(name)[0] not in known:
            raise UserError(f"{key}: unknown {kind} '{name}'. {suggest(name, known)}")


def _check_own_parts(settings: Settings) -> None:
    own_models = {name: model for name, model in settings.models.items() if model.estimator}
    for name in sorted(settings.models.keys() - own_models.keys() - catalog.MODELS.keys()):
        raise UserError(f"models.{name}: set its `estimator`, or name a built-in. {suggest(name, catalog.MODELS)}")
    builtin = {
        "features": [name for names in catalog.FEATURES.values() for name in names],
        "selectors": list(catalog.SELECTORS),
        "models": list(catalog.MODELS),
    }
    own: dict[str, Collection[str]] = {
        "features": settings.features,
        "selectors": settings.selectors,
        "models": own_models,
    }
    for section, names in own.items():
        for name in names:
            if name in builtin[section] or catalog.split_name(name)[0] in builtin[section]:
                raise UserError(f"{section}.{name}: that name is built in. Give yours another.")
    for name, model in settings.models.items():
        for parameter in model.params:
            if model.grid.get(parameter):
                raise UserError(
                    f"models.{name}.params.{parameter}: the grid also sets it. "
                    f"To fix its value, add `grid: {{{parameter}: []}}`."
                )


def _check_study_names(key: str, study: Study, settings: Settings) -> None:
    builtin_features = catalog.FEATURES[study.task]
    features = [*builtin_features, *settings.features]
    selectors, models = [*catalog.SELECTORS, *settings.selectors], [*(catalog.MODELS | settings.models)]
    _check_names(f"{key}.features", "feature set", _parts(study.features), features)
    _check_names(f"{key}.selectors", "selector", study.selectors, selectors)
    _check_names(f"{key}.models", "model", study.models, models)
    _check_names(f"{key}.protocols", "protocol", study.protocols, catalog.PROTOCOLS[study.task])
    for extra in study.extra_variants:
        _check_names(f"{key}.extra_variants", "feature set", _parts([extra.features]), features)
        _check_names(f"{key}.extra_variants", "selector", [extra.selector], selectors)
        _check_names(f"{key}.extra_variants", "model", [extra.model], models)
    if isinstance(study, Charts):
        _check_names(f"{key}.baselines", "feature set", study.baselines, features)
        encodings = [name.removesuffix("_K") for name in builtin_features if name.endswith("_K")]
        _check_names(f"{key}.sweep.encodings", "encoding", study.sweep.encodings, encodings)


def _parts(names: list[str]) -> list[str]:
    return [part for name in names for part in name.split("+")]


def _check_code_exists(study: Study, settings: Settings) -> None:
    for variant in list_variants(study):
        for name in set(variant.features.split("+")) & settings.features.keys():
            _check_target(f"features.{name}.function", settings.features[name].function)
            for path in settings.features[name].reads:
                if not Path(path).expanduser().is_file():
                    raise UserError(f"features.{name}.reads: there is no file '{path}'. Correct the path.")
        if selector := settings.selectors.get(variant.selector):
            _check_target(f"selectors.{variant.selector}.estimator", selector.estimator)
        if (model := settings.models.get(variant.model)) and model.estimator:
            _check_target(f"models.{variant.model}.estimator", model.estimator)
        if variant.model == "minirocket" and not find_spec("aeon"):
            raise UserError('models: minirocket needs the `rocket` extra. In the checkout: pip install ".[rocket]"')


def _check_target(key: str, target: str) -> None:
    source, _, name = target.rpartition(":")
    if source.endswith(".py"):
        if not Path(source).expanduser().is_file():
            raise UserError(f"{key}: there is no file '{source}'. A relative path starts at {Path.cwd()}.")
    elif Path(f"{source}.py").is_file():
        raise UserError(f"{key}: for a file of your own, write {source}.py:{name}.")
    elif not find_spec(source.partition(".")[0]):
        raise UserError(f"{key}: the package '{source.partition('.')[0]}' is not installed. Install it.")


def _check_charts(key: str, study: Charts) -> None:
    windows = study.windows
    if windows.length > windows.history:
        raise UserError(
            f"{key}.windows.length: a window of {windows.length} days is longer than the history of "
            f"{windows.history}. Lower windows.length or raise windows.history."
        )
    if study.universe.groups > study.universe.size:
        raise UserError(f"{key}.universe.groups: more groups than universe.size leaves both classes empty.")
    label = study.label
    if label.column and study.labels in ("simulated", "yahoo"):
        raise UserError(f"{key}.label.column: it needs a file under `labels`, since {study.labels} has only sizes.")
    if (label.positive or label.negative) and not label.column:
        raise UserError(f"{key}.label.column: name the column of the labels file that holds the classes.")
    if label.positive and label.positive.casefold() == (label.negative or "").casefold():
        raise UserError(f"{key}.label.negative: it is the same as label.positive. Name two classes.")
    if study.prices == "sample":
        raise UserError(f"{key}.prices: `sample` is one series, and a charts study needs many tickers.")
    if (study.prices == "simulated") != (study.labels == "simulated"):
        left = "labels" if study.labels == "simulated" else "prices"
        raise UserError(f"{key}.{left}: still `simulated`, which cannot be joined to real data. Name a file, or yahoo.")


def _check_direction(key: str, study: Direction) -> None:
    if study.prices == "yahoo" and not study.tickers:
        raise UserError(f"{key}.tickers: list what to fetch from Yahoo, as in `tickers: [SPY]`.")
    if study.start and study.end and study.start > study.end:
        raise UserError(f"{key}.start: {study.start} is after end, {study.end}. Swap them.")
