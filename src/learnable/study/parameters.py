"""Gives a model's parameters one spelling, so that writing 1.0 for 1 refits nothing."""

from collections.abc import Mapping

from learnable.config.fields import as_target, sorted_once
from learnable.usercode.loading import Code

# In scikit-learn at large, 1 and 1.0 can differ: for `max_features` one is a count and the other a share. For these
# parameters they never do, and for a built-in model they never do.
_ALWAYS_REAL = {"C", "alpha", "gamma", "learning_rate", "tol", "subsample"}


def built_in_params(params: Mapping[str, object]) -> dict[str, object]:
    """Returns a built-in model's `params`."""
    return {name: _whole(value) for name, value in params.items()}


def spelled_grid(grid: Mapping[str, list[object]], is_built_in: bool) -> dict[str, list[object]]:
    """Returns the grid with each value once and in order, and with no parameter that has none."""
    return {
        name: sorted_once([_whole(value) if is_built_in else _real(name, value) for value in values])
        for name, values in grid.items()
        if values
    }


def own_estimator(target: object, params: Mapping[str, object]) -> Code:
    """Returns the user's class with its `params`, as code that is yet to be built."""
    return Code(target, {"params": {name: _real(name, _with_code(value)) for name, value in params.items()}})


def _with_code(value: object) -> object:
    """Returns a parameter's value with the classes and functions that it names, at any depth, marked as code."""
    if isinstance(value, list):
        return [_with_code(inner) for inner in value]
    if not isinstance(value, dict):
        return value
    if isinstance(value.get("estimator"), str):
        return own_estimator(as_target(value["estimator"]), value.get("params") or {})
    if isinstance(value.get("function"), str):
        return Code(as_target(value["function"]))
    return {name: _with_code(inner) for name, inner in value.items()}


def _whole(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _real(name: str, value: object) -> object:
    return float(value) if name in _ALWAYS_REAL and type(value) is int else value
