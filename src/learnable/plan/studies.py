"""Lays out the jobs of one study. Each job gets only the settings that it uses."""

import os
from typing import Any

from learnable.config.schema import Charts, Direction, Settings
from learnable.config.variants import Variant, list_variants, sweep_points
from learnable.data.yahoo.snapshot import Snapshot
from learnable.errors import UserError
from learnable.plan.graph import Graph
from learnable.plan.sources import Source, resolve
from learnable.plan.specs import make_recipe, protocol_spec


class StudyPlan:
    def __init__(self, graph: Graph, name: str, settings: Settings) -> None:
        self.graph, self.name, self.settings = graph, name, settings
        self.study = settings.studies[name]
        self.values = self.study.model_dump(mode="json")
        self.input_digests: dict[str, str] = {}
        self.snapshot: Snapshot | None = None
        self.data = self._add_data()
        self.tables = self._add_scores()
        self.plots = self._add("plot", {}, settings.plots.model_dump(), {"tables": self.tables["typed_tables"]})

    def _add(self, rule: str, wildcards: dict[str, str], *args: Any, **kwargs: Any) -> dict[str, str]:
        return self.graph.add(rule, {"study": self.name, **wildcards}, *args, **kwargs)

    def _pick(self, *keys: str) -> dict[str, Any]:
        return {key: self.values[key] for key in keys}

    def _source(self, kind: str) -> Source:
        source = resolve(self.name, kind, self.settings, self.graph.fingerprints)
        self.input_digests |= source.digests
        return source

    def _add_download(self, labels: Source | None) -> dict[str, str]:
        if "yahoo" not in (self.study.prices, self.values.get("labels")):
            return {}
        try:
            self.snapshot = Snapshot.of_study(self.name, self.study.snapshot)
        except UserError as error:
            raise UserError(f"studies.{self.name}.snapshot: {error}") from None
        wanted = {"snapshot": str(self.snapshot.folder), "with_prices": self.study.prices == "yahoo"}
        wanted |= self._pick("tickers")
        if labels:
            wanted["classes"] = self._pick("universe", "tickers", "label")
            wanted["labels"] = None if self.values["labels"] == "yahoo" else labels.spec
        return self._add("download", {}, wanted, user_files=labels and labels.digests)

    def _add_data(self) -> dict[str, str]:
        study, source = self.study, self._source("prices")
        labels = self._source("labels") if isinstance(study, Charts) else None
        receipt = self._add_download(labels)
        wanted = {"source": source.spec, **self._pick("tickers")}
        if isinstance(study, Charts):
            wanted |= self._pick("end")
        prices = self._add("prices", {}, wanted, receipt, study.task, source.digests) | receipt
        self.prices = prices["prices"]
        self.price_file_sizes = {path: os.path.getsize(path) for path in source.digests}
        if isinstance(study, Direction):
            wanted = {"lookback": study.technical.lookback, **self._pick("label", "start", "end")}
            wanted["splits"] = study.splits.model_dump(include={"test_share", "gap", "cv_splits"})
            return self._add("samples", {}, wanted, prices, study.task)
        assert labels
        wanted = {"labels": labels.spec, "classes": self._pick("universe", "tickers", "label")}
        wanted |= self._pick("windows", "end")
        return self._add("samples", {}, wanted, prices, study.task, labels.digests)

    def _add_fit(self, variant: Variant) -> dict[str, str]:
        wildcards, recipe = variant._asdict(), make_recipe(variant, self.study, self.settings)
        samples = {"samples": self.data["samples"]}
        folds = self._add("folds", wildcards, protocol_spec(variant.protocol, self.study, self.settings), samples)
        data = {**samples, "history": self.data["history"], **folds}
        if isinstance(self.study, Charts):
            return self._add("fit", wildcards, recipe, data, "charts")

        def part(*keys: str) -> dict[str, Any]:
            return {key: recipe[key] for key in keys}

        # Screening and selection are jobs of their own, so that all models and grid points share them.
        screened = self._add("screen", wildcards, part("features", "screening", "scaler"), data)
        selection = part("selector", "scaler", "cv", "seed")
        prepared = self._add("select", wildcards, selection, {**samples, **folds, **screened})
        return self._add("fit", wildcards, part("model", "seed", "importance"), prepared, "direction") | screened

    def _add_scores(self) -> dict[str, str]:
        variants = list_variants(self.study)
        fits = [self._add_fit(variant) for variant in variants]
        inputs = self.data | {name: [fit[name] for fit in fits] for name in fits[0]}
        wanted = {
            "variants": [variant._asdict() for variant in variants],
            "statistics": self.settings.statistics.model_dump(),
            "seed": self.settings.seed,
            "snapshot": self.snapshot and self.snapshot.folder.name,
            **self._pick("prices"),
        }
        if isinstance(self.study, Charts):
            wanted |= {"sweep": sweep_points(self.study), **self._pick("windows", "labels")}
        else:
            wanted |= self._pick("label", "backtest")
        inputs["folds"] = [
            self._add("folds", {"protocol": protocol}, {})["folds"]
            for protocol in dict.fromkeys(variant.protocol for variant in variants)
        ]
        return self._add("score", {}, wanted, inputs, self.study.task)
