"""A job from the inside: its spec, its inputs, and outputs that appear whole or not at all."""

import gc
import json
import os
import pickle
import platform
import resource
import shutil
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from learnable.errors import UserError
from learnable.ledger import FILE, Try, record_tries
from learnable.loading import Unpickler
from learnable.location import is_library_folder
from learnable.workflow.fingerprint import TRIES_OF, Fingerprints, file_digest, targets_in, tries_digest
from learnable.workflow.ownership import LOG_MARK, PARTIAL, Ownership, manifest_of
from learnable.workflow.records import Record, Ticket, loaded_code, record_path

FAILED = "\nFailed: "
# Set while Snakemake's process shows the causes of failures itself.
CONSOLE = "LEARNABLE_CONSOLE"


def read_file(path: str) -> Any:
    match Path(path).suffix:
        case ".parquet":
            import pandas as pd

            return pd.read_parquet(path)
        case ".json":
            return json.loads(Path(path).read_bytes())
        case ".pickles":
            return _unpickle_each(path)
    return next(_unpickle_each(path))


def _unpickle_each(path: str) -> Iterator[Any]:
    with open(path, "rb") as file:
        while file.peek(1):
            yield Unpickler(file).load()


def _write_file(value: Any, path: Path) -> None:
    if callable(value):
        value(path)
    elif isinstance(value, str):
        path.write_text(value, encoding="utf-8")
    elif path.suffix == ".parquet":
        value.to_parquet(path, index=False)
    elif path.suffix == ".csv":
        from learnable.spreadsheet import write_csv

        write_csv(value, path)
    else:
        with path.open("wb") as file:
            for item in value if path.suffix == ".pickles" else [value]:
                pickle.dump(item, file, pickle.HIGHEST_PROTOCOL)


class RunningJob:
    def __init__(self, snakemake: Any, ticket: Ticket, folder: Path) -> None:
        self.input, self.spec, self.options = snakemake.input, ticket.job.spec, ticket.job.options
        self._outputs = {name: str(path) for name, path in snakemake.output.items()}
        self._ticket, self._folder, self._log = ticket, folder, str(snakemake.log[0])
        self._benchmark = ticket.job.name.replace("/", "/work/benchmarks/", 1)
        self._fingerprints, self._started = Fingerprints(), time.time()
        made = [str(path) for path in snakemake.input if str(path).startswith("results/") and os.path.isfile(path)]
        self._data = {source: self._fingerprints.of_source(source) for source in [*ticket.job.reads, *made]}

    def read(self, name: str) -> Any:
        """An input, by its suffix; None if the job has none of that name."""
        return next(self.read_each(name), None)

    def read_each(self, name: str) -> Iterator[Any]:
        paths = self.input.get(name) or []
        return map(read_file, [paths] if isinstance(paths, str) else paths)

    def write(self, **outputs: Any) -> None:
        """Each value by its output's suffix. A function is called with the path to write to."""
        for name, value in outputs.items():
            _write_file(value, self._draft(name))

    def record_tries(self, own: list[Try]) -> list[Try]:
        """With those of the run's rival studies, so that the count does not depend on which is scored first."""
        recorded = record_tries(Path(FILE), [*own, *chain.from_iterable(self.read_each("rivals"))])
        self._data |= {TRIES_OF + task: tries_digest(recorded, task) for task in {one.task for one in own}}
        return recorded

    def remove_unplanned(self) -> None:
        """Deletes what the study's earlier jobs wrote and the config no longer asks for."""
        Ownership(self._fingerprints.of_file).remove_all_but(self._ticket.job.wildcards["study"], *self.options)

    def _draft(self, name: str) -> Path:
        return self._folder / f"{name}{Path(self._outputs[name]).suffix}"

    def publish(self) -> None:
        ticket, prints = self._ticket, self._fingerprints
        drafts = {path: self._draft(name) for name, path in self._outputs.items()}
        modules, loaded = loaded_code(targets_in(ticket.job.spec), self._started, prints)
        libraries = {*ticket.libraries, *(loaded if ticket.runs_users_code else [])}
        record = Record(
            settings=ticket.settings,
            code=ticket.code,
            modules=modules if ticket.runs_users_code else {},
            libraries={name: prints.versions().get(name) for name in sorted(libraries)},
            python=platform.python_version(),
            environment=None if sys.prefix == ticket.prefix else list(filter(is_library_folder, sys.path)),
            data=self._data | {path: prints.of_source(path) for path in ticket.job.keeps},
            outputs=self._outputs,
            files=manifest_of(drafts, file_digest) | dict.fromkeys([self._log, f"results/{self._benchmark}.tsv"]),
        )
        (self._folder / ".record").write_text(json.dumps(record._asdict()))
        Ownership(prints.of_file, [record_path(ticket.job.name)]).remove_others(record.files)
        # The record goes first, so that a kill leaves no file of ours without one.
        for path, draft in {str(record_path(ticket.job.name)): self._folder / ".record", **drafts}.items():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(draft, path)


@contextmanager
def run_here(snakemake: Any) -> Iterator[RunningJob]:
    ticket: Ticket = read_file(snakemake.input.key[0])
    log = Path(snakemake.log[0])
    # Importing makes no garbage, and looking for some takes a tenth of a short job.
    gc.set_threshold(50_000)
    try:
        PARTIAL.mkdir(parents=True, exist_ok=True)
        with log.open("w", encoding="utf-8") as text, redirect_stderr(text):
            print(LOG_MARK, ticket.job.name, file=text, flush=True)
            with tempfile.TemporaryDirectory(dir=PARTIAL, prefix="job-") as folder:
                job = RunningJob(snakemake, ticket, Path(folder))
                yield job
                job.publish()
            usage = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
            seconds = sum(part.ru_utime + part.ru_stime for part in usage)
            megabytes = max(part.ru_maxrss for part in usage) / (2**20 if sys.platform == "darwin" else 2**10)
            print(f"Done: {seconds:.1f} CPU seconds, {megabytes:.0f} MB at the peak.", file=text)
    except Exception as error:
        _report_failure(error, ticket.job.wildcards.get("study"), log)
        sys.exit(1)


def _report_failure(error: Exception, study: str | None, log: Path) -> None:
    expected = isinstance(error, UserError)
    cause = f"Study {study}: " * bool(study) + (str(error) if expected else f"{type(error).__name__}: {error}")
    logged = False
    with suppress(OSError):
        with log.open("a", encoding="utf-8") as text:
            print("" if expected else traceback.format_exc(), FAILED, cause, sep="", file=text)
        logged = True
    if not (logged and os.getenv(CONSOLE)):
        print(cause, file=sys.stderr)
