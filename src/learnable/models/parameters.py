"""Sets an estimator's parameters under any of their names, and refuses names that nothing would read."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import cast

from sklearn.base import BaseEstimator, clone

from learnable.core.errors import UserError, suggest
from learnable.models.boosters import declared_parameters, library_of, native_parameters, spellings
from learnable.models.nesting import estimators_in, is_estimator, owner_of


def with_number_keys[T](value: T) -> T:
    """Returns the value with keys such as "1" as numbers. A config's keys are text, and a `class_weight`'s are not."""
    if isinstance(value, dict):
        return cast(T, {_as_number(key): with_number_keys(inner) for key, inner in value.items()})
    if isinstance(value, list):
        return cast(T, [with_number_keys(inner) for inner in value])
    return value


def _as_number(key: object) -> object:
    """Returns a key that is all digits as a number, and any other as it is."""
    return int(str(key)) if str(key).isdigit() else key


def set_parameters(model: BaseEstimator, params: Mapping[str, object], setting: str = "") -> BaseEstimator:
    """Returns the model, with the parameters set. `setting` is where the config gives them."""
    # Outer ones first, since they may replace the step that an inner one belongs to.
    for depth in sorted({path.count("__") for path in params}):
        level: dict[str, object] = {}
        for path, value in params.items():
            if path.count("__") == depth:
                level |= _under_every_name(model, path, _unshared(value), setting)
        model.set_params(**level)
    return model


def _unshared(value: object) -> object:
    """Returns the value with any estimator in it copied, since every fit must get its own."""
    if not any(is_estimator(inner) for inner in estimators_in(value)):
        return value
    copied = clone(value, safe=False)
    settle_aliases(copied)
    return copied


def _under_every_name(model: BaseEstimator, path: str, value: object, setting: str) -> dict[str, object]:
    """Returns the value under each name that the model holds for the parameter. Refuses an unknown one.

    Given two names for one parameter, a booster reads just one, and that may be the one left at its default.
    """
    owner, name = owner_of(model, path)
    if owner is not None and library_of(owner) is not None:
        held = owner.get_params(deep=False)
        prefix = path.removesuffix(name)
        names = [other for other in spellings(owner, name) if other == name or other in held]
        return {prefix + other: value for other in names}
    known = model.get_params()
    if path not in known and name not in _unlisted_parameters(owner):
        raise _unknown(model, known, path, f"{setting}.{path}")
    return {path: value}


def _unlisted_parameters(owner: BaseEstimator | None) -> Iterable[str]:
    """Returns the constructor's parameters: some libraries' `get_params` leaves out what is at its default."""
    return [] if owner is None else declared_parameters(owner)


def settle_aliases(model: BaseEstimator) -> None:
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


def _keywords_of(booster: BaseEstimator) -> list[str]:
    """Returns the names of what the booster took through `**kwargs`."""
    declared = declared_parameters(booster)
    return [name for name in booster.get_params(deep=False) if name not in declared]


def refuse_synonyms(model: BaseEstimator, paths: Iterable[str], setting: str = "") -> None:
    """Refuses two names for one parameter, of which only one could count."""
    for first, second in combinations(dict.fromkeys(paths), 2):
        first_step, _, _ = first.rpartition("__")
        second_step, _, second_name = second.rpartition("__")
        if first_step != second_step:
            continue
        owner, first_name = owner_of(model, first)
        if second_name in spellings(owner, first_name):
            raise _given_twice(first, second, setting)


def refuse_unread_keywords(models: list[BaseEstimator], setting: str) -> None:
    """Refuses a keyword that a booster swallows, and reads at no point of a grid. `models` has one for each point."""
    read: set[str] = set()
    unread: dict[str, tuple[BaseEstimator, set[str]]] = {}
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


def refuse_dropped_keywords(estimator: BaseEstimator, names: Iterable[str], setting: str) -> None:
    """Refuses what a constructor took through `**kwargs` and does not report: `clone` would lose it."""
    known = [*estimator.get_params(), *declared_parameters(estimator)]
    for name in names:
        if name not in known:
            raise _unknown(estimator, known, name, f"{setting}.{name}")


def _unknown(estimator: BaseEstimator, known: Iterable[str], name: str, setting: str) -> UserError:
    problem = f"{type(estimator).__name__} has no such parameter as '{name}'."
    return UserError(problem, suggest(name, dict.fromkeys(known)), setting=setting)


def _given_twice(first: str, second: str, setting: str) -> UserError:
    return UserError(f"{first} and {second} are two names for one parameter.", "Keep one of them.", setting=setting)
