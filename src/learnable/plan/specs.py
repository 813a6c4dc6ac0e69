"""What a job is told about a feature set, selector or model: its function and its own settings."""

from typing import Any

from learnable import catalog
from learnable.config.fields import natural_order
from learnable.config.schema import Charts, Direction, Model, Settings, Study
from learnable.config.variants import Variant

# The keys of `splits` that each protocol reads.
_SPLIT_KEYS = {
    "random": ["random_share"],
    "new_tickers": ["ticker_folds"],
    "unseen": ["ticker_folds", "later_share", "date_folds"],
    "matched": ["ticker_folds", "later_share", "date_folds", "price_tolerance"],
    "holdout": ["test_share", "gap"],
}


def protocol_spec(protocol: str, study: Study, settings: Settings) -> dict[str, Any]:
    args = {key: getattr(study.splits, key) for key in _SPLIT_KEYS[protocol]}
    if isinstance(study, Charts):
        args["seed"] = settings.seed
    return {"target": catalog.PROTOCOLS[study.task][protocol], "args": args}


def make_recipe(variant: Variant, study: Study, settings: Settings) -> dict[str, Any]:
    """All that it takes to fit a variant."""
    recipe: dict[str, Any] = {
        "features": feature_specs(variant.features, study, settings),
        "selector": selector_spec(variant.selector, settings),
        "model": model_spec(variant.model, settings),
        "scaler": study.scaler,
        "seed": settings.seed,
    }
    if isinstance(study, Direction):
        recipe["cv"] = {"splits": study.splits.cv_splits, "gap": study.splits.gap}
        recipe["screening"] = study.screening.model_dump()
    elif variant.selector == "all" and not recipe["model"]["needs_scaling"]:
        recipe["scaler"] = None
    return recipe


def _builtin(name: str, registry: dict[str, str]) -> dict[str, Any]:
    family, count = catalog.split_name(name)
    return {"name": name, "target": registry[family], "args": {} if count is None else {"count": count}}


def feature_specs(name: str, study: Study, settings: Settings) -> list[dict[str, Any]]:
    spec = _builtin(name, catalog.FEATURES[study.task])
    if isinstance(study, Direction):
        spec["args"] = study.technical.model_dump() | {"window": study.label.window}
    return [spec]


def selector_spec(name: str, settings: Settings) -> dict[str, Any]:
    return _builtin(name, catalog.SELECTORS)


def model_spec(name: str, settings: Settings) -> dict[str, Any]:
    model = settings.models.get(name) or Model()
    grid = {
        parameter: sorted({repr(v): v for v in map(_whole, values)}.values(), key=natural_order)
        for parameter, values in model.grid.items()
        if values
    }
    params = {parameter: _whole(value) for parameter, value in model.params.items()}
    return {"name": name, "params": params, "grid": grid, **catalog.MODELS[name]._asdict()}


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value
