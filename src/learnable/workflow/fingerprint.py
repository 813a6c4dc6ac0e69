"""Digests of settings, files and code. Snakemake sees into no imported module, and misses a file put back in time."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from datetime import date
from functools import partial
from pathlib import Path
from types import FunctionType, MethodType

from learnable.core.errors import UserError
from learnable.data.files.paths import find_files
from learnable.study.ledger import FILE, Try, read_tries
from learnable.usercode.libraries import Distribution, dependencies, distributions_in, library_folders
from learnable.usercode.loading import Code
from learnable.workflow.imports import ImportGraph
from learnable.workflow.memo import FileMemo
from learnable.workflow.syntax import read_outline

# Followed by a task, this names as a source the tries that can count against its studies.
TRIES_OF = f"{FILE}, for "
# A larger file of an installed package is known by its size and time, since hashing it would slow every job.
_LARGEST_HASHED_BYTES = 2**22


def digest(value: object) -> str:
    """Returns the digest of settings or of a spec."""
    text = json.dumps(value, sort_keys=True, default=_as_plain_data)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _as_plain_data(value: object) -> object:
    """Returns what an object that JSON does not know is made of. A function or a class counts by its name."""
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, MethodType):
        return [value.__self__, value.__func__]
    if isinstance(value, FunctionType | type):
        return f"{value.__module__}:{value.__qualname__}"
    if isinstance(value, Path | date):
        return str(value)
    return [type(value), vars(value)]


def _parts_of(spec: object) -> Iterator[object]:
    """Yields the spec and all that it holds, at any depth."""
    yield spec
    if isinstance(spec, dict):
        inner = list(spec.values())
    elif isinstance(spec, list | tuple):
        inner = list(spec)
    elif spec is None or isinstance(spec, str | int | float):
        inner = []
    else:
        inner = [_as_plain_data(spec)]
    for part in inner:
        yield from _parts_of(part)


def users_code_in(spec: object) -> Iterator[str]:
    """Yields the names of the user's functions and classes in a spec."""
    for part in _parts_of(spec):
        if isinstance(part, Code):
            yield part.target


def our_modules_in(spec: object) -> set[str]:
    """Returns the modules of ours that unpickling a spec imports."""
    named = (part if isinstance(part, FunctionType | type) else type(part) for part in _parts_of(spec))
    return {one.__module__ for one in named if one.__module__.startswith("learnable.")}


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def tries_digest(tries: list[Try], task: str) -> str:
    return digest(sorted({one.id for one in tries if one.task == task}))


def package_files(name: str, folders: Iterable[str] | None = None) -> dict[str, Path]:
    """Returns the files of an installed top-level package or module, by their paths within its library folder."""
    files: dict[str, Path] = {}
    for folder in map(Path, library_folders(folders)):
        for path in [*folder.glob(f"{name}.*"), *(folder / name).rglob("*")]:
            if "__pycache__" not in path.parts and path.is_file():
                files.setdefault(path.relative_to(folder).as_posix(), path)
    return files


class Fingerprints:
    def __init__(self) -> None:
        self.memo = FileMemo()
        self.imports = ImportGraph(self.memo)
        self._sources: dict[str, str | None] = {}
        self._packages: dict[tuple[str, ...], str] = {}
        self._versions: dict[tuple[str, ...], dict[str, str]] = {}

    def of_file(self, path: Path) -> str:
        return self.memo.get(path, file_digest)

    def of_source(self, source: str) -> str | None:
        """Returns the digest of a file, or of the data files of a folder or glob. None if there are none."""
        if source not in self._sources:
            try:
                if source.startswith(TRIES_OF):
                    self._sources[source] = tries_digest(read_tries(Path(FILE)), source.removeprefix(TRIES_OF))
                else:
                    self._sources[source] = digest({str(path): self.of_file(path) for path in find_files(source)})
            except UserError, OSError:
                self._sources[source] = None
        return self._sources[source]

    def of_module(self, path: str) -> str | None:
        """Returns the digest of a user's module, less its comments, or None if it cannot be read."""
        try:
            if path.endswith(".py"):
                return self.memo.get(Path(path), read_outline)["digest"]
            return self.of_file(Path(path))
        except OSError, SyntaxError, ValueError:
            return None

    def of_package(self, name: str, folders: Iterable[str] | None = None) -> str:
        """Returns the digest of all the files of an installed package, its data included."""
        key = (name, *library_folders(folders))
        if key not in self._packages:
            files = package_files(name, folders)
            self._packages[key] = digest({place: self._of_package_file(path) for place, path in files.items()})
        return self._packages[key]

    def _of_package_file(self, path: Path) -> str:
        stat = path.stat()
        if stat.st_size > _LARGEST_HASHED_BYTES:
            return f"{stat.st_size} bytes at {stat.st_mtime_ns}"
        return self.of_file(path)

    def versions(self, folders: Iterable[str] | None = None) -> dict[str, str]:
        """Returns each library's version, by the name that imports it: in these folders, or in this process's."""
        key = tuple(library_folders(folders))
        if key not in self._versions:
            self._versions[key] = {
                module: distribution["version"]
                for distribution in self._installed(key).values()
                for module in distribution["modules"]
            }
        return self._versions[key]

    def dependencies(self) -> set[str]:
        """Returns the top-level modules of the libraries that learnable itself needs."""
        return dependencies(self._installed(library_folders()))

    def _installed(self, folders: Iterable[str]) -> dict[str, Distribution]:
        """Returns the distributions by name. Those of the first folder, which hide the others, come last."""
        installed: dict[str, Distribution] = {}
        for folder in reversed([Path(folder) for folder in folders]):
            if folder.is_dir():
                for name, distribution in self.memo.get(folder, distributions_in).items():
                    installed.pop(name, None)
                    installed[name] = distribution
        return installed
