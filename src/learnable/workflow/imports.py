"""Follows the imports of this package's modules, to find all that importing some of them loads."""

import sys
from collections.abc import Iterable
from importlib.util import resolve_name
from pathlib import Path
from typing import NamedTuple

from learnable.location import PACKAGE
from learnable.workflow.memo import FileMemo
from learnable.workflow.syntax import Outline, read_outline


class Reach(NamedTuple):
    # The digest of each module of this package, by its name.
    modules: dict[str, str]
    # The top-level names of the libraries that they import.
    libraries: set[str]


class ImportGraph:
    def __init__(self, memo: FileMemo) -> None:
        self._memo = memo
        self._sources: dict[str, Outline | None] = {}
        self._reaches: dict[frozenset[str], Reach] = {}

    def digest(self, module: str) -> str | None:
        """Returns the digest of one of this package's modules, or None if there is no such module."""
        source = self._source(module)
        return source["digest"] if source else None

    def reach(self, names: Iterable[str]) -> Reach:
        """Returns the modules that importing these dotted names loads, and every library that those may load.

        A module of ours that a function imports is left out. A job that calls the function adds it to its record.
        """
        key = frozenset(names)
        if key not in self._reaches:
            self._reaches[key] = self._follow(key)
        return self._reaches[key]

    def _follow(self, names: Iterable[str]) -> Reach:
        reach = Reach({}, set())
        seen: set[str] = set()
        waiting = list(names)
        while waiting:
            name = waiting.pop()
            if name in seen:
                continue
            seen.add(name)
            if "." in name:
                # Importing `a.b` runs `a` first. And `b` may be no module, but a name in `a`.
                waiting.append(name.rpartition(".")[0])
            elif name != "learnable" and name not in sys.stdlib_module_names:
                reach.libraries.add(name)
            if source := self._source(name):
                reach.modules[name] = source["digest"]
                waiting += source["imports"]
                waiting += [later for later in source["later_imports"] if not later.startswith("learnable.")]
        return reach

    def _source(self, module: str) -> Outline | None:
        if module not in self._sources:
            self._sources[module] = self._read(module)
        return self._sources[module]

    def _read(self, module: str) -> Outline | None:
        """Returns the module's source, with its relative imports made absolute."""
        path = _file_of(module)
        if path is None:
            return None
        source = self._memo.get(path, read_outline)
        package = module if path.name == "__init__.py" else module.rpartition(".")[0]
        return Outline(
            digest=source["digest"],
            imports=[resolve_name(name, package) for name in source["imports"]],
            later_imports=[resolve_name(name, package) for name in source["later_imports"]],
        )


def _file_of(module: str) -> Path | None:
    top, *parts = module.split(".")
    # Where file names have no case, the class `report.Page` would pass for the module `report.page`.
    if top != "learnable" or not module.islower():
        return None
    place = PACKAGE.joinpath(*parts)
    for path in (place / "__init__.py", place.with_suffix(".py")):
        if path.is_file():
            return path
    return None
