"""Remembers what was worked out from a file, until the file changes."""

import json
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import cast

# Nothing here is lost by deleting it.
STATE = Path(".snakemake/learnable")
# File systems with coarse clocks can hide a second write within this time.
SETTLE_SECONDS = 2


class FileMemo:
    def __init__(self) -> None:
        self._path = STATE / "digests.json"
        # By the function and the file: the file's state, and what the function returned.
        self._entries: dict[str, tuple[list[int], object]] = {}
        self._changed = False
        with suppress(OSError, ValueError):
            self._entries = json.loads(self._path.read_bytes())

    def get[Value](self, file: Path, compute: Callable[[Path], Value]) -> Value:
        """Returns `compute(file)`, which must be a value that JSON can hold."""
        stat = file.stat()
        # Unlike the modification time, ctime cannot be set back by copying an older file in.
        state = [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino]
        name = f"{compute.__name__}:{file.absolute()}"
        if name in self._entries:
            known_state, known_value = self._entries[name]
            if known_state == state:
                return cast(Value, known_value)
        value = compute(file)
        if time.time() - stat.st_ctime > SETTLE_SECONDS:
            self._entries[name] = (state, value)
            self._changed = True
        return value

    def save(self) -> None:
        """Keeps the entries for later runs and jobs. Of two that save at once one wins, which costs only time."""
        if not self._changed:
            return
        self._path.parent.mkdir(parents=True, exist_ok=True)
        draft = self._path.with_suffix(f".{uuid.uuid4().hex}")
        draft.write_text(json.dumps(self._entries), encoding="utf-8")
        draft.replace(self._path)
