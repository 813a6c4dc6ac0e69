"""Finds the estimators inside an estimator, such as the steps of a pipeline."""

from collections.abc import Iterator
from typing import TypeGuard

from sklearn.base import BaseEstimator


def is_estimator(value: object) -> TypeGuard[BaseEstimator]:
    """Returns whether the value is an estimator, as opposed to its class or a plain value."""
    return hasattr(value, "get_params") and not isinstance(value, type)


def estimators_in(value: object) -> Iterator[BaseEstimator]:
    """Yields the estimator itself and all those among its parameters, at any depth."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from estimators_in(item)
    # `clone` does not copy a frozen estimator, so what is inside it is the user's and must not be changed.
    elif is_estimator(value) and type(value).__name__ != "FrozenEstimator":
        yield value
        yield from estimators_in(list(value.get_params(deep=False).values()))


def owner_of(model: BaseEstimator, path: str) -> tuple[BaseEstimator | None, str]:
    """Returns the estimator that a parameter such as `step__depth` belongs to, or None, and its name there."""
    prefix, _, name = path.rpartition("__")
    if not prefix:
        return model, name
    owner = model.get_params().get(prefix)
    return (owner if is_estimator(owner) else None), name
