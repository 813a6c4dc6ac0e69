"""A process that outlives a run by a moment, to end the run's local jobs however the run itself ends.

It reads a pipe from the run, which the operating system closes even after `kill -9`. It knows the jobs by their
environment. A cluster job is no such job: the scheduler started it, and it has dropped the run's mark.
"""

import os
import shutil
import subprocess
import sys
import threading
import uuid
from contextlib import suppress
from typing import TYPE_CHECKING

from learnable.location import WORKFLOW
from learnable.workflow.snakemake_internals import script_copy_pattern

if TYPE_CHECKING:
    from psutil import Process

# Each holds the run's id. All that the run starts has the first; all that a local job starts has the second too.
RUN = "LEARNABLE_RUN"
JOB = "LEARNABLE_JOB_OF"
_STOP = "stop"
_SWEEP_SECONDS = 0.2

_reaper: subprocess.Popen[str] | None = None


def start() -> None:
    """Starts this run's reaper, unless it has one."""
    global _reaper
    if _reaper:
        return
    os.environ[RUN] = uuid.uuid4().hex
    _reaper = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        encoding="utf-8",
        # It must outlive Ctrl-C and a kill of the run's group. Each system ignores the other's argument.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def stop_jobs() -> None:
    """Has the reaper end the local jobs now, and any that start later."""
    _tell(_STOP)


def remove_at_end(folder: str) -> None:
    """Has the reaper delete a temporary folder when the run has ended."""
    _tell(folder)


def mark_as_job() -> None:
    """Lets the reaper find what this process starts, even once this process is gone."""
    if RUN in os.environ:
        os.environ[JOB] = os.environ[RUN]


def _tell(line: str) -> None:
    """Sends the reaper a line: the word to stop, or else a folder."""
    if _reaper and _reaper.stdin:
        with suppress(OSError):
            print(line, file=_reaper.stdin, flush=True)


def _local_jobs(run: str) -> set[Process]:
    """Returns the processes of the run's local jobs, with all their descendants."""
    import psutil

    # Snakemake runs a copy of the rule's script. A job that is still starting is known only by that.
    script = script_copy_pattern((WORKFLOW / "scripts").glob("*.py"))
    jobs = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            environment = process.environ()
            if environment.get(RUN) != run:
                continue
            if environment.get(JOB) == run or script.search(" ".join(process.cmdline())):
                jobs.add(process)
                jobs.update(process.children(recursive=True))
    return jobs


def _kill_jobs(run: str) -> None:
    import psutil

    seen: set[Process] = set()
    # All are paused first, so that none starts another process, or reports the death of its child.
    while found := _local_jobs(run) - seen:
        seen |= found
        for process in found:
            with suppress(psutil.Error):
                process.suspend()
    for process in seen:
        with suppress(psutil.Error):
            process.kill()


def _serve(run: str) -> None:
    """Waits until the run stops or ends, and then kills its jobs until it has ended."""
    stopping = threading.Event()
    ended = threading.Event()
    folders: list[str] = []

    def listen() -> None:
        for line in sys.stdin.buffer:
            message = line.decode().rstrip("\r\n")
            if message == _STOP:
                stopping.set()
            else:
                folders.append(message)
        ended.set()
        stopping.set()

    threading.Thread(target=listen).start()
    stopping.wait()
    while not ended.is_set():
        _kill_jobs(run)
        ended.wait(_SWEEP_SECONDS)
    _kill_jobs(run)
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _serve(os.environ[RUN])
