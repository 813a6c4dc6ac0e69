"""What a user's function or class says of itself, read without running its file."""

import ast
import inspect
from pathlib import Path


def first_line(target: object) -> str:
    """Returns the first paragraph of a docstring on one line, or "" if there is none.

    The target is a function or class, or names one as `load` takes it.
    """
    if isinstance(target, str):
        docstring = _docstring_in_source(target)
    else:
        # A `functools.partial` holds its function as `func`.
        function = getattr(target, "func", target)
        docstring = inspect.getdoc(function)
    if not docstring:
        return ""
    paragraph = docstring.partition("\n\n")[0]
    return " ".join(paragraph.split())


def _docstring_in_source(target: str) -> str | None:
    """Returns the docstring of `module:name` or `file.py:name`, or None if it has none or cannot be read."""
    source, _, name = target.rpartition(":")
    if not source.endswith(".py"):
        source = source.replace(".", "/") + ".py"
    try:
        module = ast.parse(Path(source).expanduser().read_bytes())
    except OSError, SyntaxError, ValueError:
        return None
    # As in Python, the last definition counts.
    for node in reversed(module.body):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name:
            return ast.get_docstring(node)
    return None
