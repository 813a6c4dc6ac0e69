"""Reads Python source without running it: a digest of its code, and what it imports."""

import ast
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict


class Outline(TypedDict):
    # The same under every version of Python, and whatever the comments, docstrings and layout.
    digest: str
    # Dotted names, as written: `from ..a import b` gives `..a.b`. These run when the file is imported.
    imports: list[str]
    # Those inside functions.
    later_imports: list[str]


def read_outline(path: Path) -> Outline:
    """Returns the digest and the imports of a Python file."""
    tree = ast.parse(path.read_bytes(), str(path))
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            del node.body[0]
    digest = hashlib.sha256(_spelled(tree).encode()).hexdigest()[:32]
    at_once = set(_imports(tree, in_functions=False))
    later = set(_imports(tree, in_functions=True)) - at_once
    return Outline(digest=digest, imports=sorted(at_once), later_imports=sorted(later))


def _spelled(node: object) -> str:
    """Returns a syntax tree as text. `ast.dump` will not do, since each Python adds fields and prints them its way."""
    if isinstance(node, list):
        return "[" + ",".join(map(_spelled, node)) + "]"
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.JoinedStr):
        return _spelled_f_string(node)
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = [f"{name}={_spelled(value)}" for name, value in ast.iter_fields(node) if value]
    return f"{type(node).__name__}({','.join(sorted(fields))})"


def _spelled_f_string(node: ast.JoinedStr) -> str:
    """Returns an f-string as text. Versions of Python cut its literal text into different pieces."""
    pieces = [""]
    for part in node.values:
        if isinstance(part, ast.Constant):
            pieces[-1] += str(part.value)
        else:
            pieces += [_spelled(part), ""]
    return f"f{pieces!a}"


def _imports(node: ast.AST, in_functions: bool) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        prefix = "." * node.level
        if node.module:
            prefix += f"{node.module}."
        yield from (prefix + alias.name for alias in node.names)
    elif isinstance(node, ast.If) and isinstance(node.test, ast.Name) and node.test.id == "TYPE_CHECKING":
        for statement in node.orelse:
            yield from _imports(statement, in_functions)
    elif in_functions or not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        for child in ast.iter_child_nodes(node):
            yield from _imports(child, in_functions)
