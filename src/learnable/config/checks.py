"""Checks that span several settings."""

from collections.abc import Collection

from learnable import catalog
from learnable.config.schema import Charts, Direction, Settings, Study
from learnable.config.variants import list_variants
from learnable.errors import UserError, suggest


def check_settings(settings: Settings) -> None:
    if not settings.run:
        raise UserError(f"run: no study is listed. {suggest('', settings.studies)}")
    _check_names("run", "study", settings.run, settings.studies)
    _check_models(settings)
    for name in settings.run:
        study, key = settings.studies[name], f"studies.{name}"
        _check_study_names(key, study, settings)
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


def _check_models(settings: Settings) -> None:
    _check_names("models", "model", list(settings.models), catalog.MODELS)
    for name, model in settings.models.items():
        for parameter in model.params:
            if model.grid.get(parameter):
                raise UserError(
                    f"models.{name}.params.{parameter}: the grid also sets it. "
                    f"To fix its value, add `grid: {{{parameter}: []}}`."
                )


def _check_study_names(key: str, study: Study, settings: Settings) -> None:
    features = catalog.FEATURES[study.task]
    _check_names(f"{key}.features", "feature set", study.features, features)
    _check_names(f"{key}.selectors", "selector", study.selectors, catalog.SELECTORS)
    _check_names(f"{key}.models", "model", study.models, catalog.MODELS)
    _check_names(f"{key}.protocols", "protocol", study.protocols, catalog.PROTOCOLS[study.task])
    if isinstance(study, Charts):
        _check_names(f"{key}.baselines", "feature set", study.baselines, features)
        encodings = [name.removesuffix("_K") for name in features if name.endswith("_K")]
        _check_names(f"{key}.sweep.encodings", "encoding", study.sweep.encodings, encodings)


def _check_charts(key: str, study: Charts) -> None:
    windows = study.windows
    if windows.length > windows.history:
        raise UserError(
            f"{key}.windows.length: a window of {windows.length} days is longer than the history of "
            f"{windows.history}. Lower windows.length or raise windows.history."
        )
    if study.universe.groups > study.universe.size:
        raise UserError(f"{key}.universe.groups: more groups than universe.size leaves both classes empty.")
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
