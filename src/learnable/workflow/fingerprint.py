"""Digests of settings, files and code. Snakemake sees into no imported module, and misses a file put back in time."""

import hashlib
import json
import sys
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

from learnable.data.files.paths import find_files
from learnable.errors import UserError
from learnable.ledger import FILE, Try, read_tries
from learnable.loading import Code
from learnable.location import PACKAGE, is_library_folder
from learnable.workflow.memo import FileMemo
from learnable.workflow.syntax import ON_IMPORT, index_module, source_digest

# Followed by a task, this names as a source the tries that can count against its studies.
TRIES_OF = f"{FILE}, for "


def digest(value: Any) -> str:
    text = json.dumps(value, sort_keys=True, default=lambda other: getattr(other, "__dict__", None) or str(other))
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def tries_digest(tries: list[Try], task: str) -> str:
    return digest(sorted({one.id for one in tries if one.task == task}))


def targets_in(spec: Any) -> Iterator[str]:
    """All the code that a spec names, at any depth."""
    if isinstance(spec, Code):
        yield spec.target
    if isinstance(spec, dict | list | tuple):
        for inner in spec.values() if isinstance(spec, dict) else spec:
            yield from targets_in(inner)


def _installed_in(folder: Path) -> dict[str, str]:
    versions: dict[str, str] = {}
    for package in metadata.distributions(path=[str(folder)]):
        files = (package.read_text("RECORD") or package.read_text("top_level.txt") or package.name).splitlines()
        modules = {file.partition(",")[0].partition("/")[0].partition(".")[0] for file in files}
        versions |= dict.fromkeys(modules - {"", "__pycache__"}, package.version)
    return versions


class Fingerprints:
    def __init__(self) -> None:
        self.memo = FileMemo()
        self._modules: dict[str, dict[str, tuple[str, list[str]]]] = {}
        self._reached: dict[str, dict[str, str | None]] = {}
        self._sources: dict[str, str | None] = {}
        self._versions: dict[tuple[str, ...], dict[str, str]] = {}

    def of_file(self, path: Path) -> str:
        return self.memo.get(path, file_digest)

    def of_source(self, source: str) -> str | None:
        """Of a file, or of the data files of a folder or glob. None if there are none."""
        if source not in self._sources:
            try:
                if source.startswith(TRIES_OF):
                    self._sources[source] = tries_digest(read_tries(Path(FILE)), source.removeprefix(TRIES_OF))
                else:
                    self._sources[source] = digest({str(path): self.of_file(path) for path in find_files(source)})
            except (UserError, OSError):
                self._sources[source] = None
        return self._sources[source]

    def of_module(self, path: str) -> str | None:
        """Of a user's module, less its comments."""
        try:
            return self.memo.get(Path(path), source_digest if path.endswith(".py") else file_digest)
        except (OSError, SyntaxError, ValueError):
            return None

    def versions(self, folders: Iterable[str] | None = None) -> dict[str, str]:
        """Of each library, by the name that imports it: in these folders, or in this process's."""
        key = tuple(filter(is_library_folder, folders or sys.path))
        if key not in self._versions:
            found = [self.memo.get(Path(folder), _installed_in) for folder in key if Path(folder).is_dir()]
            self._versions[key] = {name: version for some in found[::-1] for name, version in some.items()}
        return self._versions[key]

    def of_package(self, targets: Iterable[str]) -> tuple[str, set[str]]:
        """A digest of all that these functions can reach in this package, and the libraries that they reach."""
        reached: dict[str, str | None] = {}
        for target in targets:
            if target not in self._reached:
                self._follow(target, self._reached.setdefault(target, {}))
            reached |= self._reached[target]
        return digest(reached), {name for name in reached if ":" not in name} - sys.stdlib_module_names

    def _follow(self, target: str, reached: dict[str, str | None]) -> None:
        if target in reached:
            return
        module, _, name = target.partition(":")
        if (library := module.partition(".")[0]) != "learnable":
            reached[library] = None
            return
        if name not in self._index(module):
            # `from learnable import pipeline` binds a whole module.
            reached[target] = None
            for inner in self._index(f"{module}.{name}"):
                self._follow(f"{module}.{name}:{inner}", reached)
            return
        reached[target], uses = self._index(module)[name]
        for used in [f":{ON_IMPORT}", *uses]:
            self._follow(module + used if used.startswith(":") else used, reached)

    def _index(self, module: str) -> dict[str, tuple[str, list[str]]]:
        if module not in self._modules:
            path = PACKAGE.parent.joinpath(*module.split("."))
            source = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
            self._modules[module] = self.memo.get(source, index_module)
        return self._modules[module]
