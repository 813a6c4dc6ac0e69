"""Has each call of `evaluate` read code that is named as text from disk, though Python imports a module only once."""

import importlib.util
import os
import sys
import sysconfig
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import ModuleType

from learnable.core.errors import UserError
from learnable.core.system import changed_at
from learnable.location import is_library_folder
from learnable.usercode.libraries import Distribution, dependencies, distributions_in, library_folders

# Begins the name of a module that is loaded by its path.
USERS_PREFIX = "_users_"
# The system gives a process's start only roughly, and some file systems have coarse clocks.
_CLOCK_SECONDS = 2
# For each installed package that named code was the first to import: a time before it did.
_imported_after: dict[str, float] = {}
_lock = threading.RLock()
_studies: list[_Study] = []


class _Package:
    """The loaded modules under one top-level name."""

    def __init__(self) -> None:
        self.modules: dict[str, ModuleType] = {}
        self.files: list[str] = []

    @property
    def is_installed(self) -> bool:
        return bool(self.files) and is_library_folder(self.files[0])

    @property
    def is_compiled(self) -> bool:
        """Whether it has a compiled module, which Python cannot load twice."""
        return any(file.endswith(tuple(EXTENSION_SUFFIXES)) for file in self.files)

    def is_edited_since(self, moment: float) -> bool:
        return any(os.path.exists(file) and changed_at(file) > moment for file in self.files)


class _Study:
    """One call of `evaluate`. It leaves the user's own imports as it found them."""

    def __init__(self) -> None:
        self._began: float | None = None
        self._search_path: list[str] = []
        self._loaded_before: set[str] = set()
        self._set_aside: dict[str, _Package] = {}
        self._wrote_no_bytecode = sys.dont_write_bytecode

    def begin(self, named: str) -> None:
        """Sets the user's modules aside if any may have been edited since it was imported."""
        if self._began is not None:
            return
        packages = _loaded_packages()
        self._set_aside = _outdated(packages, named)
        for package in self._set_aside.values():
            _unload(package)
        self._began = time.time() - _CLOCK_SECONDS
        self._search_path = list(sys.path)
        self._loaded_before = packages.keys() - self._set_aside.keys()
        # Bytecode is checked by the second and the size, so it can outlive a quick edit.
        sys.dont_write_bytecode = True
        importlib.invalidate_caches()

    def end(self) -> None:
        """Forgets the user's files that the study imported, so that the next one imports them anew."""
        if self._began is None:
            return
        for name, package in _loaded_packages().items():
            if name in self._loaded_before:
                continue
            if name in self._set_aside or not (package.is_installed or package.is_compiled):
                _unload(package)
            else:
                _imported_after[name] = self._began
        for package in self._set_aside.values():
            sys.modules.update(package.modules)
        # The next study's file may lie in another folder, beside another helper of the same name.
        sys.path[:] = [folder for folder in sys.path if folder in self._search_path or is_library_folder(folder)]
        sys.dont_write_bytecode = self._wrote_no_bytecode


@contextmanager
def code_as_on_disk() -> Iterator[None]:
    """Within the block, code that `load` finds by name is that of its files, helpers included."""
    study = _Study()
    _studies.append(study)
    try:
        yield
    finally:
        with _lock:
            _studies.remove(study)
            study.end()


def before_loading(source: str) -> None:
    """Is told of each user's module or file that is about to be loaded. A study that names none is left alone."""
    with _lock:
        # A study within another leaves this to the outer one.
        if _studies:
            _studies[0].begin(named=source.partition(".")[0])


def _loaded_packages() -> dict[str, _Package]:
    """Returns all that is loaded, bar Python's own modules, ours and the running script."""
    packages: dict[str, _Package] = {}
    standard = sysconfig.get_path("stdlib")
    for name, module in list(sys.modules.items()):
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names or top in ("learnable", "__main__", "__mp_main__"):
            continue
        package = packages.setdefault(top, _Package())
        package.modules[name] = module
        # Asking a lazy module for an attribute would load it.
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and (is_library_folder(file) or not file.startswith(standard)):
            package.files.append(file)
    return {name: package for name, package in packages.items() if package.files}


def _outdated(packages: dict[str, _Package], named: str) -> dict[str, _Package]:
    """Returns the packages to import anew: those that were edited, and all the user's others, which may use them."""
    import psutil

    started = psutil.Process().create_time() - _CLOCK_SECONDS
    edited = set()
    for name, package in packages.items():
        # A file that is loaded by its path is compared with its module each time.
        if not name.startswith(USERS_PREFIX) and package.is_edited_since(_imported_after.get(name, started)):
            edited.add(name)
    if not edited:
        return {}
    needed = _needed_by_learnable()
    edited -= needed
    users = {name for name, package in packages.items() if not package.is_installed or name in _imported_after}
    for name in sorted(edited & users):
        if packages[name].is_compiled:
            raise UserError(
                f"the package {name} has changed since it was imported, and its compiled parts cannot be loaded twice.",
                "Restart Python.",
            )
    # An installed package with compiled parts may well have been installed just before its first import.
    edited = {name for name in edited if not packages[name].is_compiled}
    if not edited:
        return {}
    for name in edited:
        _remove_bytecode(packages[name])
    names = (edited | users | {named}) - needed
    return {name: package for name, package in packages.items() if name in names and not package.is_compiled}


def _needed_by_learnable() -> set[str]:
    """Returns the top-level modules that learnable itself needs, which are never imported anew."""
    installed: dict[str, Distribution] = {}
    for folder in reversed(library_folders()):
        installed |= distributions_in(Path(folder))
    return dependencies(installed)


def _remove_bytecode(package: _Package) -> None:
    """Removes the package's bytecode, by which an edit of the same size within a second would pass for none."""
    for file in package.files:
        with suppress(OSError):
            os.remove(importlib.util.cache_from_source(file))


def _unload(package: _Package) -> None:
    for name in package.modules:
        sys.modules.pop(name, None)
