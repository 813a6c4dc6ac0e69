"""Runs one job, so that its outputs appear whole or not at all."""

import gc
import json
import resource
import shutil
import sys
import tempfile
import traceback
from contextlib import redirect_stderr
from dataclasses import replace
from pathlib import Path
from typing import Any

from learnable.errors import UserError
from learnable.job import FAILURES, PARTIAL, Job, record_path, recorded_key
from learnable.loading import load
from learnable.plan.fingerprint import file_digest
from learnable.plan.ownership import LOG_MARK, manifest_of


def execute(job_json: str, options: dict[str, Any]) -> None:
    job = Job(**json.loads(job_json) | {"options": options})
    Path(job.log).parent.mkdir(parents=True, exist_ok=True)
    with open(job.log, "w", encoding="utf-8") as log, redirect_stderr(log):
        print(LOG_MARK, job.step, file=log, flush=True)
        try:
            _run(job)
            usage = resource.getrusage(resource.RUSAGE_SELF)
            megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
            print(f"Done: {usage.ru_utime + usage.ru_stime:.1f} CPU seconds, {megabytes:.0f} MB at the peak.", file=log)
        except Exception as error:
            if isinstance(error, UserError):
                cause = f"Study {job.study}: {error}" if job.study else str(error)
            else:
                cause = f"{job.log}:\n{traceback.format_exc()}"
            print(cause, file=log)
            FAILURES.mkdir(parents=True, exist_ok=True)
            (FAILURES / job.key).write_text(cause, encoding="utf-8")
            sys.exit(1)


def _run(job: Job) -> None:
    record = record_path(job.log)
    # A cluster job reads the config again when it starts, which may be after an edit.
    if any(recorded_key(log) != key for log, key in job.upstream.items()):
        raise UserError("the config, code or data changed during this run. Run the same command again.")
    PARTIAL.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=PARTIAL, prefix="job-") as folder:
        drafts = {name: str(Path(folder, Path(path).name + f".{name}")) for name, path in job.outputs.items()}
        _load_quickly(job.step)(replace(job, outputs=drafts))
        files = manifest_of({path: Path(drafts[name]) for name, path in job.outputs.items()}, file_digest)
        # The record goes first, so that a kill leaves no file of ours without one.
        draft = Path(folder, "record")
        draft.write_text(json.dumps({"key": job.key, "files": files | {job.log: None}}))
        _publish(draft, record)
        for name, path in job.outputs.items():
            _publish(Path(drafts[name]), Path(path))


def _load_quickly(step: str) -> Any:
    """Importing the libraries makes no garbage, and looking for some takes a tenth of a short job."""
    gc.disable()
    function = load(step)
    gc.freeze()
    gc.enable()
    return function


def _publish(draft: Path, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.is_dir():
        shutil.rmtree(path)
    shutil.move(draft, path)
