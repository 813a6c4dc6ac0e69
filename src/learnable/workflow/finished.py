"""A study as its last run left it. A verdict holds only for the settings and code that earned it."""

import json
from dataclasses import replace
from pathlib import Path

import pandas as pd

from learnable.core.errors import UserError, listing
from learnable.core.samples import Samples
from learnable.core.tables import StudyTables
from learnable.core.variants import Variant
from learnable.data.cleaning import clean_prices
from learnable.data.sources import read_source
from learnable.data.yahoo.stored import Downloaded
from learnable.models.fits import Fit
from learnable.study import in_process
from learnable.study.load import load_settings, read_config
from learnable.study.recipes import Recipes
from learnable.workflow.files import read_value
from learnable.workflow.fingerprint import Fingerprints
from learnable.workflow.jobs import study_jobs
from learnable.workflow.records import changes, plan_job, read_record

# No forecast depends on what these make.
_FOR_SHOW = ("plot", "table")


class FinishedStudy:
    def __init__(self, name: str) -> None:
        """Refuses a study whose settings, code or other files have changed since its run."""
        record = Path("results/run.json")
        config = Path("config.yaml")
        if not record.exists():
            raise UserError(f"{Path.cwd()} has no finished run.", "Run `learnable run -j8` first.")
        ran = json.loads(record.read_bytes())["config"]
        if name not in ran["studies"]:
            raise UserError(f"the last run had no study '{name}'. It had: {listing(ran['run'])}.")
        self.recipes = Recipes(name, load_settings(ran, {"run": [name]}))
        self.variants = self.recipes.variants
        # Whether its prices have changed. That alone is allowed, since new prices are what a forecast is for.
        self.source_changed = False
        changed = self._changed(self.recipes, "results/")
        if not changed and config.exists() and config.stat().st_mtime > record.stat().st_mtime:
            same_snapshot = {"run": [name], "studies": {name: {"snapshot": self.recipes.study.snapshot}}}
            changed = self._changed(Recipes(name, load_settings(read_config(config), same_snapshot)), str(config))
        if changed:
            raise UserError(f"{listing(changed)} changed after the verdict was reached.", "Run `learnable run` again.")
        self.study = read_value(self._output("score", "study"), StudyTables)
        table = read_value(self._output("samples", "samples"), pd.DataFrame)
        self.samples = replace(read_value(self._output("samples", "panel"), Samples), table=table)

    def _changed(self, recipes: Recipes, settings_file: str) -> list[str]:
        """Returns the names of all that would have a job run again, bar the study's sources of data."""
        fingerprints = Fingerprints()
        sources = [source for _, source in recipes.study.sources()]
        found = []
        for job in study_jobs(recipes):
            if job.rule in _FOR_SHOW:
                continue
            changed = changes(plan_job(job, fingerprints), fingerprints)
            self.source_changed |= recipes.study.prices in changed["data"]
            if changed["settings"]:
                found.append(settings_file)
            found += changed["code"]
            found += [path for path in changed["data"] if path not in sources]
        return list(dict.fromkeys(found))

    def _output(self, rule: str, name: str) -> str:
        record = read_record(f"{self.recipes.name}/{rule}")
        assert record
        return record.outputs[name]

    def latest_prices(self, source: str | None) -> pd.DataFrame:
        """Returns cleaned prices: those of a file, or else those of the study's source as it is now."""
        study = self.recipes.study
        if source:
            study = study.model_copy(update={"prices": source, "tickers": []})
        downloaded: Downloaded | None = None
        if self.recipes.snapshot:
            downloaded = json.loads(Path(self._output("download", "downloaded")).read_bytes())
        return clean_prices(read_source(study, downloaded, all_required=False).frame).frame

    def stored_prices(self) -> pd.DataFrame:
        return read_value(self._output("prices", "prices"), pd.DataFrame)

    def fit_again(self, variants: list[Variant], samples: Samples) -> dict[Variant, Fit]:
        folds = in_process.split(self.recipes, {variant.protocol for variant in variants}, samples)
        return in_process.fit_variants(self.recipes, variants, samples, folds)

    def predict(self, variant: Variant, known: Samples, latest: Samples) -> pd.DataFrame:
        return in_process.predict(self.recipes, variant, known, latest)
