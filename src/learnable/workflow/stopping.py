"""Ends a run plainly on Ctrl-C or SIGTERM: its local jobs die at once, and it says that it was stopped."""

import atexit
import importlib
import logging
import os
import signal
import sys
import threading
from contextlib import suppress
from types import FrameType
from typing import NoReturn

from learnable.workflow import reaper

STOPPED = "Stopped. Run the same command to go on from here."


class Stopping:
    def __init__(self) -> None:
        """Takes over the signals of Snakemake's main process."""
        self._signal: int | None = None
        self._has_jobs = False
        self._wait_for_cluster: object = None
        self._listen()

    def jobs_begin(self, on_cluster: bool) -> None:
        """From here on Snakemake has jobs to cancel and tidy up after, so a stop goes through it."""
        self._has_jobs = True
        if on_cluster:
            # On SIGTERM, Snakemake lets submitted jobs finish.
            self._wait_for_cluster = signal.getsignal(signal.SIGTERM)
        # Snakemake imports Polars for the first job, if it is installed. That import takes over Ctrl-C in a way that
        # never wakes a waiting thread, so it must come before our handler.
        with suppress(ImportError):
            importlib.import_module("polars")
        self._listen()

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
            reaper.stop_jobs()
            # The jobs that now die have not failed, and nor has what the interrupt cuts short.
            logging.disable(logging.CRITICAL)
            sys.excepthook = lambda *_: None
            sys.unraisablehook = lambda _: None
            # The last one registered runs first, so the console never looks for the cause of a failure.
            atexit.register(self._exit)
        if number == signal.SIGTERM and callable(self._wait_for_cluster):
            self._wait_for_cluster(number, frame)
        else:
            raise KeyboardInterrupt

    def _exit(self) -> NoReturn:
        # The signal may have come in the middle of a print, which a second print would refuse.
        os.write(2, f"\n{STOPPED}\n".encode())
        os._exit(128 + (self._signal or 0))
