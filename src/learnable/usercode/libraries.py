"""What is installed, and which of it learnable itself needs. The rest may be the user's own."""

import re
import sys
from collections.abc import Iterable, Mapping
from importlib import metadata
from pathlib import Path
from typing import TypedDict

from learnable.location import is_library_folder


class Distribution(TypedDict):
    version: str
    # The top-level names that import it.
    modules: list[str]
    # The distributions that it needs, extras aside.
    requires: list[str]


def library_folders(search_path: Iterable[str] | None = None) -> list[str]:
    """Returns the folders of installed packages on a search path, by default this process's."""
    return [folder for folder in dict.fromkeys(search_path or sys.path) if is_library_folder(folder)]


def distributions_in(folder: Path) -> dict[str, Distribution]:
    """Returns what is installed in the folder, by name."""
    found: dict[str, Distribution] = {}
    for distribution in metadata.distributions(path=[str(folder)]):
        # An interrupted install can leave a folder with no description.
        if not (distribution.read_text("METADATA") or distribution.read_text("PKG-INFO")):
            continue
        fields = distribution.metadata
        listed = distribution.read_text("RECORD") or distribution.read_text("top_level.txt") or fields["Name"]
        modules = {re.split(r"[,/.]", line, maxsplit=1)[0] for line in listed.splitlines()}
        requirements = fields.get_all("Requires-Dist") or []
        found[_name_in(fields["Name"])] = Distribution(
            version=fields["Version"],
            modules=sorted(modules - {"", "__pycache__"}),
            requires=[_name_in(line) for line in requirements if "extra ==" not in line],
        )
    return found


def dependencies(installed: Mapping[str, Distribution]) -> set[str]:
    """Returns the top-level modules of all that learnable needs, directly or not."""
    needed: set[str] = set()
    waiting = ["learnable"]
    while waiting:
        name = waiting.pop()
        if name in installed and name not in needed:
            needed.add(name)
            waiting += installed[name]["requires"]
    return {module for name in needed for module in installed[name]["modules"]}


def _name_in(requirement: str) -> str:
    """Returns a distribution's name in its one standard spelling."""
    name = re.split(r"[^\w.-]", requirement, maxsplit=1)[0]
    return re.sub(r"[-_.]+", "-", name).lower()
