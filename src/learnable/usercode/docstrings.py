"""What a user's function or class says of itself, read without running its file."""

import ast
import inspect
from contextlib import suppress
from pathlib import Path
from typing import Any


def first_line(target: Any) -> str:
    text = None
    if not isinstance(target, str):
        text = inspect.getdoc(getattr(target, "func", target))
    else:
        source, _, name = target.rpartition(":")
        path = Path(source if source.endswith(".py") else f"{source.replace('.', '/')}.py").expanduser()
        with suppress(OSError, SyntaxError, ValueError):
            for node in ast.parse(path.read_bytes()).body:
                if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name:
                    text = ast.get_docstring(node)
    return " ".join((text or "").partition("\n\n")[0].split())
