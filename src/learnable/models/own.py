"""Builds the scikit-learn models and selectors that a config names."""

from typing import Any

from sklearn.base import clone, is_classifier, is_regressor

from learnable.errors import UserError
from learnable.loading import Code, load


def own_model(seed: int, estimator: Code, name: str, kind: str) -> Any:
    model = _build(estimator, seed, f"models.{name}")
    if not {"classifier": is_classifier, "regressor": is_regressor}[kind](model):
        raise UserError(f"models.{name}.estimator: {type(model).__name__} is not a scikit-learn {kind}.")
    return model


def own_selector(training: Any, estimator: Code, name: str) -> Any:
    selector = _build(estimator, training.seed, f"selectors.{name}")
    if not hasattr(selector, "transform"):
        raise UserError(f"selectors.{name}.estimator: {type(selector).__name__} has no `transform`, so cannot select.")
    return selector


def with_number_keys(value: Any) -> Any:
    """A config's keys are text, and those of a `class_weight` must be numbers."""
    if isinstance(value, dict):
        return {int(key) if str(key).isdigit() else key: with_number_keys(inner) for key, inner in value.items()}
    return [with_number_keys(inner) for inner in value] if isinstance(value, list) else value


def _build(value: Any, seed: int, key: str) -> Any:
    """Code with `params` is an estimator to construct; code without is a function to pass on."""
    if isinstance(value, list):
        return [_build(inner, seed, key) for inner in value]
    if isinstance(value, dict):
        return with_number_keys({name: _build(inner, seed, key) for name, inner in value.items()})
    if not isinstance(value, Code):
        return value
    if "params" not in value.args:
        return load(value.target)
    maker, params = load(value.target), _build(value.args["params"], seed, key)
    try:
        is_object = hasattr(maker, "get_params") and not isinstance(maker, type)
        estimator = clone(maker).set_params(**params) if is_object else maker(**params)
        params = estimator.get_params()
    except (TypeError, ValueError, AttributeError) as error:
        raise UserError(f"{key}: {value.target} cannot be built as a scikit-learn estimator: {error}") from error
    unseeded = [name for name, given in params.items() if name.endswith("random_state") and given is None]
    return estimator.set_params(**dict.fromkeys(unseeded, seed))
