"""A whole run, as the Snakefile sees it."""

import glob
import json
import math
import os
import pickle
import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from learnable.config.study import BUILT_IN_SOURCES
from learnable.core.errors import UserError, blaming
from learnable.core.variants import NO_MODEL
from learnable.data.files.paths import find_files
from learnable.study.ledger import FILE, read_tries
from learnable.study.load import load_settings, read_config, refuse_repeated_keys
from learnable.study.recipes import Recipes
from learnable.study.settings import Settings
from learnable.workflow import reaper, warm
from learnable.workflow.fingerprint import Fingerprints
from learnable.workflow.jobs import report_job, study_jobs
from learnable.workflow.memo import STATE
from learnable.workflow.ownership import PARTIAL, Ownership
from learnable.workflow.records import PlannedJob, changes, plan_job, record_path
from learnable.workflow.resources import estimate
from learnable.workflow.specs import FitSpec, Planned

KEYS = STATE / "keys"
_SETTINGS = STATE / "settings.pickle"


def read_settings(config: Mapping[str, object], configfiles: Sequence[Path], is_imported: bool) -> Settings:
    """Returns the run's settings. Without a --configfile, the working directory's config.yaml stands in for one."""
    local = Path("config.yaml")
    layers = [read_config(local)] if local.exists() and not (configfiles or is_imported) else []
    for path in configfiles:
        refuse_repeated_keys(Path(path))
    return load_settings(*layers, {key: value for key, value in config.items() if key != "captions"})


def planned_settings() -> Settings:
    """A cluster job reads the Snakefile again, maybe after an edit to the config."""
    # It is no local job: it has no warm process at hand, and must not end with the process that submitted it.
    os.environ.pop(warm.ADDRESS, None)
    os.environ.pop(reaper.RUN, None)
    return pickle.loads(_SETTINGS.read_bytes())


