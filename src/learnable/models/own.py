"""Builds the scikit-learn classifiers and selectors that a config names."""

from typing import Any

from sklearn.base import is_classifier

from learnable.errors import UserError
from learnable.loading import load


def own_model(seed: int, estimator: dict[str, Any], name: str) -> Any:
    model = _build(with_number_keys(estimator), seed, f"models.{name}")
    if not is_classifier(model):
        raise UserError(f"models.{name}.estimator: {type(model).__name__} is not a scikit-learn classifier.")
    return model


def own_selector(training: Any, estimator: dict[str, Any], name: str) -> Any:
    selector = _build(estimator, training.seed, f"selectors.{name}")
    if not hasattr(selector, "transform"):
        raise UserError(f"selectors.{name}.estimator: {type(selector).__name__} has no `transform`, so cannot select.")
    return selector


def with_number_keys(value: Any) -> Any:
    """Settings travel as JSON, which makes the keys of a `class_weight` into text."""
    if isinstance(value, dict):
        return {int(key) if key.isdigit() else key: with_number_keys(inner) for key, inner in value.items()}
    return [with_number_keys(inner) for inner in value] if isinstance(value, list) else value


def _build(value: Any, seed: int, key: str) -> Any:
    """A `target` with `params` is an estimator to construct; one without is a function to pass on."""
    if isinstance(value, list):
        return [_build(inner, seed, key) for inner in value]
    if not isinstance(value, dict):
        return value
    if "target" not in value:
        return {name: _build(inner, seed, key) for name, inner in value.items()}
    if "params" not in value:
        return load(value["target"])
    try:
        estimator = load(value["target"])(**_build(value["params"], seed, key))
        params = estimator.get_params()
    except (TypeError, AttributeError) as error:
        raise UserError(f"{key}: {value['target']} cannot be built as a scikit-learn estimator: {error}") from error
    unseeded = [name for name, given in params.items() if name.endswith("random_state") and given is None]
    return estimator.set_params(**dict.fromkeys(unseeded, seed))
