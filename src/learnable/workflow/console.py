"""Shows a progress bar in place of Snakemake's own lines, and ends a failed run with its cause."""

import atexit
import logging
import os
import re
import shutil
import sys
from pathlib import Path

from tqdm import tqdm

from learnable.workflow.job import CONSOLE, FAILED
from learnable.workflow.plan import KEYS

_PLAIN_LINES = 4
_FULL_DISK_BYTES = 2**20
_CHATTER = ("Assuming unrestricted", "Building DAG", "Using shell", "Conda environments: ignored")


class Console:
    """Snakemake's log file still gets every line."""

    def __init__(self, show_progress: bool) -> None:
        self._show_progress, self._started = show_progress, False
        # By the time it exits, Snakemake has left the folder that -d names.
        self._folder = Path.cwd()
        self._bar: tqdm | None = None
        self._lines = 0
        self._failed_logs: list[list[str]] = []
        self._errors: list[str] = []
        logger = logging.getLogger("snakemake.logging")
        logger.addFilter(self._watch)
        for handler in logger.handlers:
            if isinstance(handler, logging.StreamHandler) and not isinstance(handler, logging.FileHandler):
                handler.addFilter(self._shows)
        # On a full disk, each line that the log file misses would print a traceback.
        logging.raiseExceptions = False
        os.environ[CONSOLE] = "1"
        atexit.register(self._show_causes)

    def start(self) -> None:
        self._started = True

    def _shows(self, record: logging.LogRecord) -> bool:
        if self._started or self._disk_is_full():
            return record.levelno == logging.WARNING
        is_routine = getattr(record, "event", None) in ("run_info", "resources_info", "workflow_started")
        return not (is_routine or str(record.msg).startswith(_CHATTER))

    def _watch(self, record: logging.LogRecord) -> bool:
        fields = vars(record)
        if fields.get("event") == "progress" and self._show_progress:
            self._advance(fields["done"], fields["total"])
        elif fields.get("event") in ("job_error", "group_error"):
            jobs = fields.get("job_error_info") or [fields]
            self._failed_logs += [[log.partition(" (")[0] for log in job.get("log", [])] for job in jobs]
            self._errors += [job["rule_msg"] for job in jobs if job.get("rule_msg")]
        elif record.levelno >= logging.ERROR and not self._shows(record):
            self._errors.append(record.getMessage())
        return True

    def _advance(self, done: int, total: int) -> None:
        if sys.stderr.isatty():
            look = "{percentage:3.0f}%|{bar}| {n}/{total} jobs, {remaining} left"
            self._bar = self._bar or tqdm(total=total, bar_format=look, smoothing=0, leave=False)
            self._bar.update(done - self._bar.n)
            if done == total:
                self._bar.close()
        elif done * _PLAIN_LINES // total > self._lines:
            self._lines = done * _PLAIN_LINES // total
            print(f"{done} of {total} jobs done", file=sys.stderr, flush=True)

    def _show_causes(self) -> None:
        if self._bar:
            self._bar.close()
        if not self._errors and not self._failed_logs:
            return
        causes, silent = {}, {}
        for logs in filter(None, self._failed_logs):
            path = self._folder / logs[0]
            text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
            if FAILED in text:
                causes[text.rpartition(FAILED)[2].strip()] = logs[0]
            elif "\nDone: " not in text:
                silent["A job was stopped before it could say why. It may have run out of memory or time."] = logs[0]
        if self._disk_is_full() or any("No space left on device" in text for text in [*causes, *self._errors]):
            log = next(iter((causes | silent).values()), ".snakemake/log/")
            causes = {"No space left on the disk. Free some, and run the same command again.": log}
        elif not causes:
            # A Python traceback is indented, up to the line that names the error.
            said = [re.sub(r"(?m)^(Traceback .*| .*)\n", "", error).strip() for error in self._errors]
            said = [error for error in said[:1] if not (silent and "CalledProcessError" in error)]
            causes = dict.fromkeys(said, ".snakemake/log/") | silent
        for cause, log in causes.items():
            print(f"\n{cause}\nThe log: {os.path.relpath(self._folder / log)}", file=sys.stderr, flush=True)

    def _disk_is_full(self) -> bool:
        results = self._folder / "results"
        return shutil.disk_usage(results if results.is_dir() else self._folder).free < _FULL_DISK_BYTES


def latest_summary() -> str:
    """The run's findings, unless it stopped short of the report."""
    summary, planned = Path("results/summary.txt"), KEYS / "report"
    is_new = summary.exists() and summary.stat().st_mtime >= planned.stat().st_mtime
    return "\n" + summary.read_text(encoding="utf-8") if is_new else ""
