"""Tells what the product wrote under results/ from everything else, which a run must leave alone."""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from learnable.errors import UserError, listing

RESULTS = Path("results")
RECORDS = RESULTS / ".records"
PARTIAL = RESULTS / ".partial"
LOG_MARK = "learnable job"
# No record can hold the digest of a log or a benchmark, so they are known by how they begin.
_LOG_OR_BENCHMARK = re.compile(rf"\A\Z|\A{LOG_MARK} |\As\th:m:s\t|^Study [\w-]+: |\Aresults/\S+\.log:$", re.MULTILINE)
# For each file, its digest; None where the name is enough.
Manifest = dict[str, str | None]


def files_at(path: Path) -> list[Path]:
    """The file, or all the files in the folder. A link counts as a file."""
    if path.is_symlink() or path.is_file():
        return [path]
    found = path.rglob("*") if path.is_dir() else []
    return [file for file in found if (file.is_symlink() or not file.is_dir()) and file.name != ".snakemake_timestamp"]


def manifest_of(drafts: dict[str, Path], digest: Callable[[Path], str]) -> Manifest:
    """`drafts` has, for each output's path, the file or folder that is about to take it."""
    return {
        str(Path(path, file.relative_to(draft))): digest(file)
        for path, draft in drafts.items()
        for file in files_at(draft)
    }


def read_manifest(record: Path) -> Manifest:
    try:
        files = json.loads(record.read_bytes())["files"]
    except (OSError, ValueError, KeyError, TypeError):
        return {}
    return files if isinstance(files, dict) else _format_1_manifest(files)


def _format_1_manifest(paths: list[str]) -> Manifest:
    """Those records name whole folders, in which a user may since have saved files."""
    manifest: Manifest = {}
    for path in map(Path, paths):
        ours = files_at(path)
        if path.name == "plots" and (path / "figures.json").exists():
            names = {"figures", *(entry["name"] for entry in json.loads((path / "figures.json").read_bytes()))}
            ours = [file for file in ours if file.stem in names and file.parent == path]
        elif path.name == "tables" and path.parent.name != "work":
            typed = path.parent / "work" / "tables"
            ours = [f for f in ours if f == path / f"{f.stem}.csv" and (typed / f"{f.stem}.parquet").exists()]
        manifest |= dict.fromkeys(map(str, ours))
    return manifest


class Ownership:
    def __init__(self, digest: Callable[[Path], str], records: Iterable[Path] | None = None) -> None:
        self._digest = digest
        self._manifests = {record: read_manifest(record) for record in records or RECORDS.rglob("*.json")}
        self._written: dict[str, set[str | None]] = {}
        for record, manifest in self._manifests.items():
            for path, held in (manifest | ({str(record): None} if manifest else {})).items():
                self._written.setdefault(path, set()).add(held)

    def is_ours(self, file: Path) -> bool:
        if file.is_symlink():
            return False
        if digests := self._written.get(str(file)):
            return None in digests or self._digest(file) in digests
        if file.suffix not in (".log", ".tsv"):
            return False
        with file.open(errors="replace") as text:
            return bool(_LOG_OR_BENCHMARK.search(text.read(10_000)))

    def require_clear(self, paths: Iterable[str | Path], sources: Iterable[str | Path]) -> None:
        """Stops a run that would write over anything at `paths` that is not ours, or over one of its own sources."""
        places = set(map(Path, paths))
        resolved = {place.resolve() for place in places}
        for source in sources:
            real = Path(source).expanduser().resolve()
            if not resolved.isdisjoint([real, *real.parents]):
                raise UserError(
                    f"{source} is read by this run, and is also where it writes. Nothing was changed. "
                    f"Copy the file out of {RESULTS}/, and name the copy in the config."
                )
        foreign = {file for place in places for file in files_at(place) if not self.is_ours(file)}
        foreign |= {folder for folder in {parent for place in places for parent in place.parents} if folder.is_file()}
        if foreign:
            raise UserError(
                f"This run would replace files that learnable did not write, or that were changed since: "
                f"{listing(sorted(foreign))}. Nothing was changed. Move or delete them, or run in another folder."
            )

    def remove_all_but(self, study: str, records: Iterable[Path], kept: Iterable[str | Path]) -> None:
        """Deletes what the study's other jobs wrote, if it is still as they left it and is not at or under `kept`."""
        planned, places = set(records), {Path(path).expanduser().resolve() for path in kept}
        for record, manifest in self._manifests.items():
            if manifest and record not in planned and record.is_relative_to(RECORDS / study):
                self._remove_ours([*map(Path, manifest), record], places)

    def remove_others(self, kept: Iterable[str]) -> None:
        """Deletes what these records list besides `kept`."""
        self._remove_ours(map(Path, {path for files in self._manifests.values() for path in files} - set(kept)), set())

    def _remove_ours(self, files: Iterable[Path], places: set[Path]) -> None:
        for file in files:
            inside, real = file.is_relative_to(RESULTS) and ".." not in file.parts, file.resolve()
            if inside and file.is_file() and places.isdisjoint([real, *real.parents]) and self.is_ours(file):
                _remove(file)


def _remove(file: Path) -> None:
    file.unlink()
    if [other.name for other in file.parent.iterdir()] == [".snakemake_timestamp"]:
        (file.parent / ".snakemake_timestamp").unlink()
    with suppress(OSError):
        for folder in file.parents:
            folder.rmdir()
