"""What differs between operating systems."""

import os
import sys
from pathlib import Path


def can_fork() -> bool:
    """Returns whether a process may fork. Windows has no `fork`, and macOS's libraries can crash after one."""
    return sys.platform == "linux" and hasattr(os, "fork")


def changed_at(file: str | Path) -> float:
    """Returns when a file last changed. Unlike its modification time, copying an older file in cannot set that back."""
    stat = os.stat(file)
    # On Windows, ctime is when the file was made.
    return max(stat.st_mtime, stat.st_ctime) if os.name == "nt" else stat.st_ctime
