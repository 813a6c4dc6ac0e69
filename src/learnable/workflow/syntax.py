"""Reads Python source for what it defines and uses, without running it."""

import ast
import hashlib
from pathlib import Path

# Statements that define no name run on import, so every name in their module depends on them.
ON_IMPORT = ""


def code_digest(*nodes: ast.AST) -> str:
    return hashlib.sha256("".join(map(ast.dump, nodes)).encode()).hexdigest()[:32]


def imports_in(node: ast.AST) -> list[tuple[str, str]]:
    """(bound name, `module:name`) for each import under a node."""
    found = []
    for child in ast.walk(node):
        if isinstance(child, ast.ImportFrom):
            found += [(a.asname or a.name, f"{child.module or ''}:{a.name}") for a in child.names]
        elif isinstance(child, ast.Import):
            found += [(a.asname or a.name.partition(".")[0], f"{a.name}:") for a in child.names]
    return found


def parse_code(path: Path) -> ast.Module:
    """A file's syntax tree, without the docstrings: like comments, they change no result."""
    tree = ast.parse(path.read_bytes(), str(path))
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            del node.body[0]
    return tree


def source_digest(path: Path) -> str:
    return code_digest(parse_code(path))


def index_module(path: Path) -> dict[str, tuple[str, list[str]]]:
    """For each top-level name: a digest of its code, and what it refers to (`:name` within the module)."""
    code: dict[str, list[ast.AST]] = {ON_IMPORT: []}
    uses: dict[str, list[str]] = {ON_IMPORT: []}
    for node in parse_code(path).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for name, target in imports_in(node):
                code[name], uses[name] = [ast.Constant(target)], [target]
            continue
        for name in _defined_names(node):
            code.setdefault(name, []).append(node)
            uses.setdefault(name, []).extend(target for _, target in imports_in(node))
            uses[name] += [f":{child.id}" for child in ast.walk(node) if isinstance(child, ast.Name)]
    return {
        name: (code_digest(*code[name]), sorted({u for u in uses[name] if u[0] != ":" or u[1:] in code}))
        for name in code
    }


def _defined_names(node: ast.stmt) -> list[str]:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
        case ast.Assign(targets=[ast.Tuple(elts=parts)]):
            return [part.id if isinstance(part, ast.Name) else ON_IMPORT for part in parts]
    return [ON_IMPORT]
