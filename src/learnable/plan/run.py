"""A whole run, as the Snakefile sees it."""

import json
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from learnable.config.load import load_settings, read_config, refuse_repeated_keys
from learnable.config.schema import Settings
from learnable.errors import UserError, listing
from learnable.job import FAILURES, PARTIAL, Job, record_path, recorded_key
from learnable.location import TEMPLATES
from learnable.plan.fingerprint import Fingerprints
from learnable.plan.graph import Graph
from learnable.plan.memo import FileMemo
from learnable.plan.ownership import Ownership, files_at
from learnable.plan.provenance import provenance
from learnable.plan.resources import estimate
from learnable.plan.studies import StudyPlan

MEMO = Path(".snakemake/learnable-digests.json")
LOCK = Path(".snakemake/learnable.lock")


class Run:
    def __init__(self, settings: Settings) -> None:
        memo = FileMemo(MEMO)
        self.settings = settings
        self.graph = Graph(Fingerprints(memo))
        self.studies = {name: StudyPlan(self.graph, name, settings) for name in settings.run}
        plans = self.studies.values()
        inputs = {
            "tables": [plan.tables["typed_tables"] for plan in plans],
            "prices": [plan.prices for plan in plans],
            "plots": [plan.plots["plots"] for plan in plans],
        }
        templates = [self.graph.fingerprints.of_file(path) for path in sorted(TEMPLATES.iterdir())]
        self.targets = self.graph.add(
            "report", {}, provenance(settings, self.studies, self.graph), inputs, user_files=templates
        )
        memo.save()

    @classmethod
    def from_config(cls, overrides: Mapping[str, Any], configfiles: list[Path]) -> "Run":
        """Without a --configfile, the working directory's config.yaml stands in for one."""
        local = Path("config.yaml")
        layers = [read_config(local)] if local.exists() and not configfiles else []
        for path in configfiles:
            refuse_repeated_keys(Path(path))
        return cls(load_settings(*layers, overrides))

    def job(self, rule: str, wildcards: Mapping[str, str]) -> Job:
        job = self.graph.job(rule, wildcards)
        if job is None:
            raise UserError(f"The config has no {rule} job for {dict(wildcards)}.")
        return job

    def captions(self) -> dict[str, dict[str, str]]:
        """Of the figures drawn so far, by study and name, for `snakemake --report`."""
        lists = {name: Path(plan.plots["plots"], "figures.json") for name, plan in self.studies.items()}
        return {
            name: {entry["name"]: f"{entry['title']}. {entry['caption']}" for entry in json.loads(path.read_bytes())}
            for name, path in lists.items()
            if path.exists()
        }

    def needs(self, rule: str, wildcards: Mapping[str, str]) -> tuple[int, int]:
        """The megabytes and minutes to ask a cluster for."""
        plan = self.studies.get(wildcards.get("study", ""))
        model = wildcards.get("model", "")
        return estimate(rule, plan.study if plan else None, model, plan.price_file_sizes if plan else {})

    def is_current(self, job: Job) -> bool:
        if recorded_key(job.log) != job.key:
            return False
        snapshot = self.studies[job.study].snapshot if job.study else None
        if snapshot and "receipt" in job.outputs and (receipt := Path(job.outputs["receipt"])).exists():
            # Another download may have taken the snapshot's name.
            return bool(json.loads(receipt.read_bytes())["id"] == snapshot.identity())
        return True

    def start(self) -> None:
        """Takes a lock that the operating system releases with the process, even after `kill -9`."""
        from filelock import FileLock, Timeout

        self._lock = FileLock(LOCK, thread_local=False)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise UserError(f"Another run is using {Path.cwd()}. Wait for it to end, or stop it.") from None
        shutil.rmtree(FAILURES, ignore_errors=True)
        _remove_drafts()

    def finish(self) -> None:
        ownership = Ownership(self.graph.fingerprints.of_file)
        for name in self.studies:
            ownership.remove_all_but(name, self._records(), [*self._paths(), *self._sources()])
        _remove_drafts()
        summary = Path(self.targets["summary"])
        if summary.exists() and self.is_current(self.job("report", {})):
            print("\n" + summary.read_text(encoding="utf-8"), flush=True)

    def fail(self) -> None:
        for cause in sorted({path.read_text(encoding="utf-8") for path in FAILURES.glob("*")}):
            print(f"\n{cause}\n", file=sys.stderr, flush=True)

    def _paths(self) -> list[str]:
        return [path for job in self.graph.jobs.values() for path in [job.log, *job.outputs.values()]]

    def _records(self) -> list[Path]:
        return [record_path(job.log) for job in self.graph.jobs.values()]

    def _sources(self) -> list[str]:
        listed = [path for own in self.settings.features.values() for path in own.reads]
        return [*listed, *(path for plan in self.studies.values() for path in plan.input_digests)]

    def require_clear(self) -> None:
        Ownership(self.graph.fingerprints.of_file).require_clear([*self._paths(), *self._records()], self._sources())
        for plan in self.studies.values():
            if plan.snapshot and not plan.snapshot.identity():
                held = [file for file in files_at(plan.snapshot.folder) if file.name != "manifest.json.draft"]
                if held:
                    raise UserError(f"The download would go among files that are not its own: {listing(held)}.")


def _remove_drafts() -> None:
    for folder in PARTIAL.glob("job-*"):
        shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        PARTIAL.rmdir()
