"""What a job is told about a protocol, feature set, selector or model: its function and its own settings."""

from typing import Any

from learnable import catalog
from learnable.config.fields import as_target, natural_order
from learnable.config.schema import Charts, Direction, Model, Settings, Study
from learnable.config.variants import Variant

# The keys of `splits` that each protocol reads.
_SPLIT_KEYS = {
    "random": ["random_share"],
    "new_tickers": ["ticker_folds"],
    "unseen": ["ticker_folds", "later_share", "date_folds"],
    "matched": ["ticker_folds", "later_share", "date_folds", "price_tolerance"],
    "holdout": ["test_share", "gap"],
    "walk_forward": ["test_share", "gap", "refit_days"],
}
# In scikit-learn at large, 1 and 1.0 can differ: for `max_features` one is a count and the other a share.
_ALWAYS_REAL = {"C", "alpha", "gamma", "learning_rate", "tol", "subsample"}


def protocol_spec(protocol: str, study: Study, settings: Settings) -> dict[str, Any]:
    args = {key: getattr(study.splits, key) for key in _SPLIT_KEYS[protocol]}
    if isinstance(study, Charts):
        args["seed"] = settings.seed
    return {"target": catalog.PROTOCOLS[study.task][protocol], "args": args}


def make_recipe(variant: Variant, study: Study, settings: Settings) -> dict[str, Any]:
    """All that it takes to fit a variant."""
    model = model_spec(variant.model, settings)
    recipe: dict[str, Any] = {
        "features": feature_specs(variant.features, study, settings),
        "selector": selector_spec(variant.selector, settings),
        "model": model,
        "scaler": study.scaler,
        "seed": settings.seed,
        "importance": model["has_importance"] and variant.protocol not in catalog.IN_PERIOD,
    }
    if isinstance(study, Direction):
        recipe["cv"] = {"splits": study.splits.cv_splits, "gap": study.splits.gap}
        recipe["screening"] = study.screening.model_dump()
    elif variant.selector == "all" and not model["needs_scaling"]:
        recipe["scaler"] = None
    return recipe


def _builtin(name: str, registry: dict[str, str]) -> dict[str, Any]:
    family, count = catalog.split_name(name)
    return {"name": name, "target": registry[family], "args": {} if count is None else {"count": count}}


def feature_specs(names: str, study: Study, settings: Settings) -> list[dict[str, Any]]:
    """A user's own feature set has `params`, where a built-in one has `args`."""
    specs = []
    for name in names.split("+"):
        if own := settings.features.get(name):
            spec = {"name": name, "target": own.function, "params": own.params, "reads": own.reads}
        else:
            spec = _builtin(name, catalog.FEATURES[study.task])
            if isinstance(study, Direction):
                spec["args"] = study.technical.model_dump() | {"window": study.label.window}
        specs.append(spec)
    return specs


def selector_spec(name: str, settings: Settings) -> dict[str, Any]:
    if own := settings.selectors.get(name):
        args = {"estimator": _estimator(own.model_dump()), "name": name}
        return {"name": name, "target": "learnable.models.own:own_selector", "args": args}
    return _builtin(name, catalog.SELECTORS)


def model_spec(name: str, settings: Settings) -> dict[str, Any]:
    model = settings.models.get(name) or Model()
    spell = _real if model.estimator else _whole
    grid = {
        parameter: sorted({repr(spell(parameter, v)): spell(parameter, v) for v in values}.values(), key=natural_order)
        for parameter, values in model.grid.items()
        if values
    }
    if model.estimator:
        args = {"estimator": _estimator({"estimator": model.estimator, "params": model.params}), "name": name}
        own = catalog.Model("learnable.models.own:own_model")
        return {"name": name, "args": args, "params": {}, "grid": grid, **own._asdict()}
    params = {parameter: _whole(parameter, value) for parameter, value in model.params.items()}
    return {"name": name, "args": {}, "params": params, "grid": grid, **catalog.MODELS[name]._asdict()}


def _estimator(value: Any) -> Any:
    """Marks the classes and functions in a config's `params`, at any depth, as targets."""
    if isinstance(value, list):
        return [_estimator(inner) for inner in value]
    if not isinstance(value, dict):
        return value
    if isinstance(value.get("estimator"), str):
        params = {name: _real(name, _estimator(inner)) for name, inner in (value.get("params") or {}).items()}
        return {"target": as_target(value["estimator"]), "params": params}
    if isinstance(value.get("function"), str):
        return {"target": as_target(value["function"])}
    return {str(name): _estimator(inner) for name, inner in value.items()}


def _whole(parameter: str, value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _real(parameter: str, value: Any) -> Any:
    return float(value) if parameter in _ALWAYS_REAL and type(value) is int else value
