"""A study as its last run left it. A verdict holds only for the settings and code that earned it."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from learnable.config.study import Variant
from learnable.core.errors import UserError, listing
from learnable.data.cleaning import clean_prices
from learnable.data.sources import read_source
from learnable.study.load import load_settings, read_config
from learnable.study.recipes import Recipes
from learnable.tables import StudyTables, rows_where
from learnable.wording import variant_names
from learnable.workflow.fingerprint import Fingerprints
from learnable.workflow.job import read_file
from learnable.workflow.jobs import study_jobs
from learnable.workflow.records import changes, make_ticket, read_record


class FinishedStudy:
    def __init__(self, name: str) -> None:
        record, config = Path("results/run.json"), Path("config.yaml")
        if not record.exists():
            raise UserError(f"{Path.cwd()} has no finished run.", "Run `learnable run -j8` first.")
        ran = json.loads(record.read_bytes())["config"]
        if name not in ran["studies"]:
            raise UserError(f"the last run had no study '{name}'. It had: {listing(ran['run'])}.")
        self.recipes, self.source_changed = Recipes(name, load_settings(ran, {"run": [name]})), False
        changed = self._changed(self.recipes, "results/")
        if config.exists() and config.stat().st_mtime > record.stat().st_mtime:
            same_snapshot = {"run": [name], "studies": {name: {"snapshot": self.recipes.study.snapshot}}}
            changed = changed or self._changed(Recipes(name, load_settings(read_config(config), same_snapshot)), config)
        if changed:
            raise UserError(f"{listing(changed)} changed after the verdict was reached.", "Run `learnable run` again.")
        self.study: StudyTables = self.read("score", "study")
        self.samples = self.read("samples", "samples")
        self.history = self.read("samples", "history")

    def _changed(self, recipes: Recipes, settings: object) -> list[str]:
        prints, found = Fingerprints(), []
        for job in study_jobs(recipes):
            if job.rule != "plot":
                parts = changes(make_ticket(job, prints), prints)
                self.source_changed |= recipes.study.prices in parts["data"]
                found += [str(settings)] * bool(parts["settings"]) + parts["code"]
                found += [
                    path for path in parts["data"] if path not in [source for _, source in recipes.study.sources()]
                ]
        return list(dict.fromkeys(found))

    def read(self, rule: str, output: str) -> Any:
        record = read_record(f"{self.recipes.name}/{rule}")
        return record and read_file(record.outputs[output])

    def latest_prices(self, source: str | None) -> pd.DataFrame:
        """From a file, or else from the study's source as it is now."""
        study = self.recipes.study.model_copy(update={"prices": source, "tickers": []} if source else {})
        receipt = self.read("download", "receipt") if self.recipes.snapshot else None
        return clean_prices(read_source(study, receipt, all_required=False).frame).frame

    def judgement(self, variant: Variant, **series: str) -> dict[str, Any]:
        """The columns that go beside a prediction."""
        scores, metric = self.study.tables["scores"], self.study.facts.metric
        row = rows_where(scores.assign(variant=variant_names(scores)), **variant._asdict(), **series).iloc[0]
        return {"variant": row["variant"], "verdict": row["verdict"], "tested": metric.show(row[metric.name])}
