"""Builds the scikit-learn models and selectors that a config names."""

from collections.abc import Mapping

from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor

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
from learnable.models.selectors import Training
from learnable.usercode.loading import Code, load

_NOT_BUILT = "it cannot be built as a scikit-learn estimator. That failed"


def own_model(seed: int, estimator: Code, name: str, kind: str) -> BaseEstimator:
    """Returns a new, unfitted model. `kind` is "classifier" or "regressor"."""
    setting = f"models.{name}"
    is_of_kind = is_classifier if kind == "classifier" else is_regressor
    with blaming(setting), explained(setting, _NOT_BUILT):
        model = _construct(estimator, seed, setting)
        if not is_of_kind(model):
            raise UserError(
                f"{type(model).__name__} is not a scikit-learn {kind}.",
                f"Name one, or derive yours from {kind.title()}Mixin and BaseEstimator.",
                setting=f"{setting}.estimator",
            )
    return model


def own_selector(training: Training, estimator: Code, name: str) -> BaseEstimator:
    """Returns a new, unfitted selector."""
    setting = f"selectors.{name}"
    with blaming(setting), explained(setting, _NOT_BUILT):
        selector = _construct(estimator, training.seed, setting)
        refuse_unread_keywords([selector], setting)
    if not hasattr(selector, "transform"):
        raise UserError(
            f"{type(selector).__name__} has no `transform`, so cannot select.",
            "Name a scikit-learn transformer.",
            setting=f"{setting}.estimator",
        )
    return selector


def _build(value: object, seed: int, setting: str) -> object:
    """Returns a parameter's value, with all the code that it names loaded or built."""
    if isinstance(value, Code):
        # With `params` it is an estimator to construct, and without, a function to pass on.
        if "params" in value.args:
            return _construct(value, seed, setting)
        return load(value.target)
    # A named tuple is left as it is.
    if type(value) is list or type(value) is tuple:
        return type(value)(_build(inner, seed, setting) for inner in value)
    if isinstance(value, dict):
        return _build_each(value, seed, setting)
    if is_estimator(value):
        # Given from Python. Fitting must not change the user's object.
        return clone(value)
    return value


def _build_each(values: Mapping[str, object], seed: int, setting: str) -> dict[str, object]:
    """Returns the mapping with each value built."""
    return with_number_keys({name: _build(value, seed, setting) for name, value in values.items()})


def _construct(code: Code, seed: int, setting: str) -> BaseEstimator:
    """Returns the estimator that the code names, with its `params`, and the seed wherever it has none."""
    maker = load(code.target)
    params = _build_each(code.args["params"], seed, setting)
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
