"""Digests of code outside this package: users' files, what those import, and libraries."""

import sys
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from learnable.errors import UserError
from learnable.plan.syntax import code_digest, imports_in, parse_code

_DISTRIBUTIONS = {
    "sklearn": ["scikit-learn"],
    "xgboost": ["xgboost-cpu", "xgboost"],
    "yaml": ["pyyaml"],
}


@cache
def library_version(module: str) -> str | None:
    if module in sys.stdlib_module_names:
        return None
    for name in _DISTRIBUTIONS.get(module, [module]):
        for distribution in metadata.distributions(name=name):
            return distribution.version
    names = metadata.packages_distributions().get(module) if find_spec(module) else None
    return metadata.version(names[0]) if names else None


def outside_code(source: str) -> dict[str, str | None]:
    """`source` is a .py file or a module's name."""
    reached: dict[str, str | None] = {}
    if source.endswith(".py"):
        path = Path(source).expanduser().resolve()
        _follow_file(path, path.parent, reached)
    else:
        _follow_module(source.partition(".")[0], None, reached)
    return reached


def _follow_file(path: Path, root: Path, reached: dict[str, str | None]) -> None:
    name = path.relative_to(root).as_posix()
    if name in reached:
        return
    try:
        tree = parse_code(path)
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}. Correct the path in the config.") from None
    except (SyntaxError, ValueError) as error:
        raise UserError(f"{path} is not valid Python: {error}") from None
    reached[name] = code_digest(tree)
    for _, target in imports_in(tree):
        if module := target.partition(":")[0].partition(".")[0]:
            _follow_module(module, root, reached)
            if b"sys.path" in path.read_bytes() and not (find_spec(module) or any(root.glob(f"{module}*"))):
                raise UserError(
                    f"{path} finds '{module}' through sys.path, where an edit to it would go unseen. "
                    f"Move it beside {path.name}, or add its folder to PYTHONPATH."
                )


def _follow_module(module: str, beside: Path | None, reached: dict[str, str | None]) -> None:
    """An installed library counts by its version. Any other module can be edited, so counts by its code."""
    if module in sys.stdlib_module_names or module in reached:
        return
    reached[module] = library_version(module)
    spec = find_spec(module)
    if spec:
        places = [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""]]
    else:
        places = [beside / f"{module}.py", beside / module] if beside else []
    for place in places:
        if {"site-packages", "dist-packages"}.isdisjoint(place.parts) or not spec:
            for path in sorted(place.rglob("*.py")) if place.is_dir() else [place]:
                if path.suffix == ".py" and path.is_file():
                    _follow_file(path, place.parent, reached)
