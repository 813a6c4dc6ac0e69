"""Builds the scikit-learn models and selectors that a config names."""

from typing import Any

from sklearn.base import clone, is_classifier, is_regressor

from learnable.core.errors import UserError, blaming
from learnable.models.failures import explained
from learnable.models.nesting import is_estimator
from learnable.models.parameters import (
    refuse_dropped_keywords,
    refuse_synonyms,
    refuse_unread_keywords,
    set_parameters,
    settle_aliases,
    with_number_keys,
)
from learnable.usercode.loading import Code, load

_NOT_BUILT = "it cannot be built as a scikit-learn estimator. That failed"


def own_model(seed: int, estimator: Code, name: str, kind: str) -> Any:
    """Returns a new, unfitted model. `kind` is "classifier" or "regressor"."""
    setting = f"models.{name}"
    is_of_kind = is_classifier if kind == "classifier" else is_regressor
    with blaming(setting), explained(setting, _NOT_BUILT):
        model = _build(estimator, seed, setting)
        if not is_of_kind(model):
            raise UserError(
                f"{type(model).__name__} is not a scikit-learn {kind}.",
                f"Name one, or derive yours from {kind.title()}Mixin and BaseEstimator.",
                setting=f"{setting}.estimator",
            )
    return model


def own_selector(training: Any, estimator: Code, name: str) -> Any:
    """Returns a new, unfitted selector."""
    setting = f"selectors.{name}"
    with blaming(setting), explained(setting, _NOT_BUILT):
        selector = _build(estimator, training.seed, setting)
        refuse_unread_keywords([selector], setting)
    if not hasattr(selector, "transform"):
        raise UserError(
            f"{type(selector).__name__} has no `transform`, so cannot select.",
            "Name a scikit-learn transformer.",
            setting=f"{setting}.estimator",
        )
    return selector


def _build(value: Any, seed: int, setting: str) -> Any:
    """Code with `params` is an estimator to construct; code without is a function to pass on."""
    if isinstance(value, Code):
        if "params" in value.args:
            return _construct(value, seed, setting)
        return load(value.target)
    if type(value) in (list, tuple):
        return type(value)(_build(inner, seed, setting) for inner in value)
    if isinstance(value, dict):
        return with_number_keys({name: _build(inner, seed, setting) for name, inner in value.items()})
    if is_estimator(value):
        # Given from Python. Fitting must not change the user's object.
        return clone(value)
    return value


def _construct(code: Code, seed: int, setting: str) -> Any:
    maker = load(code.target)
    params = _build(code.args["params"], seed, setting)
    if is_estimator(maker):
        estimator = clone(maker)
        settle_aliases(estimator)
        set_parameters(estimator, params, f"{setting}.params")
    else:
        estimator = maker(**params)
        settle_aliases(estimator)
    if isinstance(maker, type):
        refuse_dropped_keywords(estimator, params, f"{setting}.params")
    refuse_synonyms(estimator, params)
    held = estimator.get_params()
    unseeded = [name for name, given in held.items() if name.endswith("random_state") and given is None]
    return set_parameters(estimator, dict.fromkeys(unseeded, seed))
