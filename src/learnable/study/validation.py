"""Checks that span several settings."""

from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from learnable.config.study import NO_MODEL, Study
from learnable.core.errors import UserError, suggest
from learnable.models import MODELS, SELECTORS
from learnable.registry import split_name
from learnable.splits import ALL_DATES, protocols_for
from learnable.study.settings import Settings
from learnable.tasks import TASKS


def check_settings(settings: Settings) -> None:
    if not settings.run:
        raise UserError("no study is listed.", suggest("", settings.studies), setting="run")
    _check_names("run", "study", settings.run, settings.studies)
    _check_own_parts(settings)
    for name in settings.run:
        try:
            _check_study(settings.studies[name], settings)
        except UserError as error:
            error.setting = f"studies.{name}.{error.setting}"
            raise
        _check_code_exists(settings.studies[name], settings)


def _check_names(key: str, kind: str, names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name.endswith("_K") and name in known:
            raise UserError(f"put a number in place of K, as in {name[:-1]}5.", setting=key)
        if name not in known and split_name(name)[0] not in known:
            raise UserError(f"unknown {kind} '{name}'.", suggest(name, known), setting=key)


def _check_own_parts(settings: Settings) -> None:
    own_models = [name for name, model in settings.models.items() if model.estimator is not None]
    for name in sorted(settings.models.keys() - {*own_models, *MODELS}):
        raise UserError("set its `estimator`, or name a built-in.", suggest(name, MODELS), setting=f"models.{name}")
    sections: dict[str, tuple[Collection[str], Collection[str]]] = {
        "selectors": (settings.selectors, SELECTORS),
        "models": (own_models, [NO_MODEL]),
    }
    for section, (own, built_in) in sections.items():
        for name in own:
            if name in built_in or split_name(name)[0] in built_in:
                raise UserError("that name is built in.", "Give yours another.", setting=f"{section}.{name}")
    for name, model in settings.models.items():
        for parameter in model.params:
            if model.grid.get(parameter):
                raise UserError(
                    "the grid also sets it.",
                    f"To fix its value, add `grid: {{{parameter}: []}}`.",
                    setting=f"models.{name}.params.{parameter}",
                )


def _check_study(study: Study, settings: Settings) -> None:
    task = TASKS[study.task]
    protocols = protocols_for(study.splits).keys() - {ALL_DATES}
    _check_names("protocols", "protocol", study.protocols, sorted(protocols))
    for name in [name for name in [*task.feature_sets, *settings.features] if study.is_extra(name)]:
        raise UserError(
            f"the name of a table clashes with the feature set '{name}'.", "Give it another.", setting="extra"
        )
    study.check()
    for (features, selector, model), role in study.roles().items():
        key = {"baseline": "baselines", "sweep": "sweep.encodings"}.get(
            role, "signals" if model == NO_MODEL else "features"
        )
        parts = [part for part in features.split("+") if not study.is_extra(part)]
        _check_names(key, "feature set", parts, [*task.feature_sets, *settings.features])
        _check_names("selectors", "selector", [selector], [*SELECTORS, *settings.selectors])
        if model != NO_MODEL or model in study.models:
            _check_names(
                "models",
                "model",
                [model],
                [*task.models, *(n for n, m in settings.models.items() if m.estimator is not None)],
            )
    if not any(variant.role != "sweep" for variant in study.variants()):
        empty = next(part for part in ("protocols", "models", "features") if not getattr(study, part))
        raise UserError("nothing is left to fit.", "List one, or take the study out of `run`.", setting=empty)


def _check_code_exists(study: Study, settings: Settings) -> None:
    for key, code in study.own_code().items():
        _check_target(key, code.target)
    for features, selector, model in study.roles():
        for name in set(features.split("+")) & settings.features.keys():
            _check_target(f"features.{name}.function", settings.features[name].function)
            for path in settings.features[name].reads:
                if not Path(path).expanduser().is_file():
                    raise UserError(
                        f"there is no file '{path}'.", "Correct the path.", setting=f"features.{name}.reads"
                    )
        if selector in settings.selectors:
            _check_target(f"selectors.{selector}.estimator", settings.selectors[selector].estimator)
        if model in settings.models:
            _check_target(f"models.{model}.estimator", settings.models[model].estimator)
        if model == "minirocket" and not find_spec("aeon"):
            raise UserError(
                'minirocket needs the `rocket` extra. In the checkout: pip install ".[rocket]"', setting="models"
            )


def _check_target(key: str, target: Any) -> None:
    if not isinstance(target, str):
        return
    source, _, name = target.rpartition(":")
    if source.endswith(".py"):
        if not Path(source).expanduser().is_file():
            raise UserError(f"there is no file '{source}'. A relative path starts at {Path.cwd()}.", setting=key)
    elif Path(f"{source}.py").is_file():
        raise UserError(f"for a file of your own, write {source}.py:{name}.", setting=key)
    elif not find_spec(source.partition(".")[0]):
        raise UserError(f"the package '{source.partition('.')[0]}' is not installed.", "Install it.", setting=key)
