"""Ends a run plainly on Ctrl-C or SIGTERM: its local jobs die at once, and it says that it was stopped."""

import atexit
import gc
import logging
import os
import signal
import sys
import threading
from types import FrameType
from typing import TYPE_CHECKING, NoReturn

from learnable.workflow import reaper
from learnable.workflow.snakemake_internals import (
    SignalHandler,
    cancel_scheduler_timers,
    cluster_sigterm_handler,
    keep_polars_out,
)

if TYPE_CHECKING:
    from snakemake.workflow import Workflow

STOPPED = "Stopped. Run the same command to go on from here."
# What a job's command begins with. On Ctrl-C each job would print a traceback, so the run ends them instead.
IGNORE_CTRL_C = "" if os.name == "nt" else "trap '' INT; "


class Stopping:
    """Takes over the signals of Snakemake's main process."""

    def __init__(self) -> None:
        self._signal: int | None = None
        self._has_jobs = False
        self._wait_for_cluster: SignalHandler | None = None
        self._listen()

    def jobs_begin(self, workflow: Workflow) -> None:
        """Has a stop go through Snakemake from here on, since it has jobs to cancel and tidy up after."""
        self._has_jobs = True
        self._wait_for_cluster = cluster_sigterm_handler(workflow)
        keep_polars_out()
        # The scheduler has set a handler of its own.
        self._listen()

    def jobs_end(self) -> None:
        """Lets the process exit without delay."""
        cancel_scheduler_timers()
        # Or else Python would search all of Snakemake for garbage on its way out.
        gc.freeze()

    def _listen(self) -> None:
        if threading.current_thread() is not threading.main_thread():
            return
        signal.signal(signal.SIGTERM, self._stop)
        # A shell starts a background command deaf to Ctrl-C, which is meant for another.
        if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
            signal.signal(signal.SIGINT, self._stop)

    def _stop(self, number: int, frame: FrameType | None) -> None:
        is_first = self._signal is None
        self._signal = number
        if not self._has_jobs:
            self._exit()
        if is_first:
            _silence_errors()
            reaper.stop_jobs()
            # The last one registered runs first, so the console never looks for the cause of a failure.
            atexit.register(self._exit)
        if number == signal.SIGTERM and self._wait_for_cluster:
            self._wait_for_cluster(number, frame)
        else:
            raise KeyboardInterrupt

    def _exit(self) -> NoReturn:
        # The signal may have come in the middle of a print, which a second print would refuse.
        os.write(2, f"\n{STOPPED}\n".encode())
        os._exit(128 + (self._signal or 0))


def _silence_errors() -> None:
    """The jobs that now die have not failed, and nor has what the interrupt cuts short."""
    logging.disable(logging.CRITICAL)
    sys.excepthook = lambda *_: None
    sys.unraisablehook = lambda _: None
