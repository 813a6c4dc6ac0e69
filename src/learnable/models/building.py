"""Builds a variant's model and its grid, and checks their parameters."""

from collections.abc import Callable
from functools import partial

from sklearn import get_config, set_config
from sklearn.base import BaseEstimator
from sklearn.model_selection import ParameterGrid

from learnable.core.errors import blaming
from learnable.models.failures import explained
from learnable.models.no_effect import refuse_no_effect
from learnable.models.own import own_model
from learnable.models.parameters import refuse_synonyms, refuse_unread_keywords, set_parameters, with_number_keys
from learnable.models.specs import Fitting, Point
from learnable.usercode.loading import Code


def _new_model(spec: Fitting) -> BaseEstimator:
    if isinstance(spec.estimator, Code):
        return own_model(spec.seed, spec.estimator, spec.name, spec.kind)
    return spec.estimator(spec.seed)


def make_model(spec: Fitting, point: Point | None = None) -> BaseEstimator:
    """Returns a new, unfitted model with the config's `params`, at a point of its grid."""
    model = _new_model(spec)
    set_parameters(model, with_number_keys(spec.params), f"models.{spec.name}.params")
    return set_parameters(model, point or {}, f"models.{spec.name}.grid")


def checked_grid(spec: Fitting) -> list[Point]:
    """Returns the points of the grid: one empty point if there is none. Refuses a parameter that would be ignored."""
    setting = f"models.{spec.name}"
    with blaming(setting), explained(setting):
        grid = list(ParameterGrid(with_number_keys(spec.grid)))
        models = [make_model(spec, point) for point in grid]
        # A user's model is built with its `params`.
        fixed = spec.estimator.args["params"] if isinstance(spec.estimator, Code) else spec.params
        refuse_synonyms(models[0], [*fixed, *spec.grid])
        refuse_unread_keywords(models, setting)
        if not spec.own:
            settings = {name: f"{setting}.params.{name}" for name in spec.params}
            settings |= {name: f"{setting}.grid.{name}" for name in spec.grid}
            refuse_no_effect(models, settings)
    return grid


def thread_initializer(spec: Fitting) -> Callable[[], None]:
    """Returns a function that gives another thread this one's scikit-learn settings, which each thread has apart."""
    # Building the model imports the user's file, which may call `set_config`.
    _new_model(spec)
    return partial(set_config, **get_config())
