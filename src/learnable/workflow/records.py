"""What each job last ran with. The records lie with the results, so deleting .snakemake/ loses nothing."""

import json
import os
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from learnable.location import PACKAGE, TEMPLATES, WORKFLOW, is_library_folder
from learnable.workflow.fingerprint import Fingerprints, digest, targets_in
from learnable.workflow.jobs import Job
from learnable.workflow.ownership import RECORDS, Manifest


class Record(NamedTuple):
    settings: str
    # The digest of the package's code.
    code: str
    # Digests of the user's modules, and versions of the libraries, that the job really loaded.
    modules: dict[str, str | None]
    libraries: dict[str, str | None]
    python: str
    # Where the libraries were, if not in Snakemake's own environment.
    environment: list[str] | None
    data: dict[str, str | None]
    outputs: dict[str, str]
    files: Manifest


class Ticket(NamedTuple):
    """A job as it was planned, so that an edit during a run changes nothing in that run."""

    job: Job
    settings: str
    code: str
    libraries: list[str]
    runs_users_code: bool
    prefix: str


def record_path(name: str) -> Path:
    first, _, rest = name.partition("/")
    return RECORDS / (f"{first}/logs/{rest}.json" if rest else f"{first}.json")


def read_record(name: str) -> Record | None:
    try:
        return Record(**json.loads(record_path(name).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def make_ticket(job: Job, fingerprints: Fingerprints) -> Ticket:
    # A snapshot is the same whatever code or library fetched it.
    named = [] if job.rule == "download" else list(targets_in(job.spec))
    ours = [target for target in named if target.startswith("learnable.") and ".py:" not in target]
    code, libraries = fingerprints.of_package([*job.calls, *ours])
    script = fingerprints.of_module(str(WORKFLOW / "scripts" / f"{job.rule}.py"))
    templates = [fingerprints.of_file(path) for path in sorted(TEMPLATES.iterdir())] if job.rule == "report" else []
    code = digest([code, script, templates])
    return Ticket(job, digest(job.spec), code, sorted(libraries), ours != named, sys.prefix)


def changes(ticket: Ticket, fingerprints: Fingerprints) -> dict[str, list[str]]:
    """What differs from the job's last run, under `settings`, `code` and `data`. Nothing, if its result stands."""
    job, record = ticket.job, read_record(ticket.job.name)
    if record is None:
        return {"settings": ["the job has no record"], "code": [], "data": []}
    same = record.settings == ticket.settings or record.settings in map(digest, job.accepts)
    versions = fingerprints.versions(record.environment)
    code = ["learnable"] * (record.code != ticket.code)
    code += [path for path, held in record.modules.items() if not held or fingerprints.of_module(path) != held]
    code += [name for name, version in record.libraries.items() if versions.get(name) != version]
    data = [source for source, held in record.data.items() if not held or fingerprints.of_source(source) != held]
    data += [path for path, held in record.files.items() if held and not os.path.exists(path)]
    return {"settings": [] if same else ["the config"], "code": code, "data": data}


def loaded_code(
    targets: Iterable[str], started: float, fingerprints: Fingerprints
) -> tuple[dict[str, str | None], set[str]]:
    """The user's modules that this process has loaded, with their digests, and the libraries."""
    # A file is also recorded as the config names it, which may be a link.
    paths = {os.path.expanduser(target.rpartition(":")[0]) for target in targets if ".py:" in target}
    libraries, known = set(), (str(PACKAGE), str(WORKFLOW / "scripts"), sysconfig.get_path("stdlib"))
    for name, module in list(sys.modules.items()):
        file, top = getattr(module, "__dict__", {}).get("__file__"), name.partition(".")[0]
        if not isinstance(file, str) or top in ("learnable", "__main__", "__mp_main__"):
            continue
        if is_library_folder(file):
            libraries.add(top)
        elif not file.startswith(tuple(folder + os.sep for folder in known)) and os.path.isfile(file):
            paths.add(os.path.relpath(file))
    # One edited since the job began may have been loaded before the edit.
    modules = {
        path: fingerprints.of_module(path) if os.stat(path).st_ctime < started else None for path in sorted(paths)
    }
    return modules, libraries
