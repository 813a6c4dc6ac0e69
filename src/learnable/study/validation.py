"""Checks that span several settings."""

from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path

from learnable.config.study import Study
from learnable.core.errors import UserError, suggest
from learnable.core.variants import ALL_DATES, NO_MODEL, split_name
from learnable.features.formulas.operators import GROUPS, UNIVERSE
from learnable.features.formulas.parsing import parse, pointing_at_field
from learnable.models.built_in import MODELS, SELECTOR_MEANINGS
from learnable.splits.protocols import protocols_of
from learnable.study.settings import Settings
from learnable.tasks.built_in import TASKS


def check_settings(settings: Settings) -> None:
    """Refuses settings that name what does not exist, or that cannot go together."""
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


def check_formulas(settings: Settings) -> None:
    """Refuses a formula that needs what its study cannot give, as far as that is known without the data."""
    for name in settings.run:
        study = settings.studies[name]
        task = TASKS[study.task]
        lacking = {}
        if "groups" not in dict(study.sources()):
            lacking[GROUPS] = "this works within groups. Give the study a table of ticker and group, under `groups`."
        if task.each_series:
            problem = "this compares stocks, and here each series stands alone. Use an operator over time, such as "
            lacking = {UNIVERSE: f"{problem}ts_rank(), or the task `ranking`."}
        for feature_set in sorted(study.feature_sets() & settings.formulas.keys()):
            if task.needs.formulas is None:
                problem = (
                    f"the task `{study.task}` takes no formula, such as {settings.formulas[feature_set][0].text:.60}."
                )
                raise UserError(problem, "Name a feature set, or write a function.", setting=f"studies.{name}.features")
            for formula in settings.formulas[feature_set]:
                for field in lacking.keys() & parse(formula.text).fields:
                    problem = lacking[field] + pointing_at_field(formula.text, field)
                    raise UserError(problem, setting=formula.setting, file=formula.place)


def _check_names(key: str, kind: str, names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name.endswith("_K") and name in known:
            raise UserError(f"put a number in place of K, as in {name[:-1]}5.", setting=key)
        if name not in known and split_name(name)[0] not in known:
            raise UserError(f"unknown {kind} '{name}'.", suggest(name, known), setting=key)


def _check_own_parts(settings: Settings) -> None:
    for name in sorted(settings.models.keys() - {*settings.own_models(), *MODELS}):
        raise UserError("set its `estimator`, or name a built-in.", suggest(name, MODELS), setting=f"models.{name}")
    for name in settings.selectors:
        if name in SELECTOR_MEANINGS or split_name(name)[0] in SELECTOR_MEANINGS:
            raise UserError("that name is built in.", "Give yours another.", setting=f"selectors.{name}")
    if NO_MODEL in settings.own_models():
        raise UserError("that name is built in.", "Give yours another.", setting=f"models.{NO_MODEL}")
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
    protocols = protocols_of(type(study.splits)).keys() - {ALL_DATES}
    _check_names("protocols", "protocol", study.protocols, sorted(protocols))
    feature_sets = dict.fromkeys([*task.feature_sets(), *settings.features])
    for name in filter(study.is_extra, feature_sets):
        problem = f"the name of a table clashes with the feature set '{name}'."
        raise UserError(problem, "Give it another.", setting="extra")
    study.check()
    built_in_models = [name for name, model in MODELS.items() if model.kind in (task.kind, None)]
    roles = study.roles()
    for (features, selector, model), role in roles.items():
        parts = [part for part in features.split("+") if not study.is_extra(part)]
        _check_names(_listed_under(role, model), "feature set", parts, feature_sets)
        _check_names("selectors", "selector", [selector], [*SELECTOR_MEANINGS, *settings.selectors])
        if model != NO_MODEL or model in study.models:
            _check_names("models", "model", [model], [*built_in_models, *settings.own_models()])
    lacks_a_protocol = study.fits_models and not study.protocols
    if lacks_a_protocol or all(role == "sweep" for role in roles.values()):
        empty = next(part for part in ("protocols", "models", "features") if not getattr(study, part))
        raise UserError("nothing is left to fit.", "List one, or take the study out of `run`.", setting=empty)


def _listed_under(role: str, model: str) -> str:
    """Returns the setting that lists the features of such a variant."""
    if role == "baseline":
        return "baselines"
    if role == "sweep":
        return "sweep.encodings"
    return "signals" if model == NO_MODEL else "features"


def _check_code_exists(study: Study, settings: Settings) -> None:
    for key, code in study.own_code().items():
        _check_target(key, code.target)
    for features, selector, model in study.roles():
        for name in filter(settings.features.__contains__, features.split("+")):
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


def _check_target(key: str, target: object) -> None:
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
