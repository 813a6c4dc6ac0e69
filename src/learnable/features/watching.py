"""Notices which data files a user's code opens."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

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
    sys.addaudithook(_note_event)
    report_reads_to(_note_files)


def _note_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("open", "sqlite3.connect") or _opened.get() is None or isinstance(arguments[0], int):
        return
    if event == "open" and arguments[2] & os.O_WRONLY:
        return
    _note_files([os.fsdecode(arguments[0])])


def _note_files(files: Iterable[str]) -> None:
    watch = _opened.get()
    if watch is None:
        return
    for file in files:
        path = Path(os.path.realpath(file))
        is_code = path.suffix in _CODE or is_library_folder(str(path)) or ".dist-info" in str(path)
        if is_code or not os.path.isfile(path) or _is_system(path):
            continue
        # Some libraries read their own caches and settings as they are imported.
        if _libraries_loading() <= watch.loading_at_start:
            watch.found.add(path)


def _is_system(path: Path) -> bool:
    """A project may lie in a system folder, as /usr/src/app does, or hold one, as a home folder holds its Python."""
    project = Path.cwd().resolve()
    roots = [root for root in map(os.path.realpath, _SYSTEM) if path.is_relative_to(root)]
    return any(not (project.is_relative_to(root) and path.is_relative_to(project)) for root in roots)


def _libraries_loading() -> int:
    """Returns how many libraries' modules are being run at this point of the stack."""
    count = 0
    frame: Any = sys._getframe()
    while frame:
        if frame.f_code.co_name == "<module>" and is_library_folder(frame.f_code.co_filename):
            count += 1
        frame = frame.f_back
    return count
