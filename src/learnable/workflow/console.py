"""Shows a progress bar in place of Snakemake's own lines, and ends a run with its findings or the cause of its failure.

It hears of the run through the logger plugin `snakemake_logger_plugin_learnable`. Snakemake's log file is not affected.
"""

import atexit
import errno
import logging
import os
import re
import shutil
import sys
from collections.abc import Callable
from enum import Enum, auto
from pathlib import Path
from subprocess import CalledProcessError
from typing import TYPE_CHECKING

from snakemake_interface_logger_plugins.common import LogEvent

from learnable.workflow.job import CONSOLE, FAILED
from learnable.workflow.plan import KEYS
from learnable.workflow.snakemake_internals import bare_path, is_about_conda
from snakemake_logger_plugin_learnable import LogHandler

if TYPE_CHECKING:
    from tqdm import tqdm

_PLAIN_LINES = 4
_BAR_FORMAT = "{percentage:3.0f}%|{bar}| {n}/{total} jobs, {remaining} left"
_FULL_DISK_BYTES = 2**20
_SNAKEMAKES_LOGS = ".snakemake/log/"
_DISK_IS_FULL = "No space left on the disk. Free some, and run the same command again."
_JOB_WAS_KILLED = "A job was stopped before it could say why. It may have run out of memory or time."


class Phase(Enum):
    # A command that runs no jobs, such as --lint or --report, never leaves this one.
    READING = auto()
    PLANNING = auto()
    RUNNING = auto()


class Progress:
    """A bar in a terminal, and a few plain lines anywhere else."""

    def __init__(self) -> None:
        self._bar: tqdm | None = None
        self._lines_printed = 0

    def advance(self, done: int, total: int) -> None:
        if sys.stderr.isatty():
            self._move_bar(done, total)
            return
        lines_due = done * _PLAIN_LINES // total
        if lines_due > self._lines_printed:
            self._lines_printed = lines_due
            self.print(f"{done} of {total} jobs done")

    def print(self, text: str) -> None:
        """Prints a line, above the bar if there is one."""
        if self._bar is None:
            print(text, file=sys.stderr, flush=True)
        else:
            self._bar.write(text, file=sys.stderr)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def _move_bar(self, done: int, total: int) -> None:
        from tqdm import tqdm

        if self._bar is None:
            self._bar = tqdm(total=total, bar_format=_BAR_FORMAT, smoothing=0, leave=False)
        self._bar.update(done - self._bar.n)
        if done == total:
            self._bar.close()


