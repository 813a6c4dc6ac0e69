"""A job from the inside: its spec, its inputs, and outputs that appear whole or not at all."""

import gc
import json
import os
import platform
import shutil
import sys
import tempfile
import time
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from learnable.core.errors import UserError
from learnable.study.ledger import Try
from learnable.usercode.libraries import library_folders
from learnable.workflow.files import read_value, read_values, write_value
from learnable.workflow.fingerprint import TRIES_OF, Fingerprints, file_digest, tries_digest
from learnable.workflow.loaded import LoadedCode
from learnable.workflow.ownership import LOG_MARK, PARTIAL, Ownership, files_at
from learnable.workflow.records import PlannedJob, Record, record_path
from learnable.workflow.specs import Planned
from learnable.workflow.usage import usage

if TYPE_CHECKING:
    from snakemake.iocontainers import Snakemake


FAILED = "\nFailed: "
# Set while Snakemake's process shows the causes of failures itself.
CONSOLE = "LEARNABLE_CONSOLE"


class RunningJob:
    def __init__(self, snakemake: Snakemake, planned_job: PlannedJob, folder: Path) -> None:
        self.spec = planned_job.job.spec
        self._inputs = snakemake.input
        self._outputs = {name: str(path) for name, path in snakemake.output.items()}
        # Snakemake would empty a folder that is an output, so a rule names its folders of results as params.
        self._folders = {name: str(path) for name, path in snakemake.params.items()}
        self._planned_job = planned_job
        self._scratch = folder
        self._record = record_path(planned_job.job.name)
        benchmark = planned_job.job.name.replace("/", "/work/benchmarks/", 1)
        self._logs = [str(snakemake.log[0]), f"results/{benchmark}.tsv"]
        self._fingerprints = Fingerprints()
        self._started = time.time()
        self._data: dict[str, str | None] = {}
        self.depend_on(planned_job.job.reads)
        self.depend_on(path for path in snakemake.input if path.startswith("results/") and os.path.isfile(path))
        # As Snakemake has done with the outputs, so that a failure leaves nothing stale.
        Ownership(self._fingerprints.of_file, [self._record]).remove_outputs(kept=self._logs)

    def depend_on(self, sources: Iterable[str | Path]) -> None:
        """Has the job run again if the content of any of these changes."""
        for source in map(str, sources):
            self._data[source] = self._fingerprints.of_source(source)

    def depend_on_tries(self, recorded: list[Try], task: str) -> None:
        """Has the job run again if the record gains a try of this task."""
        self._data[TRIES_OF + task] = tries_digest(recorded, task)

    def spec_as[T](self, kind: type[T]) -> T:
        """Returns the job's spec, which must be of this kind."""
        assert isinstance(self.spec, kind)
        return self.spec

    def options_as[T](self, kind: type[T]) -> T:
        """Returns what the job is told besides, which must be of this kind."""
        assert isinstance(self._planned_job.job.options, kind)
        return self._planned_job.job.options

    def paths(self, name: str) -> list[str]:
        """Returns the files of one of the rule's inputs. There are none if it has no input of that name."""
        paths = self._inputs.get(name) or []
        return [paths] if isinstance(paths, str) else list(paths)

    def path(self, name: str) -> str:
        """Returns the one file of an input."""
        (path,) = self.paths(name)
        return path

    def read[T](self, name: str, kind: type[T]) -> T:
        """Returns the value in an input's one file."""
        return read_value(self.path(name), kind)

    def read_each[T](self, name: str, kind: type[T]) -> Iterator[T]:
        """Yields the values in an input's files, one at a time."""
        for path in self.paths(name):
            yield from read_values(path, kind)

    def write(self, **outputs: object) -> None:
        """Drafts each value under its output's name. A function is called with the path of a file or folder to make."""
        for name, value in outputs.items():
            write_value(value, self._draft(name))

    def remove_all_but(self, planned: Planned) -> None:
        """Deletes what the study's earlier jobs wrote and the config no longer asks for."""
        study = self._planned_job.job.wildcards["study"]
        Ownership(self._fingerprints.of_file).remove_all_but(study, planned.records, planned.paths)

    def _draft(self, name: str) -> Path:
        if name in self._folders:
            return self._scratch / name
        for folder_name, folder in self._folders.items():
            if Path(self._outputs[name]).is_relative_to(folder):
                return self._draft(folder_name) / Path(self._outputs[name]).relative_to(folder)
        return self._scratch / f"{name}{Path(self._outputs[name]).suffix}"

    def _drafts(self) -> dict[str, Path]:
        """Returns each file that the job has written, by the path that it is to take. The rule's outputs come last."""
        outputs = {path: self._draft(name) for name, path in self._outputs.items()}
        others = {}
        for name, folder in self._folders.items():
            for file in sorted(files_at(self._draft(name))):
                if file not in outputs.values():
                    others[Path(folder, file.relative_to(self._draft(name))).as_posix()] = file
        return others | outputs

    def publish(self) -> None:
        """Moves the drafts to their places, unless a file of the user's is in one."""
        drafts = self._drafts()
        Ownership(self._fingerprints.of_file, [self._record]).require_clear(drafts, sources=[])
        record = self._scratch / ".record"
        record.write_text(json.dumps(self._make_record(drafts)._asdict()), encoding="utf-8")
        # The record goes first, so that a kill leaves no file of ours without one.
        for path, draft in {str(self._record): record, **drafts}.items():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(draft, path)
        # The next job need not read the same modules and inputs again.
        with suppress(OSError):
            self._fingerprints.memo.save()

    def _make_record(self, drafts: dict[str, Path]) -> Record:
        planned_job = self._planned_job
        loaded = LoadedCode(planned_job, self._started, self._fingerprints)
        digests = {path: file_digest(draft) for path, draft in drafts.items()}
        return Record(
            settings=planned_job.settings,
            code=loaded.planned_code(),
            further_modules=loaded.further_modules(),
            modules=loaded.users_modules(),
            packages=loaded.users_packages(),
            libraries=loaded.libraries(),
            python=platform.python_version(),
            environment=None if sys.prefix == planned_job.prefix else library_folders(),
            data=self._data | {path: self._fingerprints.of_source(path) for path in planned_job.job.keeps},
            outputs=self._outputs,
            files=digests | dict.fromkeys(self._logs),
        )


