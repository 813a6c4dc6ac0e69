"""All that relies on more of Snakemake than it documents. Look here first when Snakemake is upgraded.

Each docstring says why there is no public way.
"""

import os
import re
import shlex
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from logging import LogRecord

    from snakemake.common import Rules
    from snakemake.workflow import Workflow

SignalHandler = Callable[[int, FrameType | None], object]


class Invocation(NamedTuple):
    # False in a cluster job, which reads the Snakefile again.
    is_main_process: bool
    is_dry_run: bool
    configfiles: list[Path]


def read_invocation(workflow: Workflow) -> Invocation:
    """Returns how Snakemake was called. A Snakefile is given the merged config, but none of the command line."""
    return Invocation(
        is_main_process=workflow.is_main_process,
        is_dry_run=workflow.output_settings.dryrun,
        configfiles=list(workflow.overwrite_configfiles),
    )


def declared_paths(rules: Rules, rule_name: str, wildcards: Mapping[str, str]) -> list[str]:
    """Returns a job's outputs, log and benchmark. Of `rules.NAME`, the manual shows only the inputs and outputs."""
    rule = getattr(rules, rule_name)
    patterns = [*rule.output, *rule.log]
    if rule.rule.benchmark:
        patterns.append(rule.benchmark)
    return [str(pattern).format(**wildcards) for pattern in patterns]


def cluster_sigterm_handler(workflow: Workflow) -> SignalHandler | None:
    """Returns the handler by which Snakemake waits for submitted jobs, or None in a local run. Call it in `onstart`.

    No hook is told the executor, and no function asks the scheduler to stop.
    """
    handler = signal.getsignal(signal.SIGTERM)
    if workflow.non_local_exec and callable(handler):
        return handler
    return None


def script_copy_pattern(scripts: Iterable[Path]) -> re.Pattern[str]:
    """Returns what matches the command of a job that runs one of these scripts. No hook is told a job's process."""
    names = "|".join(script.stem for script in scripts)
    return re.compile(rf"\.snakemake[/\\]scripts[/\\]\w+\.({names})\.py")


def make_interpreter_safe_for_shell() -> None:
    """Moves the interpreter's folder to PATH if it needs quotes. Snakemake puts `sys.executable` in commands bare."""
    if shlex.quote(sys.executable) == sys.executable:
        return
    folder, name = os.path.split(sys.executable)
    os.environ["PATH"] = os.pathsep.join([folder, os.getenv("PATH", "")])
    sys.executable = name


def keep_polars_out() -> None:
    """Hides Polars from this process. No setting stops Snakemake from importing it to look at a job's params.

    That import takes over Ctrl-C in a way that never wakes a waiting thread.
    """
    sys.modules.setdefault("polars", None)  # type: ignore[arg-type]


def cancel_scheduler_timers() -> None:
    """Spares the exit a second's wait for the timers of `--max-jobs-per-timespan`, which no option turns off."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()


def is_about_conda(record: LogRecord) -> bool:
    """Returns whether a record tells of building a conda environment. No log event stands for that."""
    return record.module == "conda"


def bare_path(logged: str) -> str:
    """Returns a path of a log event without the remark that may follow it. The events hold paths only as shown."""
    return logged.partition(" (")[0]
