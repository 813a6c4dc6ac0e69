"""Finds the function or class that a setting names."""

import importlib.util
import pickle
import sys
import traceback
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from learnable.core.errors import UserError
from learnable.usercode.reloading import USERS_PREFIX, before_loading


class Code(NamedTuple):
    """A function or class, with keyword arguments for it. Nothing is imported until it is called."""

    # The object itself, or text that `load` takes.
    target: Any
    args: Mapping[str, Any] = {}

    def __call__(self, *args: object) -> Any:
        return load(self.target)(*args, **self.args)


def load(target: object) -> Any:
    """Returns the object named by `package.module:name` or `path/file.py:name`. Anything but text is returned as is."""
    if not isinstance(target, str):
        return target
    source, _, name = target.rpartition(":")
    module = _import(source)
    if not hasattr(module, name):
        raise UserError(f"{source} has no '{name}'.", "Correct the name after the colon, or the last dot.")
    return getattr(module, name)


def _import(source: str) -> ModuleType:
    """Returns the module with this dotted name or path. A failure in any but our own is the user's to mend."""
    is_file = source.endswith(".py")
    if source.startswith("learnable.") and not is_file:
        return importlib.import_module(source)
    before_loading(source)
    try:
        if is_file:
            return _import_file(Path(source).expanduser())
        return importlib.import_module(source)
    except Exception as error:
        raise UserError(f"{source} cannot be imported: {users_fault(error)}") from error


def _import_file(path: Path) -> ModuleType:
    """Returns the file as a module, which is run again only if the file has changed."""
    # A name of its own, so that a file called `random.py` hides nothing.
    name = USERS_PREFIX + str(path).encode().hex()
    file = path.resolve()
    source = path.read_bytes()
    # A notebook outlives edits to the file.
    state = (file, source)
    if getattr(sys.modules.get(name), "__state__", None) == state:
        return sys.modules[name]

    # Bytecode is checked by the second and the size, so it can outlive a quick edit.
    sys.dont_write_bytecode = True
    # The file may import helpers that lie beside it.
    sys.path.append(str(file.parent))
    spec = importlib.util.spec_from_file_location(name, str(file))
    assert spec
    module = importlib.util.module_from_spec(spec)
    sys.modules[name] = module
    exec(compile(source, str(file), "exec"), vars(module))
    vars(module)["__state__"] = state
    return sys.modules[name]


class Unpickler(pickle.Unpickler):
    """Also finds classes from users' files, whose module names spell out their paths."""

    def find_class(self, module: str, name: str) -> object:
        if module.startswith(USERS_PREFIX):
            path = bytes.fromhex(module.removeprefix(USERS_PREFIX)).decode()
            _import_file(Path(path))
        return super().find_class(module, name)


def users_fault(error: BaseException) -> str:
    """Returns the type and text of an error in a user's code, with the last line of theirs that ran."""
    text = f"{type(error).__name__}: {error}"
    users_files = {module.__file__ for name, module in list(sys.modules.items()) if name.startswith(USERS_PREFIX)}
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename in users_files:
            return f"{text} ({Path(frame.filename).name}, line {frame.lineno}: {frame.line})"
    return text
