"""The logger plugin `learnable`, which passes Snakemake's log events to `learnable.workflow.console`.

Snakemake finds a plugin by the name of a top-level package, and imports it for every workflow. So this one imports
nothing of learnable: which copy of that runs is for the Snakefile to say, and Snakemake reads it later.
"""

import sys
from logging import LogRecord
from typing import ClassVar, Protocol

from snakemake_interface_logger_plugins.base import LogHandlerBase


class Listener(Protocol):
    def watch(self, record: LogRecord) -> None:
        """Takes note of a record. It is given all of them."""

    def show(self, record: LogRecord) -> None:
        """Shows a record, or leaves it out. It is given those that `--quiet` lets through."""


class LogHandler(LogHandlerBase):
    """Prints Snakemake's own lines, until a Snakefile gives it a listener."""

    # The handler that writes to the terminal, if Snakemake has made one.
    active: ClassVar[LogHandler | None] = None

    writes_to_file = False
    has_filter = False
    has_formatter = False
    needs_rulegraph = False

    def __post_init__(self) -> None:
        self.listener: Listener | None = None
        if self.writes_to_stream:
            LogHandler.active = self

    @property
    def writes_to_stream(self) -> bool:
        """Returns False where Snakemake's own output was asked for. Snakemake then prints that itself."""
        settings = self.common_settings
        return not (settings.verbose or settings.dryrun or settings.debug_dag)

    def handle(self, record: LogRecord) -> bool:
        if not self.writes_to_stream:
            return False
        try:
            if self.listener:
                self.listener.watch(record)
            return super().handle(record)
        except Exception:
            # It would end the thread that serves every plugin.
            self.handleError(record)
            return False

    def emit(self, record: LogRecord) -> None:
        if self.listener:
            self.listener.show(record)
        else:
            print(self.format(record), file=sys.stderr, flush=True)

    def close(self) -> None:
        if LogHandler.active is self:
            LogHandler.active = None
        super().close()
