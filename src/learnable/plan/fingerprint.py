"""Digests of the code that a function can reach, since Snakemake does not see into imported modules."""

import hashlib
import json
from pathlib import Path
from typing import Any

from learnable.plan.memo import FileMemo
from learnable.plan.syntax import ON_IMPORT, index_module
from learnable.plan.user_code import library_version, outside_code

SOURCE_ROOT = Path(__file__).resolve().parents[2]


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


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
            if target.startswith("learnable.") and not target.rpartition(":")[0].endswith(".py"):
                self._follow(target, reached)
            else:
                reached = outside_code(target.rpartition(":")[0])
            self._targets[target] = digest(reached)
        return self._targets[target]

    def of_settings(self, settings: Any) -> dict[str, str]:
        """A digest for each function that a job's settings name, and each file that they say it reads."""
        found: dict[str, str] = {}
        if isinstance(settings, list):
            for value in settings:
                found |= self.of_settings(value)
        elif isinstance(settings, dict):
            for key, value in settings.items():
                if key in ("target", "grid_runner") and isinstance(value, str) and ":" in value:
                    found[value] = self.of_code(value)
                elif key == "reads" and "target" in settings:
                    found |= {path: self.of_file(Path(path).expanduser()) for path in value}
                elif key != "config":
                    found |= self.of_settings(value)
        return found

    def _follow(self, target: str, reached: dict[str, str | None]) -> None:
        if target in reached:
            return
        module, _, name = target.partition(":")
        library = module.partition(".")[0]
        if library != "learnable":
            reached[library] = library_version(library)
            return
        if module not in self._modules:
            self._modules[module] = self._memo.get(self._source(module), index_module)
        if name not in self._modules[module]:
            # `from learnable import catalog` binds a whole module.
            reached[target] = None
            for inner in self._memo.get(self._source(f"{module}.{name}"), index_module):
                self._follow(f"{module}.{name}:{inner}", reached)
            return
        reached[target], uses = self._modules[module][name]
        for used in [f":{ON_IMPORT}", *uses]:
            self._follow(module + used if used.startswith(":") else used, reached)

    @staticmethod
    def _source(module: str) -> Path:
        path = SOURCE_ROOT.joinpath(*module.split("."))
        return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