@contextmanager
def run_here(snakemake: Snakemake) -> Iterator[RunningJob]:
    planned_job = read_value(snakemake.input.key[0], PlannedJob)
    log = Path(snakemake.log[0])
    # Importing makes no garbage, and looking for some takes a tenth of a short job.
    gc.set_threshold(50_000)
    try:
        PARTIAL.mkdir(parents=True, exist_ok=True)
        with log.open("w", encoding="utf-8") as text, redirect_stderr(text):
            print(LOG_MARK, planned_job.job.name, file=text, flush=True)
            with tempfile.TemporaryDirectory(dir=PARTIAL, prefix="job-") as folder:
                job = RunningJob(snakemake, planned_job, Path(folder))
                yield job
                job.publish()
            print(f"Done: {usage()}.", file=text)
    except KeyboardInterrupt:
        # The run says that it was stopped.
        sys.exit(1)
    except Exception as error:
        _report_failure(error, planned_job.job.wildcards.get("study"), log)
        sys.exit(1)


def _report_failure(error: Exception, study: str | None, log: Path) -> None:
    expected = isinstance(error, UserError)
    cause = str(error) if expected else f"{type(error).__name__}: {error}"
    if study:
        cause = f"Study {study}: {cause}"
    logged = False
    with suppress(OSError):
        with log.open("a", encoding="utf-8") as text:
            print("" if expected else traceback.format_exc(), FAILED, cause, sep="", file=text)
        logged = True
    if not (logged and os.getenv(CONSOLE)):
        print(cause, file=sys.stderr)
