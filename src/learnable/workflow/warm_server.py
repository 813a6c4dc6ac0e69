"""The warm process: it imports what jobs need while it has nothing else to do, and forks for each job."""

import gc
import importlib
import marshal
import os
import pkgutil
import runpy
import select
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import suppress
from types import ModuleType
from typing import NamedTuple, NoReturn

from learnable.workflow import handover, warm


class Request(NamedTuple):
    """A script, and the process that it would have had."""

    script: str
    folder: str
    process_group: int
    environment: dict[str, str]
    search_path: list[str]


def _modules_to_preload() -> Iterator[str]:
    """Yields them in the order that jobs come to need them. The libraries named are imported only on first use."""
    yield from ["snakemake.iocontainers", "snakemake.io", "pandas", "pyarrow.dataset", "pyarrow.pandas_compat"]
    yield from ["pyarrow.parquet", "pandas.core.arrays.arrow.extension_types"]
    from learnable import features, models, report, splits, stats, study, tasks
    from learnable.data import sources  # noqa: F401
    from learnable.workflow import last_steps  # noqa: F401

    yield from _modules_in(study, features, splits, models)
    yield from ["sklearn.svm", "xgboost", "sklearn.feature_selection", "sklearn.decomposition", "sklearn.neighbors"]
    yield from ["statsmodels.tsa.stattools", "statsmodels.stats.outliers_influence"]
    yield from _modules_in(stats, tasks)
    yield from _modules_in(report)
    yield from ["matplotlib.backends.backend_agg", "matplotlib.backends.backend_pdf"]


def _modules_in(*packages: ModuleType) -> Iterator[str]:
    for package in packages:
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            yield module.name


def _preload_next(modules: Iterator[str]) -> bool:
    """Imports one more module, and returns False if none was left."""
    try:
        importlib.import_module(next(modules))
    except StopIteration:
        return False
    except Exception:
        # A job that needs the module will say what is wrong with it.
        pass
    # A fork's collector then leaves these objects alone, so their pages stay shared.
    gc.freeze()
    return True


def _serve(listener: socket.socket) -> None:
    """Forks for each connection, until the run closes this process's stdin."""
    gc.disable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    modules = _modules_to_preload()
    is_preloading = True
    while True:
        timeout = 0 if is_preloading else None
        ready, _, _ = select.select([sys.stdin, listener], [], [], timeout)
        if sys.stdin in ready:
            return
        if not ready:
            is_preloading = _preload_next(modules)
            continue
        connection, _ = listener.accept()
        with connection:
            if os.fork() == 0:
                listener.close()
                _run_job(connection)


def _run_job(connection: socket.socket) -> NoReturn:
    try:
        request = _receive(connection)
        _take_the_place_of(request)
        threading.Thread(target=_exit_when_closed, args=[connection], daemon=True).start()
        runpy.run_path(request.script, run_name="__main__")
        sys.stdout.flush()
        connection.sendall(handover.SUCCEEDED)
    except warm.NeedsOwnProcess:
        connection.sendall(handover.DECLINED)
    except Exception:
        # A job reports its own errors, so this one came before it began.
        traceback.print_exc()
    finally:
        os._exit(0)


def _receive(connection: socket.socket) -> Request:
    """Returns the request, and takes over the stdout and stderr of the process that sent it."""
    _, (stdout, stderr), _, _ = socket.recv_fds(connection, 1, 2)
    os.dup2(stdout, 1)
    os.dup2(stderr, 2)
    return Request(**marshal.load(connection.makefile("rb")))


def _take_the_place_of(request: Request) -> None:
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.setpgid(0, request.process_group)
    os.chdir(request.folder)
    os.environ.update(request.environment)
    # What the job starts is no job of this server.
    os.environ[handover.ADDRESS] = ""
    sys.path[:] = request.search_path
    warm.is_fork = True


def _exit_when_closed(connection: socket.socket) -> NoReturn:
    """Ends the job with the process that handed it over, which is the one that Snakemake knows."""
    with suppress(OSError):
        connection.recv(1)
    os._exit(1)


if __name__ == "__main__":
    with socket.socket(fileno=int(sys.argv[1])) as server:
        _serve(server)
    # Unloading the libraries would take a while.
    os._exit(0)
