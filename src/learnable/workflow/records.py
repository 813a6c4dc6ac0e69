"""What each job last ran with. The records lie with the results, so deleting .snakemake/ loses nothing."""

import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

from learnable.location import TEMPLATES, WORKFLOW
from learnable.workflow.fingerprint import Fingerprints, digest, our_modules_in, users_code_in
from learnable.workflow.ownership import RECORDS, Manifest
from learnable.workflow.specs import Job
from learnable.workflow.syntax import read_outline


class Record(NamedTuple):
    """Where a digest is None, the file was edited while the job ran, so the job must run again."""

    settings: str
    # The digest of the job's script and of the modules of ours that it was planned to load.
    code: str | None
    # The other modules of ours that it loaded, as a stage or the user's code went along, by name.
    further_modules: dict[str, str | None]
    # The user's modules that it loaded, by path.
    modules: dict[str, str | None]
    # The installed packages that the user's code may have loaded, bar those that learnable needs, by name.
    packages: dict[str, str | None]
    # Versions, by the name that imports them.
    libraries: dict[str, str | None]
    python: str
    # Where the libraries were, if not in Snakemake's own environment.
    environment: list[str] | None
    data: dict[str, str | None]
    outputs: dict[str, str]
    files: Manifest

    def all_our_code(self) -> str | None:
        """Returns one digest of all the code of ours that the job ran."""
        return digest([self.code, self.further_modules])


class PlannedJob(NamedTuple):
    """A job as it was planned, so that an edit during a run changes nothing in that run."""

    job: Job
    settings: str
    code: str
    # The digests of our modules that went into `code`, by name.
    modules: dict[str, str]
    # The names of the user's functions and classes that it runs.
    users_code: list[str]
    prefix: str


def record_path(name: str) -> Path:
    first, _, rest = name.partition("/")
    return RECORDS / (f"{first}/logs/{rest}.json" if rest else f"{first}.json")


def read_record(name: str) -> Record | None:
    try:
        return Record(**json.loads(record_path(name).read_bytes()))
    except OSError, ValueError, TypeError:
        return None


def plan_job(job: Job, fingerprints: Fingerprints) -> PlannedJob:
    """Returns the job with the digests of its settings, its script, and the modules that both import."""
    script = fingerprints.memo.get(WORKFLOW / "scripts" / f"{job.rule}.py", read_outline)
    reach = fingerprints.imports.reach([*script["imports"], *our_modules_in(job.spec)])
    templates = []
    if job.rule == "report":
        templates = [fingerprints.of_file(path) for path in sorted(TEMPLATES.iterdir()) if path.is_file()]
    return PlannedJob(
        job=job,
        settings=digest(job.spec),
        code=digest([reach.modules, script["digest"], templates]),
        modules=reach.modules,
        users_code=[*users_code_in(job.spec), *job.loads],
        prefix=sys.prefix,
    )


def changes(planned_job: PlannedJob, fingerprints: Fingerprints) -> dict[str, list[str]]:
    """Returns what differs from the job's last run, under `settings`, `code` and `data`: nothing, if it stands."""
    job = planned_job.job
    record = read_record(job.name)
    if record is None:
        return {"settings": ["the job has no record"], "code": [], "data": []}
    same = record.settings == planned_job.settings or record.settings in map(digest, job.accepts)
    code = _changed_code(planned_job, record, fingerprints)
    data = [source for source, held in record.data.items() if not held or fingerprints.of_source(source) != held]
    data += [path for path, held in record.files.items() if held and not os.path.exists(path)]
    return {"settings": [] if same else ["the config"], "code": code, "data": data}


def _changed_code(planned_job: PlannedJob, record: Record, fingerprints: Fingerprints) -> list[str]:
    """Returns the names of the code that is not as the job found it."""
    changed = [] if record.code == planned_job.code else ["learnable"]
    for name, held in record.further_modules.items():
        if not held or fingerprints.imports.digest(name) != held:
            changed.append("learnable")
    for path, held in record.modules.items():
        if not held or fingerprints.of_module(path) != held:
            changed.append(path)
    for name, held in record.packages.items():
        if fingerprints.of_package(name, record.environment) != held:
            changed.append(name)
    versions = fingerprints.versions(record.environment)
    changed += [name for name, version in record.libraries.items() if versions.get(name) != version]
    return list(dict.fromkeys(changed))
