"""Digests of the code that a function can reach, since Snakemake does not see into imported modules."""

import ast
import hashlib
import json
import sys
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from learnable.plan.memo import FileMemo

SOURCE_ROOT = Path(__file__).resolve().parents[2]
_DISTRIBUTIONS = {
    "sklearn": ["scikit-learn"],
    "xgboost": ["xgboost-cpu", "xgboost"],
    "yaml": ["pyyaml"],
    "curl_cffi": ["curl-cffi"],
}
# Statements that define no name run on import, so every name in their module depends on them.
_ON_IMPORT = ""


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def library_version(module: str) -> str | None:
    if module in sys.stdlib_module_names:
        return None
    for name in _DISTRIBUTIONS.get(module, [module]):
        for distribution in metadata.distributions(name=name):
            return distribution.version
    names = metadata.packages_distributions().get(module)
    return metadata.version(names[0]) if names else None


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


def _index_module(path: Path) -> dict[str, tuple[str, list[str]]]:
    """For each top-level name: a digest of its code, and what it refers to (`:name` within the module)."""
    code: dict[str, str] = {_ON_IMPORT: ""}
    uses: dict[str, list[str]] = {_ON_IMPORT: []}
    for node in parse_code(path).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for name, target in imports_in(node):
                code[name], uses[name] = target, [target]
            continue
        for name in _defined_names(node):
            code[name] = code.get(name, "") + ast.dump(node)
            uses.setdefault(name, []).extend(target for _, target in imports_in(node))
            uses[name] += [f":{child.id}" for child in ast.walk(node) if isinstance(child, ast.Name)]
    return {
        name: (digest(code[name]), sorted({u for u in uses[name] if u[0] != ":" or u[1:] in code})) for name in code
    }


def _defined_names(node: ast.stmt) -> list[str]:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
        case ast.Assign(targets=[ast.Tuple(elts=parts)]):
            return [part.id if isinstance(part, ast.Name) else _ON_IMPORT for part in parts]
    return [_ON_IMPORT]


class Fingerprints:
    def __init__(self, memo: FileMemo) -> None:
        self._memo = memo
        self._modules: dict[str, dict[str, tuple[str, list[str]]]] = {}
        self._targets: dict[str, str] = {}

    def of_file(self, path: Path) -> str:
        return self._memo.get(path, file_digest)

    def of_code(self, target: str) -> str:
        """Covers `module:name`, all that it reaches in this package, and the libraries' versions."""
        if target not in self._targets:
            reached: dict[str, str | None] = {}
            self._follow(target, reached)
            self._targets[target] = digest(reached)
        return self._targets[target]

    def _follow(self, target: str, reached: dict[str, str | None]) -> None:
        if target in reached:
            return
        module, _, name = target.partition(":")
        library = module.partition(".")[0]
        if library != "learnable":
            reached[library] = library_version(library)
            return
        if module not in self._modules:
            self._modules[module] = self._memo.get(self._source(module), _index_module)
        if name not in self._modules[module]:
            # `from learnable import catalog` binds a whole module.
            reached[target] = None
            for inner in self._memo.get(self._source(f"{module}.{name}"), _index_module):
                self._follow(f"{module}.{name}:{inner}", reached)
            return
        reached[target], uses = self._modules[module][name]
        for used in [f":{_ON_IMPORT}", *uses]:
            self._follow(module + used if used.startswith(":") else used, reached)

    @staticmethod
    def _source(module: str) -> Path:
        path = SOURCE_ROOT.joinpath(*module.split("."))
        return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
