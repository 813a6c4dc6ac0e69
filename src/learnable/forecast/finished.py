"""A study as its last run left it. A verdict holds only for the settings and code that earned it."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from learnable.config.load import load_settings, read_config
from learnable.config.schema import Settings
from learnable.config.variants import Variant, list_variants
from learnable.data.cleaning import clean_prices
from learnable.errors import UserError, listing
from learnable.job import recorded_key
from learnable.layout import LOGS, OUTPUTS
from learnable.loading import load
from learnable.plan.fingerprint import Fingerprints
from learnable.plan.memo import FileMemo
from learnable.plan.run import MEMO
from learnable.plan.sources import resolve
from learnable.plan.specs import make_recipe
from learnable.tables import StudyTables, rows_where
from learnable.wording import variant_names


class FinishedStudy:
    def __init__(self, name: str) -> None:
        path = Path(OUTPUTS["report"]["record"])
        if not path.exists():
            raise UserError(f"{Path.cwd()} has no finished run. Run `learnable run -j8` first.")
        self.name, self._record = name, json.loads(path.read_bytes())
        if name not in self._record["config"]["studies"]:
            raise UserError(f"the last run had no study '{name}'. It had: {listing(self._record['config']['run'])}.")
        self.settings = load_settings(self._record["config"], {"run": [name]})
        self.study = self.settings.studies[name]
        self._fingerprints = Fingerprints(FileMemo(MEMO))
        self._require_current(path)
        self.source_changed = False
        self.facts, self.tables = StudyTables.open(self.output("score", "typed_tables"))
        self.samples = pd.read_parquet(self.output("samples", "samples"))

    def output(self, rule: str, name: str) -> str:
        return OUTPUTS[rule][name].format(study=self.name)

    def _require_current(self, record: Path) -> None:
        logs = [LOGS[rule].format(study=self.name) for rule in ("samples", "score")]
        changed = ["results/"] * any(recorded_key(log) != self._record["job_keys"][log] for log in logs)
        code = self._fingerprints.of_settings(self._recipes(self.settings))
        changed += [name for name, digest in code.items() if self._record["code"].get(name) != digest]
        config = Path("config.yaml")
        if config.exists() and config.stat().st_mtime > record.stat().st_mtime:
            edited = load_settings(read_config(config), {"run": [self.name]})
            same_study = edited.studies[self.name] == self.study.model_copy(
                update={"snapshot": edited.studies[self.name].snapshot}
            )
            same_study &= edited.statistics == self.settings.statistics
            changed += [] if same_study and self._recipes(edited) == self._recipes(self.settings) else [str(config)]
        if changed:
            raise UserError(f"{listing(changed)} changed after the verdict was reached. Run `learnable run` again.")

    def _recipes(self, settings: Settings) -> list[dict[str, Any]]:
        study = settings.studies[self.name]
        return [make_recipe(variant, study, settings) for variant in list_variants(study)]

    def latest_prices(self, source: str | None) -> pd.DataFrame:
        """From a file, or else from the study's source as it is now."""
        study = self.study.model_copy(update={"prices": source}) if source else self.study
        settings = self.settings.model_copy(update={"studies": {self.name: study}})
        spec, digests = resolve(self.name, "prices", settings, self._fingerprints)
        self.source_changed = not source and not digests.items() <= self._record["input_sha256"].items()
        prices = load(spec["target"])(**spec["args"]).frame
        if self.study.tickers and not source:
            prices = prices[prices["ticker"].isin(self.study.tickers)]
        return clean_prices(prices).frame

    def judgement(self, variant: Variant, **series: str) -> dict[str, Any]:
        """The columns that go beside a prediction."""
        scores = self.tables["scores"].assign(variant=variant_names(self.tables["scores"]))
        row = rows_where(scores, **variant._asdict(), **series).iloc[0]
        return {"variant": row["variant"], "verdict": row["verdict"], "tested": row["balanced_accuracy"]}