@cache
def _lock(folder: Path) -> FileLock:
    """The operating system releases it with the process, even after `kill -9`."""
    lock = FileLock(folder / ".snakemake" / "learnable.lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise UserError(f"Another run is using {folder}.", "Wait for it to end, or stop it.") from None
    return lock


class Plan:
    def __init__(self, settings: Settings, is_imported: bool) -> None:
        """Where another workflow imports ours, one of its rules may make a source."""
        self.settings = settings
        self._is_imported = is_imported
        self.studies = {name: Recipes(name, settings) for name in settings.run}
        self._files: dict[str, list[Path]] = {}
        for name, recipes in self.studies.items():
            for key, source in recipes.study.sources():
                if source not in BUILT_IN_SOURCES:
                    self._find(source, f"studies.{name}.{key}")
        self.jobs = {job.name: job for recipes in self.studies.values() for job in study_jobs(recipes)}
        sources = list(dict.fromkeys(source for job in self.jobs.values() for source in job.reads))
        self.jobs["report"] = report_job(settings, self.studies, list(self.jobs), sources)

    def _find(self, source: str, key: str) -> None:
        try:
            self._files[source] = find_files(source)
        except (UserError, OSError) as error:
            if not self._is_imported or glob.has_magic(source):
                with blaming(key):
                    raise error if isinstance(error, UserError) else UserError(str(error)) from None

    def variants(self, study: str, with_placebos: bool = False) -> dict[str, list[str]]:
        """Returns the wildcards of a study's fits, or of those `with_placebos`, for `expand` with `zip`."""
        variants = self.studies[study].with_placebos if with_placebos else self.studies[study].variants
        names = {key: [getattr(v, key) for v in variants] for key in ("features", "selector", "model", "protocol")}
        return names | {"study": [study] * len(variants)}

    def own_files(self) -> list[tuple[str, str]]:
        """Returns each study's name with that of each table that only its task has."""
        return [(name, table) for name, recipes in self.studies.items() for table in recipes.task.own_files]

    def shards(self, wildcards: Mapping[str, str]) -> int:
        """Returns among how many jobs the folds of a fit are shared out."""
        return 1 if wildcards["model"] == NO_MODEL else self.studies[wildcards["study"]].task.shards

    def grid_points(self, job: str) -> int:
        """Returns how many sets of parameters a job tries, which is 1 if it has no grid."""
        spec = self.jobs[job].spec if job in self.jobs else None
        if not isinstance(spec, FitSpec):
            return 1
        return math.prod(len(values) for values in spec.fitting.grid.values())

    def uses_select(self, wildcards: Mapping[str, str]) -> bool:
        return self.studies[wildcards["study"]].task.shares_selection and wildcards["model"] != NO_MODEL

    def users_files(self, job: str) -> list[str]:
        sources = self.jobs[job].reads if job in self.jobs else []
        if self._is_imported:
            return [os.path.expanduser(source) for source in sources if not glob.has_magic(source)]
        return [str(path) for source in sources for path in self._files.get(source, [Path(source).expanduser()])]

    def needs(self, rule: str, wildcards: Mapping[str, str]) -> tuple[int, int]:
        """Returns the megabytes and minutes to ask a cluster for."""
        recipes = self.studies.get(wildcards.get("study", ""))
        files = self._files.get(recipes.study.prices, []) if recipes else []
        return estimate(rule, wildcards.get("model", ""), recipes, files)

    def captions(self) -> dict[str, dict[str, str]]:
        """Returns those of the figures drawn so far, by study and name, for `snakemake --report`."""
        captions = {}
        for name in self.studies:
            with suppress(OSError, ValueError):
                entries = json.loads(Path("results", name, "plots", "figures.json").read_bytes())
                captions[name] = {entry["name"]: f"{entry['title']}. {entry['caption']}" for entry in entries}
        return captions

    def prepare(self, paths_of: Callable[[str, Mapping[str, str]], list[str]], will_run: bool) -> None:
        """Makes sure that no file of the user's is in the way, and writes the keys of each job."""
        _lock(Path.cwd())
        fingerprints = Fingerprints()
        paths = {name: paths_of(job.rule, job.wildcards) for name, job in self.jobs.items()}
        places = [path for own in paths.values() for path in own]
        records = [record_path(name) for name in self.jobs]
        sources = [*self.jobs["report"].reads, *(str(path) for files in self._files.values() for path in files)]
        ownership = Ownership(fingerprints.of_file)
        # The names of figures and tables are not known ahead, so those of the last run stand in for them.
        ownership.require_clear([*places, *records, *ownership.written_by(records)], sources)
        read_tries(Path(FILE))  # refuses a file that is not ours
        if will_run:
            ownership.spell_out_folders()
            reaper.start()
        shutil.rmtree(KEYS, ignore_errors=True)
        for name, job in self.jobs.items():
            if job.rule == "score":
                job = job._replace(options=Planned(records, [*places, *sources]))
            planned_job = plan_job(job, fingerprints)
            changed = changes(planned_job, fingerprints)
            if will_run and any(changed.values()):
                warm.start()
            _write_keys(planned_job, changed, paths[name])
        _SETTINGS.write_bytes(pickle.dumps(self.settings))
        # Looked up once here, or else by every job of a first run.
        fingerprints.versions()
        fingerprints.memo.save()
        if will_run:
            remove_drafts()


def _write_keys(planned_job: PlannedJob, changed: dict[str, list[str]], outputs: list[str]) -> None:
    """Three inputs of the job. Each is newer than its outputs only if that part has changed, so `-n` says which."""
    folder = KEYS / planned_job.job.name
    folder.mkdir(parents=True, exist_ok=True)
    now = max([time.time(), *(os.path.getmtime(path) + 0.01 for path in outputs if os.path.exists(path))])
    for part, causes in changed.items():
        # With the time in it, its checksum differs too.
        note = json.dumps({"changed": causes, "at": now}).encode()
        (folder / f"{part}.key").write_bytes(pickle.dumps(planned_job) + note if part == "settings" else note)
        os.utime(folder / f"{part}.key", (now, now if causes else 1))


def remove_drafts() -> None:
    for folder in PARTIAL.glob("job-*"):
        shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        PARTIAL.rmdir()
