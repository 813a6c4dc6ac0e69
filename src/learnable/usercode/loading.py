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

    target: Any
    args: Mapping[str, Any] = {}

    def __call__(self, *args: Any) -> Any:
        return load(self.target)(*args, **self.args)


def load(target: Any) -> Any:
    """The object named by `package.module:name` or `path/file.py:name`. From Python, it may be the object itself."""
    if not isinstance(target, str):
        return target
    source, _, name = target.rpartition(":")
    if source.endswith(".py") or not source.startswith("learnable."):
        before_loading(source)
    try:
        module = _from_file(Path(source).expanduser()) if source.endswith(".py") else importlib.import_module(source)
    except Exception as error:
        if source.startswith("learnable."):
            raise
        raise UserError(f"{source} cannot be imported: {users_fault(error)}") from error
    if not hasattr(module, name):
        raise UserError(f"{source} has no '{name}'.", "Correct the name after the colon, or the last dot.")
    return getattr(module, name)


class Unpickler(pickle.Unpickler):
    """Also finds classes from users' files, whose module names spell out their paths."""

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith(USERS_PREFIX):
            _from_file(Path(bytes.fromhex(module.removeprefix(USERS_PREFIX)).decode()))
        return super().find_class(module, name)


def users_fault(error: BaseException) -> str:
    """An error in a user's code, with the last line of theirs that ran."""
    files = {module.__file__ for name, module in list(sys.modules.items()) if name.startswith(USERS_PREFIX)}
    lines = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
    where = f" ({Path(lines[-1].filename).name}, line {lines[-1].lineno}: {lines[-1].line})" if lines else ""
    return f"{type(error).__name__}: {error}{where}"


def _from_file(path: Path) -> ModuleType:
    """Under a name of its own, so that a file called `random.py` hides nothing."""
    name = f"{USERS_PREFIX}{str(path).encode().hex()}"
    # A notebook outlives edits to the file.
    state = (path.resolve(), path.read_bytes())
    if getattr(sys.modules.get(name), "__state__", None) != state:
        # Bytecode is checked by the second and the size, so it can outlive a quick edit.
        sys.dont_write_bytecode = True
        sys.path.append(str(path.resolve().parent))
        file = str(path.resolve())
        spec = importlib.util.spec_from_file_location(name, file)
        assert spec
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        exec(compile(state[1], file, "exec"), vars(module))
        vars(module)["__state__"] = state
    return sys.modules[name]
