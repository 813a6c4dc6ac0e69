"""Sets an estimator's parameters under any of their names, and refuses names that nothing would read."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any

from sklearn.base import clone

from learnable.core.errors import UserError, suggest
from learnable.models.boosters import declared_parameters, library_of, native_parameters, spellings
from learnable.models.nesting import estimators_in, is_estimator, owner_of


def with_number_keys(value: Any) -> Any:
    """Returns the value with keys such as "1" as numbers. A config's keys are text, and a `class_weight`'s are not."""
    if isinstance(value, dict):
        return {int(key) if str(key).isdigit() else key: with_number_keys(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [with_number_keys(inner) for inner in value]
    return value


def set_parameters(model: Any, params: Mapping[str, Any], setting: str = "") -> Any:
    """Returns the model, with the parameters set. `setting` is where the config gives them."""
    # Outer ones first, since they may replace the step that an inner one belongs to.
    for depth in sorted({path.count("__") for path in params}):
        level: dict[str, Any] = {}
        for path, value in params.items():
            if path.count("__") == depth:
                level |= _under_every_name(model, path, _unshared(value), setting)
        model.set_params(**level)
    return model


def _unshared(value: Any) -> Any:
    """A grid's value may be an estimator, which every fit must get afresh."""
    if not any(is_estimator(inner) for inner in estimators_in(value)):
        return value
    copied = clone(value, safe=False)
    settle_aliases(copied)
    return copied


def _under_every_name(model: Any, path: str, value: Any, setting: str) -> dict[str, Any]:
    """Given two names for one parameter, a booster reads just one, and that may be the one left at its default."""
    owner, name = owner_of(model, path)
    if library_of(owner) is not None:
        held = owner.get_params(deep=False)
        prefix = path.removesuffix(name)
        return {prefix + other: value for other in spellings(owner, name) if other == name or other in held}
    known = model.get_params()
    if path not in known and name not in _unlisted_parameters(owner):
        raise _unknown(model, known, path, f"{setting}.{path}")
    return {path: value}


def _unlisted_parameters(owner: Any) -> Iterable[str]:
    """Some libraries' `get_params` leaves out what is at its default."""
    return [] if owner is None else declared_parameters(owner)


def settle_aliases(model: Any) -> None:
    """Gives each alias that a booster in the model was built with to the parameter that it stands for."""
    for booster in filter(library_of, estimators_in(model)):
        defaults = declared_parameters(booster)
        for alias in _keywords_of(booster):
            held = booster.get_params(deep=False)
            for other in spellings(booster, alias):
                is_set = other in held and (other not in defaults or held[other] != defaults[other])
                if is_set and held[other] != held[alias]:
                    raise _given_twice(alias, other, "")
            set_parameters(booster, {alias: held[alias]})


def _keywords_of(booster: Any) -> list[str]:
    """What it took through `**kwargs`."""
    declared = declared_parameters(booster)
    return [name for name in booster.get_params(deep=False) if name not in declared]


def refuse_synonyms(model: Any, paths: Iterable[str], setting: str = "") -> None:
    """Refuses two names for one parameter, of which only one could count."""
    for first, second in combinations(dict.fromkeys(paths), 2):
        if first.rpartition("__")[0] == second.rpartition("__")[0]:
            owner, name = owner_of(model, first)
            if second.rpartition("__")[2] in spellings(owner, name):
                raise _given_twice(first, second, setting)


def refuse_unread_keywords(models: list[Any], setting: str) -> None:
    """Refuses a keyword that a booster swallows, and reads at no point of a grid. `models` has one for each point."""
    read: set[str] = set()
    unread: dict[str, tuple[Any, set[str]]] = {}
    for booster in filter(library_of, estimators_in(models)):
        keywords = _keywords_of(booster)
        native = native_parameters(booster) if keywords else set()
        for name in keywords:
            # With the library, since a keyword of LightGBM's does nothing in an XGBoost beside it.
            key = f"{library_of(booster)}:{name}"
            if name in native:
                read.add(key)
            else:
                unread[key] = (booster, native)
    for key, (booster, native) in unread.items():
        if key not in read:
            known = [*declared_parameters(booster), *sorted(native)]
            raise _unknown(booster, known, key.partition(":")[2], setting)


def refuse_dropped_keywords(estimator: Any, names: Iterable[str], setting: str) -> None:
    """Refuses what a constructor took through `**kwargs` and does not report: `clone` would lose it."""
    known = [*estimator.get_params(), *declared_parameters(estimator)]
    for name in names:
        if name not in known:
            raise _unknown(estimator, known, name, f"{setting}.{name}")


def _unknown(estimator: Any, known: Iterable[str], name: str, setting: str) -> UserError:
    problem = f"{type(estimator).__name__} has no such parameter as '{name}'."
    return UserError(problem, suggest(name, dict.fromkeys(known)), setting=setting)


def _given_twice(first: str, second: str, setting: str) -> UserError:
    return UserError(f"{first} and {second} are two names for one parameter.", "Keep one of them.", setting=setting)
