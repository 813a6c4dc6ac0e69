"""Turns a study's settings into the spec of each stage. It imports no numerical library."""

import json
from pathlib import Path
from typing import Any

from learnable.config.fields import as_target, natural_order
from learnable.config.sections import Model
from learnable.config.study import NO_MODEL, READING, Variant, is_yahoo
from learnable.core.errors import UserError
from learnable.data.yahoo.snapshot import Snapshot
from learnable.features.specs import FeatureSet
from learnable.models import MODELS, SELECTORS, Estimator
from learnable.models.specs import Fitting, Selection
from learnable.registry import built_in, split_name
from learnable.splits import PROTOCOLS, protocols_for
from learnable.study.settings import Settings
from learnable.study.specs import Scoring, Trial
from learnable.tasks import TASKS
from learnable.usercode.docstrings import first_line
from learnable.usercode.loading import Code

# In scikit-learn at large, 1 and 1.0 can differ: for `max_features` one is a count and the other a share.
_ALWAYS_REAL = {"C", "alpha", "gamma", "learning_rate", "tol", "subsample"}
# Lists of variants, and what only changes how a result is shown.
_NO_NEW_TRY = "features selectors models protocols extra_variants baselines sweep signals snapshot backtest".split()  # noqa: SIM905
SIMULATED = "a SIMULATED market"
_OWN_MODEL = Estimator("learnable.models.own:own_model", "your own model")


class Recipes:
    def __init__(self, name: str, settings: Settings) -> None:
        self.name, self.settings, self.study = name, settings, settings.studies[name]
        self.task, self.variants = TASKS[self.study.task], self.study.variants()
        # A name of the user's hides a built-in one, so that a new built-in breaks no config.
        own_models = [name for name, model in settings.models.items() if model.estimator is not None]
        self._own = {*settings.features, *settings.selectors, *own_models}
        self.parts = list(dict.fromkeys(part for variant in self.variants for part in variant.parts))
        self.protocols = list(dict.fromkeys(variant.protocol for variant in self.variants))
        self.prices = self.task.prices.bind(self.study)
        self.samples: tuple[Code, bool | None] = (
            self.task.samples.bind(self.study, **self.study.sample_args()),
            self.task.each_series,
        )
        self.snapshot: Snapshot | None = None
        if any(is_yahoo(source) for _, source in self.study.sources()):
            try:
                self.snapshot = Snapshot.of_study(name, self.study.snapshot)
            except UserError as error:
                error.setting = f"studies.{name}.snapshot"
                raise

    def download(self) -> Code:
        assert self.snapshot
        args = {"folder": str(self.snapshot.folder), "fill": self.task.download.bind(self.study)}
        return Code("learnable.data.yahoo.download:fill_snapshot", args)

    def features(self, name: str) -> FeatureSet:
        compute = self.task.features.bind(self.study)
        if own := self.settings.features.get(name):
            return FeatureSet(name, Code(own.function, own.params), compute, True, tuple(own.reads), own.panel)
        if self.study.is_extra(name):
            return FeatureSet(name, Code("learnable.features.signals:from_extra", {"name": name}), compute)
        return FeatureSet(name, built_in(name, self.task.feature_sets, **self.study.feature_args(name)), compute)

    def folds(self, name: str) -> Code:
        known = vars(self.study.splits) | {"seed": self.study.seed}
        protocol = protocols_for(self.study.splits)[name]
        return Code(protocol.target, {key: known[key] for key in protocol.keys.split()})

    def selection(self, variant: Variant) -> Selection:
        if own := self.settings.selectors.get(variant.selector):
            args = {"estimator": _estimator(own.estimator, own.params), "name": variant.selector}
            selector = Code("learnable.models.own:own_selector", args)
        else:
            selector = built_in(variant.selector, SELECTORS)
        if variant.model == NO_MODEL:
            return Selection(
                variant.parts, "all", selector, Code(self.task.signal), None, False, False, self.study.seed
            )
        shared = self.task.shares_selection
        scaled = shared or variant.selector != "all" or self._entry(variant.model).needs_scaling
        scaler, tuned = self.study.scaler if scaled else None, shared or bool(self.fitting(variant).grid)
        prepare = self.task.prepare.bind(self.study)
        own_parts = [part for part in variant.parts if part in self.settings.features or self.study.is_extra(part)]
        return Selection(
            parts=variant.parts,
            name=variant.selector,
            selector=selector,
            prepare=prepare,
            scaler=scaler,
            tuned=tuned,
            shared=shared,
            seed=self.study.seed,
            own_selector=own is not None,
            own_parts=tuple(own_parts),
        )

    def shards(self, model: str) -> int:
        return 1 if model == NO_MODEL else self.task.shards

    def _entry(self, model: str) -> Estimator:
        return _OWN_MODEL if self.settings.models.get(model, Model()).estimator is not None else MODELS[model]

    def fitting(self, variant: Variant) -> Fitting:
        name = variant.model
        if name == NO_MODEL:
            unfitted = Code("learnable.models.signals:as_it_is")
            return Fitting(name, unfitted, {}, {}, unfitted, unfitted, False, self.study.seed)
        model, entry = self.settings.models.get(name) or Model(), self._entry(name)
        spell = _real if entry is _OWN_MODEL else _whole
        grid = {
            key: sorted({repr(spell(key, value)): spell(key, value) for value in values}.values(), key=natural_order)
            for key, values in model.grid.items()
            if values
        }
        if entry is not _OWN_MODEL:
            estimator, params = Code(entry.target), {key: _whole(key, value) for key, value in model.params.items()}
        else:
            args = {"estimator": _estimator(model.estimator, model.params), "name": name, "kind": self.task.estimators}
            estimator, params = Code(entry.target, args), {}
        importance = entry.has_importance and PROTOCOLS[variant.protocol].out_of_time and variant.role != "sweep"
        return Fitting(
            name=name,
            estimator=estimator,
            params=params,
            grid=grid,
            grid_runner=Code(entry.grid_runner),
            learn=Code(self.task.learn),
            importance=importance,
            seed=self.study.seed,
            own=entry is _OWN_MODEL,
        )

    def trials(self) -> list[Trial | None]:
        return [self._trial(v) if PROTOCOLS[v.protocol].out_of_time else None for v in self.variants]

    def _trial(self, variant: Variant) -> Trial:
        """Only what the user has set counts, so that a release with more settings adds no try."""
        own, fitting = self.settings, self.fitting(variant)
        elsewhere = {key for other in protocols_for(self.study.splits).values() for key in other.keys.split()}
        unused = {
            "splits": elsewhere - self.folds(variant.protocol).args.keys(),
            # The user's own label counts by its values.
            "label": {"function"},
            # It changes only variants with the user's columns, and those count by the order of their scores.
            "screening": {"own"},
        }
        ignored: Any = dict.fromkeys([*READING, *_NO_NEW_TRY, *(key for key, _ in self.study.sources())], True)
        settings = _without_empty(self.study.model_dump(exclude=ignored | unused, exclude_defaults=True))
        parts = [*variant.parts, variant.selector, variant.model]
        named = [*self.task.feature_sets, *SELECTORS, *MODELS, NO_MODEL]
        parts = [part if {part, split_name(part)[0]} & set(named) and part not in self._own else "" for part in parts]
        definition = [parts, variant.protocol, fitting.params, fitting.grid, own.seed, settings]
        text = json.dumps(definition, sort_keys=True, default=lambda value: getattr(value, "isoformat", str)())
        return Trial(self.name, self.study.task, variant, text, "" in parts)

    def scoring(self) -> Scoring:
        source = source_name(self.study.prices, self.snapshot)
        tables = self.task.tables.bind(self.study, statistics=self.settings.statistics)
        return Scoring(self.variants, self.trials(), tables, (self.task.figures,), source, self._glossary())

    def _glossary(self) -> dict[str, str]:
        listed = [variant for variant in self.variants if variant.role != "sweep"]
        selectors = [variant.selector for variant in listed]
        used: list[tuple[list[str], Any]] = [
            ([part for variant in listed for part in variant.parts], self.task.feature_sets),
            ([variant.model for variant in listed if variant.model != NO_MODEL], MODELS),
            (selectors if set(selectors) != {"all"} else [], SELECTORS),
        ]
        return dict(
            (family, registry[family].meaning)
            if family in registry and name not in self._own
            else (name, self._describe(name))
            for names, registry in used
            for name in names
            for family in [name if name in registry else split_name(name)[0]]
        )

    def _describe(self, name: str) -> str:
        own = self.settings
        codes = [own.features[name].function] if name in own.features else []
        codes += [section[name].estimator for section in (own.models, own.selectors) if name in section]
        return (first_line(codes[0]) or "your own") if codes else "from your own table, as it was known on each day"


