"""Runs local jobs as forks of one process that has imported the libraries, which saves over a second in each.

A job's script hands itself over and waits. Wherever that cannot be done, it just runs in its own process.
"""

import importlib
import json
import os
import pickle
import runpy
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import TYPE_CHECKING, Any, NoReturn

from learnable.core.system import can_fork
from learnable.location import PACKAGE
from learnable.workflow import reaper

if TYPE_CHECKING:
    from learnable.workflow.job import RunningJob

ADDRESS, SWITCH = "LEARNABLE_WARM_ADDRESS", "LEARNABLE_WARM"
# Imports are no part of a larger job's time, and `benchmark:` can measure its memory only in a process of its own.
LARGEST_JOB_MB = 4000
_THREADS = [f"{name}_NUM_THREADS" for name in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")]
# In the order that jobs come to need them.
_PRELOADED = """learnable.workflow.job snakemake.iocontainers learnable.workflow.last_steps learnable.tasks.built_in learnable.features.guard
learnable.data.sources learnable.models.tuning learnable.models.screening learnable.models.kernels xgboost
sklearn.feature_selection sklearn.neighbors statsmodels.tsa.stattools statsmodels.stats.outliers_influence
learnable.study.scoring arch.bootstrap learnable.tasks.common.figures
matplotlib.backends.backend_agg matplotlib.backends.backend_pdf learnable.workflow.provenance"""


def running(snakemake: Any) -> "AbstractContextManager[RunningJob]":
    """What every script begins with. The block's outputs are published if it ends well."""
    reaper.mark_as_job()
    address, *installation = json.loads(os.getenv(ADDRESS, "[null]"))
    if installation == [sys.prefix, str(PACKAGE)] and snakemake.resources.get("mem_mb", 0) <= LARGEST_JOB_MB:
        with socket.socket(socket.AF_UNIX) as connection:
            if connection.connect_ex(address) == 0:
                socket.send_fds(connection, [b"."], [1, 2])
                script = sys.modules["__main__"].__file__
                request = (script, snakemake, os.getcwd(), os.getpgrp(), dict(os.environ), sys.path)
                connection.sendall(pickle.dumps(request))
                with suppress(KeyboardInterrupt):
                    sys.exit(connection.recv(1) != b"0")
                sys.exit(1)
    from learnable.workflow.job import run_here

    return run_here(snakemake)


def start() -> None:
    """Starts the server, which lives until this process ends."""
    if os.getenv(ADDRESS) or os.getenv(SWITCH) == "0" or not can_fork() or not hasattr(socket, "AF_UNIX"):
        return
    reaper.start()
    with suppress(OSError), socket.socket(socket.AF_UNIX) as listener, ExitStack() as undo:
        # Only this user can enter the folder.
        address = os.path.join(tempfile.mkdtemp(prefix="learnable-"), "socket")
        undo.callback(shutil.rmtree, os.path.dirname(address))
        listener.bind(address)
        listener.listen(256)
        # The other end stays open until this process ends.
        lifeline, _ = os.pipe()
        subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
            stdin=lifeline,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            env=os.environ | dict.fromkeys(_THREADS, "1") | {reaper.JOB: os.environ[reaper.RUN]},
            # Out of reach of Ctrl-C. Each job joins the run's group again, so that Ctrl-Z pauses it.
            process_group=0,
        )
        undo.pop_all()
        reaper.remove_at_end(os.path.dirname(address))
        os.close(lifeline)
        os.environ[ADDRESS] = json.dumps([address, sys.prefix, str(PACKAGE)])


def _serve(listener: socket.socket) -> None:
    import gc

    gc.disable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    pending = _PRELOADED.split()
    while sys.stdin not in (ready := select.select([sys.stdin, listener], [], [], 0 if pending else None)[0]):
        if not ready:
            with suppress(Exception):
                importlib.import_module(pending.pop(0))
            gc.freeze()
            continue
        with listener.accept()[0] as connection:
            if os.fork() == 0:
                listener.close()
                gc.enable()
                _run_script(connection)


def _run_script(connection: socket.socket) -> NoReturn:
    def end_with_the_script() -> None:
        connection.recv(1)
        os._exit(1)

    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        for number, stream in enumerate(socket.recv_fds(connection, 1, 2)[1], start=1):
            os.dup2(stream, number)
        script, snakemake, folder, group, environment, sys.path[:] = pickle.load(connection.makefile("rb"))
        os.setpgid(0, group)
        threading.Thread(target=end_with_the_script, daemon=True).start()
        os.chdir(folder)
        os.environ.update(environment | {ADDRESS: "[null]"})
        _forget_unplanned_modules(snakemake.input.key[0])
        runpy.run_path(script, {"snakemake": snakemake})
        sys.stdout.flush()
        connection.sendall(b"0")
    finally:
        os._exit(0)


def _forget_unplanned_modules(key: str) -> None:
    """Leaves only those of our modules that the job's key covers, so that its record shows any other that it loads."""
    from learnable.workflow.files import read_value
    from learnable.workflow.records import Ticket

    planned = read_value(key, Ticket).modules
    for name in sorted(sys.modules, reverse=True):
        package, _, last = name.rpartition(".")
        if name.startswith("learnable.") and name not in planned:
            del sys.modules[name]
            vars(sys.modules[package]).pop(last, None)


if __name__ == "__main__":
    with socket.socket(fileno=int(sys.argv[1])) as server:
        _serve(server)
    # Unloading the libraries would take a while.
    os._exit(0)
