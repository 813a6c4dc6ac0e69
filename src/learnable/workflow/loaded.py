"""What code a job's process has really loaded, which no reading of its imports can tell in full."""

import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from learnable.core.system import changed_at
from learnable.location import WORKFLOW, is_library_folder
from learnable.workflow.fingerprint import Fingerprints, package_files
from learnable.workflow.records import PlannedJob


class LoadedCode:
    """Each digest is None if its file has changed since `started`, for it may have been loaded before the change."""

    def __init__(self, planned_job: PlannedJob, started: float, fingerprints: Fingerprints) -> None:
        self._planned_job = planned_job
        self._started = started
        self._fingerprints = fingerprints
        self._files = dict(_module_files())

    def planned_code(self) -> str | None:
        """Returns the planned digest of our code, or None if that code was edited after the run began."""
        digest = self._fingerprints.imports.digest
        if all(digest(name) == planned for name, planned in self._planned_job.modules.items()):
            return self._planned_job.code
        return None

    def further_modules(self) -> dict[str, str | None]:
        """Returns the digests of our modules that were not planned, by name."""
        return {
            name: self._fingerprints.imports.digest(name) if self._is_unchanged(file) else None
            for name, file in self._files.items()
            if _top_level(name) == "learnable" and name not in self._planned_job.modules
        }

    def users_modules(self) -> dict[str, str | None]:
        """Returns the digests of the user's modules that are not installed, by path."""
        if not self._planned_job.users_code:
            return {}
        # A file is also recorded as the config names it, which may be a link.
        targets = self._planned_job.users_code
        paths = {os.path.expanduser(target.rpartition(":")[0]) for target in targets if ".py:" in target}
        known = [WORKFLOW / "scripts", Path(sysconfig.get_path("stdlib"))]
        for name, file in self._files.items():
            if _top_level(name) == "learnable" or is_library_folder(file):
                continue
            if not any(Path(file).is_relative_to(folder) for folder in known) and os.path.isfile(file):
                paths.add(_relative(file))
        return {
            path: self._fingerprints.of_module(path) if self._is_unchanged(path) else None for path in sorted(paths)
        }

    def users_packages(self) -> dict[str, str | None]:
        """Returns the digests of the installed packages that may be the user's, and so change under one version."""
        digests: dict[str, str | None] = {}
        if not self._planned_job.users_code:
            return digests
        for name in sorted(self._loaded_libraries() - self._fingerprints.dependencies()):
            # A name with no files is an alias of a module inside another package.
            if files := package_files(name):
                is_unchanged = all(map(self._is_unchanged, files.values()))
                digests[name] = self._fingerprints.of_package(name) if is_unchanged else None
        return digests

    def libraries(self) -> dict[str, str | None]:
        """Returns the version of each library that the result depends on."""
        # A snapshot is the same whatever library fetched it.
        if self._planned_job.job.rule == "download":
            return {}
        ours = [name for name in self._files if _top_level(name) == "learnable"]
        names = set(self._fingerprints.imports.reach(ours).libraries)
        if self._planned_job.users_code:
            names |= self._loaded_libraries()
        versions = self._fingerprints.versions()
        return {name: versions.get(name) for name in sorted(names)}

    def _loaded_libraries(self) -> set[str]:
        return {_top_level(name) for name, file in self._files.items() if is_library_folder(file)} - {"learnable"}

    def _is_unchanged(self, file: str | Path) -> bool:
        return changed_at(file) < self._started


def _module_files() -> Iterator[tuple[str, str]]:
    """Yields the name and the file of each loaded module."""
    for name, module in list(sys.modules.items()):
        # Asking a lazy module for an attribute would load it.
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and name not in ("__main__", "__mp_main__"):
            yield name, file


def _top_level(module: str) -> str:
    return module.partition(".")[0]


def _relative(file: str) -> str:
    """Returns the path from the working directory, so that a project can move. Another drive has no such path."""
    with suppress(ValueError):
        return os.path.relpath(file)
    return file