class Failures:
    """What has gone wrong in a run."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._job_logs: list[str] = []
        self._errors: list[str] = []

    def add(self, record: logging.LogRecord) -> None:
        """Takes note of an error. A failed group needs no more, since each of its jobs has an event too."""
        fields = vars(record)
        if _event(record) == LogEvent.JOB_ERROR:
            if fields["log"]:
                self._job_logs.append(bare_path(fields["log"][0]))
            if fields["rule_msg"]:
                self._errors.append(fields["rule_msg"])
        elif _event(record) != LogEvent.GROUP_ERROR:
            self._errors.append(record.getMessage())

    def causes(self) -> dict[str, str]:
        """Returns each cause in plain words, with the path of the log that says more."""
        if not self._errors and not self._job_logs:
            return {}
        explained, unexplained = self._read_job_logs()
        no_space = os.strerror(errno.ENOSPC)
        if self.disk_is_full() or any(no_space in text for text in [*explained, *self._errors]):
            logs = [*explained.values(), *unexplained.values(), _SNAKEMAKES_LOGS]
            return {_DISK_IS_FULL: logs[0]}
        if explained:
            return explained
        if not self._errors:
            return unexplained
        # The later errors only say that the run has failed.
        error = self._errors[0]
        if unexplained and CalledProcessError.__name__ in error:
            return unexplained
        return {_without_traceback(error): _SNAKEMAKES_LOGS} | unexplained

    def disk_is_full(self) -> bool:
        results = self._folder / "results"
        place = results if results.is_dir() else self._folder
        return shutil.disk_usage(place).free < _FULL_DISK_BYTES

    def _read_job_logs(self) -> tuple[dict[str, str], dict[str, str]]:
        """Returns the logs by their cause: first of the jobs that gave one, and then of those that broke off."""
        explained = {}
        unexplained = {}
        for log in self._job_logs:
            path = self._folder / log
            text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
            if FAILED in text:
                explained[text.rpartition(FAILED)[2].strip()] = log
            elif "\nDone: " not in text:
                unexplained[_JOB_WAS_KILLED] = log
        return explained, unexplained


class Console:
    """The plugin's listener. Snakemake calls it from a thread that lags a little behind the run."""

    def __init__(self, format_record: Callable[[logging.LogRecord], str]) -> None:
        self._format = format_record
        # By the time it exits, Snakemake has left the folder that -d names.
        self._folder = Path.cwd()
        self._phase = Phase.READING
        self._job_count = 0
        self._progress = Progress()
        self._failures = Failures(self._folder)
        # Remarks that are routine if the run gets any further, and are its whole answer if not.
        self._held: list[str] = []
        self._summary: str | None = None

    def watch(self, record: logging.LogRecord) -> None:
        """Follows the run's phase and its failures, which `--quiet` must not hide."""
        if _event(record) == LogEvent.WORKFLOW_STARTED:
            self._enter(Phase.PLANNING)
        elif _event(record) == LogEvent.RUN_INFO:
            self._enter(Phase.RUNNING)
            # The total of a progress event also counts the jobs that --until leaves out.
            self._job_count = vars(record)["stats"]["total"]
        elif record.levelno >= logging.ERROR:
            self._held.clear()
            if self._keeps_errors_for_the_end():
                self._failures.add(record)

    def show(self, record: logging.LogRecord) -> None:
        """Shows progress, warnings, and what Snakemake has to say where it runs no job."""
        if _event(record) == LogEvent.PROGRESS:
            self._progress.advance(vars(record)["done"], self._job_count)
        elif record.levelno >= logging.ERROR:
            if not self._keeps_errors_for_the_end():
                self._progress.print(self._format(record))
        elif record.levelno == logging.WARNING or is_about_conda(record):
            self._progress.print(self._format(record))
        elif _event(record) is None:
            self._hold(self._format(record))

    def succeed(self, summary: str) -> None:
        """Has the run end with this, whatever failed before it was tried again."""
        self._summary = summary

    def end(self) -> None:
        """Prints the run's last words."""
        self._progress.close()
        if self._summary is not None:
            print(self._summary, end="", flush=True)
            return
        for remark in self._held:
            print(remark, file=sys.stderr, flush=True)
        for cause, log in self._failures.causes().items():
            print(f"\n{cause}\nThe log: {os.path.relpath(self._folder / log)}", file=sys.stderr, flush=True)

    def _enter(self, phase: Phase) -> None:
        self._phase = phase
        self._held.clear()

    def _hold(self, remark: str) -> None:
        if self._phase == Phase.READING:
            self._held.append(remark)
        elif self._phase == Phase.PLANNING:
            # If no job follows, the last remark says why.
            self._held = [remark]

    def _keeps_errors_for_the_end(self) -> bool:
        return self._phase == Phase.RUNNING or self._failures.disk_is_full()


def open_console() -> Console | None:
    """Returns the console, now listening, or None if Snakemake prints its own output."""
    handler = LogHandler.active
    if handler is None:
        return None
    console = Console(handler.format)
    handler.listener = console
    # By then it has heard every record.
    atexit.register(console.end)
    # On a full disk, each line that the log file misses would print a traceback.
    logging.raiseExceptions = False
    os.environ[CONSOLE] = "1"
    return console


def show_summary(console: Console | None) -> None:
    """Prints the run's findings, unless it stopped short of the report."""
    summary = _latest_summary()
    if console:
        console.succeed(summary)
    else:
        print(summary, end="", flush=True)


def _latest_summary() -> str:
    summary = Path("results/summary.txt")
    planned_at = (KEYS / "report").stat().st_mtime
    if summary.exists() and summary.stat().st_mtime >= planned_at:
        return "\n" + summary.read_text(encoding="utf-8")
    return ""


def _event(record: logging.LogRecord) -> LogEvent | None:
    return getattr(record, "event", None)


def _without_traceback(error: str) -> str:
    """Returns an error less Python's traceback, which is indented up to the line that names the exception."""
    return re.sub(r"(?m)^(Traceback .*| .*)\n", "", error).strip()
