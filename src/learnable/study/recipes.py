"""Turns a study's settings into the spec of each stage."""

import json
from collections.abc import Iterable
from functools import partial

from learnable.config.sections import Model
from learnable.config.study import READING, is_yahoo
from learnable.core.errors import blaming
from learnable.core.variants import ALL_DATES, NO_MODEL, Variant, set_of_batch, signal_variant, split_name
from learnable.core.wording import counted
from learnable.data.yahoo.snapshot import Snapshot
from learnable.features.formulas.listing import Formula
from learnable.features.formulas.operators import GROUPS
from learnable.features.formulas.parsing import parse
from learnable.features.specs import FeatureSet, one_column
from learnable.models.built_in import MODEL_MEANINGS, MODELS, SELECTOR_MEANINGS, built_in_selector
from learnable.models.specs import Fitting, Selection
from learnable.splits.protocols import protocols_of
from learnable.study.formulas import as_signals, in_batches, set_in_batches
from learnable.study.parameters import built_in_params, own_estimator, spelled_grid
from learnable.study.settings import Settings
from learnable.study.source_names import source_marks, source_name
from learnable.study.specs import (
    Downloading,
    Featuring,
    Following,
    PlaceboTest,
    Preparing,
    Scoring,
    Searching,
    Shuffling,
    Splitting,
    Trial,
)
from learnable.tasks.built_in import TASKS
from learnable.tasks.task import AnyTask
from learnable.usercode.docstrings import first_line
from learnable.usercode.loading import Code

# The lists of variants, and what only changes how a result is shown.
_NO_NEW_TRY = (
    *("features", "selectors", "models", "protocols", "extra_variants", "baselines", "sweep", "signals"),
    *("snapshot", "backtest"),
)