def source_name(prices: Any, snapshot: Snapshot | None = None) -> str:
    if not isinstance(prices, str):
        return "a frame"
    names = {"simulated": SIMULATED, "sample": "the NASDAQ Composite (sample data)"}
    names["yahoo"] = f"Yahoo Finance (snapshot {snapshot and snapshot.folder.name})"
    return names.get(prices, "/".join(Path(prices).parts[-2:]) or prices)


def _without_empty(settings: Any) -> Any:
    if not isinstance(settings, dict):
        return settings
    return {key: kept for key, value in settings.items() if (kept := _without_empty(value)) != {}}


def _estimator(target: Any, params: dict[str, Any]) -> Code:
    return Code(target, {"params": {name: _real(name, _nested(value)) for name, value in params.items()}})


def _nested(value: Any) -> Any:
    """Marks the classes and functions in a config's `params`, at any depth, as code."""
    if isinstance(value, list):
        return [_nested(inner) for inner in value]
    if not isinstance(value, dict):
        return value
    if isinstance(value.get("estimator"), str):
        return _estimator(as_target(value["estimator"]), value.get("params") or {})
    if isinstance(value.get("function"), str):
        return Code(as_target(value["function"]))
    return {name: _nested(inner) for name, inner in value.items()}


def _whole(parameter: str, value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _real(parameter: str, value: Any) -> Any:
    return float(value) if parameter in _ALWAYS_REAL and type(value) is int else value
