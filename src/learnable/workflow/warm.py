"""Runs local jobs as forks of one process that has imported the libraries, which saves over a second in each.

`warm_server` is that process, and `handover` gives it a job. Where that cannot be done, a job runs in its own process.
"""

import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from learnable.core.system import can_fork
from learnable.workflow import handover, reaper
from learnable.workflow.handover import ADDRESS

if TYPE_CHECKING:
    from snakemake.iocontainers import Snakemake

    from learnable.workflow.job import RunningJob

SWITCH = "LEARNABLE_WARM"
# Named, since to import it would make all that it preloads a part of every job's code.
SERVER = "learnable.workflow.warm_server"
# Imports are no part of a larger job's time, and `benchmark:` can measure its memory only in a process of its own.
LARGEST_JOB_MB = 4000
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")}

# The server sets it in each of its forks.
is_fork = False


class NeedsOwnProcess(Exception):
    """A fork declines its job, before any of it is done."""


def running(snakemake: Snakemake) -> AbstractContextManager[RunningJob]:
    """Returns the block that every script consists of. Its outputs are published if it ends well."""
    reaper.mark_as_job()
    is_small = snakemake.resources.get("mem_mb", 0) <= LARGEST_JOB_MB
    if is_fork:
        if not is_small:
            raise NeedsOwnProcess
        _forget_unplanned_modules(snakemake.input.key[0])
    elif is_small:
        # A workflow that imports ours keeps its own shell prefix, so the script has had no launcher.
        handover.hand_over(sys.argv[0], sys.path)
    from learnable.workflow.job import run_here

    return run_here(snakemake)


def launcher() -> str:
    """Returns the shell prefix that hands a job over before its Python starts. It is empty if there is no server."""
    if handover.socket_path() is None:
        return ""
    command = shlex.join([sys.executable, "-P", handover.__file__])
    # Snakemake formats a prefix.
    return command.replace("{", "{{").replace("}", "}}") + " "


def start() -> None:
    """Starts the server, which lives until this process ends."""
    if ADDRESS in os.environ or os.getenv(SWITCH) == "0":
        return
    if not can_fork() or not hasattr(socket, "AF_UNIX"):
        return
    reaper.start()
    try:
        # Only this user can enter it.
        folder = tempfile.mkdtemp(prefix="learnable-")
    except OSError:
        return
    path = os.path.join(folder, "socket")
    try:
        _spawn_server(path)
    except OSError:
        shutil.rmtree(folder, ignore_errors=True)
        return
    reaper.remove_at_end(folder)
    os.environ[ADDRESS] = handover.installation() + path


def _spawn_server(path: str) -> None:
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path)
        listener.listen(256)
        # The other end stays open until this process ends.
        lifeline, _ = os.pipe()
        subprocess.Popen(
            [sys.executable, "-P", "-m", SERVER, str(listener.fileno())],
            stdin=lifeline,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            env=os.environ | _ONE_THREAD | {reaper.JOB: os.environ[reaper.RUN]},
            # Out of reach of Ctrl-C. Each job joins the run's group again, so that Ctrl-Z pauses it.
            process_group=0,
        )
        os.close(lifeline)


def _forget_unplanned_modules(key: str) -> None:
    """Leaves only those of our modules that the job's key covers, so that its record shows any other that it loads."""
    from learnable.workflow.files import read_value
    from learnable.workflow.records import PlannedJob

    planned = read_value(key, PlannedJob).modules
    for name in sorted(sys.modules, reverse=True):
        if name.startswith("learnable.") and name not in planned:
            package, _, module = name.rpartition(".")
            del sys.modules[name]
            vars(sys.modules[package]).pop(module, None)