class Recipes:
    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self.settings = settings
        self.study = settings.studies[name]
        self.task = TASKS[self.study.task](self.study)
        self._protocols = protocols_of(type(self.study.splits))
        listed = self.study.protocols if self.study.fits_models else [ALL_DATES]
        self.protocols = [protocol for protocol in self._protocols if protocol in listed]
        roles = self.study.roles()
        searched = {
            name: settings.formulas[name] for name, _, model in roles if model == NO_MODEL and name in settings.formulas
        }
        # The formulas that are signals, by name. They have no fit.
        self.formulas = {formula.name: formula for formula in as_signals(searched, self._is_a_feature_set)}
        self.batches = in_batches(list(self.formulas.values()))
        roles = {fit: role for fit, role in roles.items() if fit[2] != NO_MODEL or fit[0] not in searched}
        # Each fit once, in the order of the tables.
        self.variants = [Variant(*fit, protocol, role) for protocol in self.protocols for fit, role in roles.items()]
        self.traits = self.study.traits()
        self.with_placebos = [
            one for one in self.variants if self.task.has_placebo() and self._protocols[one.protocol].out_of_time
        ]
        parts = dict.fromkeys(part for variant in self.variants for part in variant.parts)
        # For each large set of formulas that a model uses, its batches by name.
        self._batches_of = {name: set_in_batches(name, settings.formulas.get(name, [])) for name in parts}
        self.feature_jobs = list(dict.fromkeys([*self.jobs_of(parts), *self.traits]))
        # A name of the user's hides a built-in one, so that a new built-in breaks no config.
        self._own_names = {*settings.features, *settings.selectors, *settings.own_models()}
        self.snapshot: Snapshot | None = None
        if any(is_yahoo(source) for _, source in self.study.sources()):
            with blaming(f"studies.{name}.snapshot"):
                self.snapshot = Snapshot.of_study(name, self.study.snapshot)

    def _is_a_feature_set(self, name: str) -> bool:
        return name in self.settings.features or name in self.task.feature_sets() or self.study.is_extra(name)

    def jobs_of(self, feature_sets: Iterable[str]) -> list[str]:
        """Returns the names of the jobs that compute these feature sets, in the order of their columns."""
        return [job for name in feature_sets for job in self._batches_of.get(name) or [name]]

    def formulas_of(self, name: str) -> list[Formula]:
        """Returns those of a feature set, of one of its batches, or of one signal. Any other name has none."""
        batches = self._batches_of.get(set_of_batch(name), {})
        if name in batches:
            return batches[name]
        if self._batches_of.get(name):
            return [formula for batch in batches.values() for formula in batch]
        return self.settings.formulas.get(name) or ([self.formulas[name]] if name in self.formulas else [])

    def download(self) -> Downloading:
        assert self.snapshot
        return Downloading(self.task.only(self.task.needs.download), str(self.snapshot.folder))

    def prices(self) -> AnyTask:
        return self.task.only(self.task.needs.prices)

    def samples(self) -> AnyTask:
        return self.task.only(self.task.needs.samples)

    def features(self, name: str) -> Featuring:
        """Returns the spec of a feature set, or of one signal among many."""
        if formulas := self.formulas_of(name):
            task = self.task.only(self.needs_of(formulas))
            return Featuring(partial(task.formula_features, formulas), task.require_size)
        feature_set_name, is_a_column, column = name.partition(": ")
        if is_a_column:
            return Featuring(partial(one_column, self.features(feature_set_name).compute, column))
        own = self.settings.features.get(name)
        if own is None:
            return Featuring(self.task.built_in_features(name))
        feature_set = FeatureSet(name, Code(own.function, own.params), tuple(own.reads), own.panel)
        return Featuring(partial(self.task.only(self.task.needs.own_features).own_features, feature_set))

    def needs_of(self, formulas: list[Formula]) -> list[str]:
        """Returns the settings that these formulas need. Most need no groups, whose edit should then refit nothing."""
        uses_groups = any(GROUPS in parse(formula.text).fields for formula in formulas)
        return [key for key in self.task.needs.formulas or () if formulas and (uses_groups or key != "groups")]

    def searching(self, formulas: list[Formula]) -> Searching:
        """Returns the spec of these formulas as signals."""
        with_placebos = [
            name for name in self.protocols if self.task.has_placebo() and self._protocols[name].out_of_time
        ]
        return Searching(
            formulas=formulas,
            task=self.task.only([*self.needs_of(formulas), *self.task.needs.score]),
            protocols=self.protocols,
            traits=self.traits,
            shuffling=self.shuffling() if with_placebos else None,
            splittings={protocol: self.folds(protocol) for protocol in with_placebos},
        )

    def folds(self, protocol: str) -> Splitting:
        return Splitting(self._protocols[protocol].bind(self.study.splits, self.study.seed))

    def following(self) -> Following:
        return Following(has_classes=self.task.kind == "classifier")

    def preparing(self, variant: Variant) -> Preparing:
        return Preparing(self.task.only(self.task.needs.prepare), self.selection(variant))

    def selection(self, variant: Variant) -> Selection:
        own = self.settings.selectors.get(variant.selector)
        is_shared = self.task.shares_selection
        model_needs_scaling = variant.model in self.settings.own_models() or MODELS[variant.model].needs_scaling
        is_scaled = is_shared or variant.selector != "all" or model_needs_scaling
        own_parts = [part for part in variant.parts if part in self.settings.features or self.study.is_extra(part)]
        return Selection(
            parts=variant.parts,
            own_parts=tuple(own_parts),
            name=variant.selector,
            selector=own_estimator(own.estimator, own.params) if own else built_in_selector(variant.selector),
            scaler=self.study.scaler if is_scaled else None,
            tuned=is_shared or bool(self.fitting(variant).grid),
            seed=self.study.seed,
        )

    def fitting(self, variant: Variant) -> Fitting:
        model = self.settings.models.get(variant.model, Model())
        built_in = MODELS[variant.model] if model.estimator is None else None
        is_judged = self._protocols[variant.protocol].out_of_time and variant.role != "sweep"
        return Fitting(
            name=variant.model,
            estimator=built_in.make if built_in else own_estimator(model.estimator, model.params),
            kind=self.task.kind,
            params=built_in_params(model.params) if built_in else {},
            grid=spelled_grid(model.grid, is_built_in=built_in is not None),
            shares_kernels=built_in is not None and built_in.shares_kernels,
            importance=is_judged and (built_in is None or built_in.has_importance),
            seed=self.study.seed,
        )

    def shuffling(self) -> Shuffling:
        return Shuffling(self.samples(), self.study.seed)

    def placebo(self, variant: Variant) -> PlaceboTest:
        is_a_signal = variant.model == NO_MODEL
        return PlaceboTest(
            shuffling=self.shuffling(),
            features=[self.features(name) for name in variant.parts],
            splitting=self.folds(variant.protocol),
            predicting=self.following() if is_a_signal else (self.preparing(variant), self.fitting(variant)),
        )

    def trials(self) -> list[Trial | None]:
        """Returns one for each variant, or None where its protocol gives no verdict."""
        return [self._trial(one) if self._protocols[one.protocol].out_of_time else None for one in self.variants]

    def _trial(self, variant: Variant) -> Trial:
        """Returns what defines a try. The record holds digests of it, so it must stay the same in every release."""
        built_in_names = {*self.task.feature_sets(), *SELECTOR_MEANINGS, *MODELS, NO_MODEL}

        def known_as(name: str) -> str:
            """Returns a built-in name, or "" for the user's code, which counts by its predictions."""
            is_built_in = name in built_in_names or split_name(name)[0] in built_in_names
            return name if is_built_in and name not in self._own_names else ""

        names = [known_as(name) for name in [*variant.parts, variant.selector, variant.model]]
        fitting = None if variant.model == NO_MODEL else self.fitting(variant)
        params = fitting.params if fitting else {}
        grid = fitting.grid if fitting else {}
        definition = [names, variant.protocol, params, grid, self.settings.seed, self._own_settings(variant.protocol)]
        text = json.dumps(definition, sort_keys=True, default=lambda value: getattr(value, "isoformat", str)())
        return Trial(self.name, self.study.task, variant, text, is_own="" in names)

    def _own_settings(self, protocol: str) -> object:
        """Returns only what the user has set, so that a release with more settings adds no try."""
        splits_read_by = {
            name: set(known.bind(self.study.splits, self.study.seed).keywords)
            for name, known in self._protocols.items()
        }
        sources = [key for key, _ in self.study.sources()]
        ignored: dict[str, bool | set[str]] = dict.fromkeys([*READING, *_NO_NEW_TRY, *sources], True)
        ignored["splits"] = set().union(*splits_read_by.values()) - splits_read_by[protocol]
        # The user's own label counts by its values.
        ignored["label"] = {"function"}
        # It changes only variants with the user's columns, and those count by the order of their scores.
        ignored["screening"] = {"own"}
        return _without_empty(self.study.model_dump(exclude=ignored, exclude_defaults=True) | self.study.how_judged())

    def scoring(self) -> Scoring:
        return Scoring(
            task=self.task.only(self.task.needs.score),
            statistics=self.settings.statistics,
            protocols=self.protocols,
            variants=self.variants,
            with_placebos=self.with_placebos,
            trials=self.trials(),
            searching=self.searching(list(self.formulas.values())),
            signal_trials={
                name: self._trial(signal_variant("", name))
                for name in self.protocols
                if self._protocols[name].out_of_time
            },
            source=source_name(self.study.prices, self.snapshot),
            marks=source_marks(self.study.prices),
            glossary=self._glossary(),
        )

    def _glossary(self) -> dict[str, str]:
        """Returns what each feature set, model and selector of the listed variants is."""
        listed = [variant for variant in self.variants if variant.role != "sweep"]
        selectors = [variant.selector for variant in listed]
        used = [
            ([part for variant in listed for part in variant.parts], self.task.feature_sets()),
            ([variant.model for variant in listed if variant.model != NO_MODEL], MODEL_MEANINGS),
            (selectors if set(selectors) != {"all"} else [], SELECTOR_MEANINGS),
        ]
        glossary = {}
        for names, meanings in used:
            for name in names:
                family = name if name in meanings else split_name(name)[0]
                if family in meanings and name not in self._own_names:
                    glossary[family] = meanings[family]
                else:
                    glossary[name] = self._describe_own(name)
        return glossary

    def _describe_own(self, name: str) -> str:
        settings = self.settings
        if name in settings.formulas:
            entry = settings.features[name]
            count = counted(len(settings.formulas[name]), "formula")
            if entry.formulas:
                return f"{count} from {entry.formulas}"
            return f"{entry.formula}, as a grid of {count}" if entry.grid else str(entry.formula)
        if name in settings.features:
            code = settings.features[name].function
        elif name in settings.models:
            code = settings.models[name].estimator
        elif name in settings.selectors:
            code = settings.selectors[name].estimator
        else:
            return "from your own table, as it was known on each day"
        return first_line(code) or "your own"


def _without_empty(settings: object) -> object:
    """Returns the settings without any section that holds nothing."""
    if not isinstance(settings, dict):
        return settings
    kept = {key: _without_empty(value) for key, value in settings.items()}
    return {key: value for key, value in kept.items() if value != {}}
