"""What LightGBM and XGBoost do differently from other scikit-learn estimators.

They take any keyword, know several names for one parameter, and reject some characters in a column's name.
Each is imported by name, and only for an estimator of its own, so that no other fit depends on its version.
"""

import inspect
import json
import warnings
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from sklearn.base import BaseEstimator

LIGHTGBM = "lightgbm"
XGBOOST = "xgboost"
REJECTED_IN_NAMES = {LIGHTGBM: r'[",:\[\]{}\s]', XGBOOST: r"[\[\]<]"}

_XGBOOST_ALIASES = [
    ["learning_rate", "eta"],
    ["gamma", "min_split_loss"],
    ["reg_lambda", "lambda"],
    ["reg_alpha", "alpha"],
    ["random_state", "seed"],
    ["n_jobs", "nthread"],
]


def library_of(estimator: object) -> str | None:
    """Returns LIGHTGBM or XGBOOST for their estimators and subclasses of them, and None for any other."""
    for ancestor in type(estimator).__mro__:
        package = ancestor.__module__.partition(".")[0]
        if package in (LIGHTGBM, XGBOOST):
            return package
    return None


def declared_parameters(estimator: BaseEstimator) -> dict[str, object]:
    """Returns the default of each parameter that the constructors of the class and its ancestors name."""
    return _declared_by(type(estimator))  # type: ignore[arg-type]


@cache
def _declared_by(estimator_class: type) -> dict[str, object]:
    defaults: dict[str, object] = {}
    for ancestor in estimator_class.__mro__:
        constructor = vars(ancestor).get("__init__")
        if not inspect.isfunction(constructor):
            continue
        for parameter in list(inspect.signature(constructor).parameters.values())[1:]:
            if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                defaults.setdefault(parameter.name, parameter.default)
    return defaults


def spellings(estimator: BaseEstimator, name: str) -> list[str]:
    """Returns all the names that the estimator knows for a parameter, this one included."""
    library = library_of(estimator)
    if library is None:
        return [name]
    groups = _lightgbm_aliases() if library == LIGHTGBM else _XGBOOST_ALIASES
    for group in groups:
        if name in group:
            return group
    return [name]


def native_parameters(booster: BaseEstimator) -> set[str]:
    """Returns the names that the library behind the estimator reads."""
    if library_of(booster) == LIGHTGBM:
        return {name for group in _lightgbm_aliases() for name in group}
    return _read_by_xgboost(booster)


@cache
def _lightgbm_aliases() -> list[list[str]]:
    """Returns the names of each of LightGBM's parameters."""
    # LightGBM has no public list of its parameters.
    aliases = import_module("lightgbm.basic")._ConfigAliases._get_all_param_aliases()
    return list(aliases.values())


def _read_by_xgboost(booster: BaseEstimator) -> set[str]:
    """Returns the settings of an untrained model, since what XGBoost reads depends on the booster and objective."""
    deciding = ("booster", "objective", "tree_method", "updater", "quantile_alpha", "num_class")
    given = booster.get_xgb_params()
    params = {name: given[name] for name in deciding if given.get(name) is not None}
    # Older versions need `num_feature`, and newer ones warn of it.
    with warnings.catch_warnings(action="ignore"):
        untrained = import_module(XGBOOST).Booster(params | {"num_feature": 1, "validate_parameters": False})
        settings = json.loads(untrained.save_config())
    return {"verbosity", "eval_metric", *_settings_in(settings)}


def _settings_in(config: object) -> Iterator[str]:
    """Yields every key of XGBoost's saved config, at any depth."""
    if isinstance(config, list):
        for section in config:
            yield from _settings_in(section)
    elif isinstance(config, dict):
        for name, value in config.items():
            yield name
            yield from _settings_in(value)
