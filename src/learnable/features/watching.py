"""Notices which data files a user's code opens."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from learnable.features.native import report_reads_to
from learnable.location import is_library_folder

_CODE = {".py", ".pyc", ".pyi", ".so", ".pyd", ".pth", ".nbi", ".nbc"}
_SYSTEM = ("/proc", "/sys", "/dev", "/etc", "/usr", "/System", sys.prefix, sys.base_prefix)


class _Watch(NamedTuple):
    found: set[Path]
    # A runner such as Jupyter's is itself a library's module that never finishes loading.
    loading_at_start: int


_opened: ContextVar[_Watch | None] = ContextVar("opened", default=None)


@contextmanager
def files_read() -> Iterator[set[Path]]:
    """Yields a set, which gains each data file that this thread reads within the block."""
    _listen()
    found: set[Path] = set()
    token = _opened.set(_Watch(found, _libraries_loading()))
    try:
        yield found
    finally:
        _opened.reset(token)


@cache
def _listen() -> None:
    """Starts to listen for reads, once: an audit hook cannot be removed."""
    sys.addaudithook(_note_event)
    report_reads_to(_note_files)


def _note_event(event: str, arguments: tuple[object, ...]) -> None:
    """Notes the file of an audit event that opens one to read. Python calls this for every event."""
    if event not in ("open", "sqlite3.connect") or _opened.get() is None:
        return
    file = arguments[0]
    # It may also be the number of a file that is open already.
    if not isinstance(file, str | bytes | os.PathLike):
        return
    if event == "open":
        flags = arguments[2]
        if isinstance(flags, int) and flags & os.O_WRONLY:
            return
    _note_files([os.fsdecode(file)])


def _note_files(files: Iterable[str]) -> None:
    """Adds those that hold data to this thread's watch, if it has one."""
    watch = _opened.get()
    if watch is None:
        return
    for file in files:
        path = Path(os.path.realpath(file))
        if _is_code(path) or not os.path.isfile(path) or _is_system(path):
            continue
        # Some libraries read their own caches and settings as they are imported.
        if _libraries_loading() <= watch.loading_at_start:
            watch.found.add(path)


def _is_code(path: Path) -> bool:
    """Returns whether the file is code, or part of an installed library."""
    return path.suffix in _CODE or is_library_folder(str(path)) or ".dist-info" in str(path)


def _is_system(path: Path) -> bool:
    """Returns whether the file is the system's or Python's, and not the project's.

    A project may lie in a system folder, as /usr/src/app does, or hold one, as a home folder holds its Python.
    """
    project = Path.cwd().resolve()
    for root in map(os.path.realpath, _SYSTEM):
        is_the_projects = project.is_relative_to(root) and path.is_relative_to(project)
        if path.is_relative_to(root) and not is_the_projects:
            return True
    return False


def _libraries_loading() -> int:
    """Returns how many libraries' modules are being run at this point of the stack."""
    count = 0
    frame: FrameType | None = sys._getframe()
    while frame:
        if frame.f_code.co_name == "<module>" and is_library_folder(frame.f_code.co_filename):
            count += 1
        frame = frame.f_back
    return count
