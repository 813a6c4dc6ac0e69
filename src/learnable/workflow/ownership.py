"""Tells what the product wrote under results/ from everything else, which a run must leave alone."""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from learnable.core.errors import UserError, listing

RESULTS = Path("results")
RECORDS = RESULTS / ".records"
PARTIAL = RESULTS / ".partial"
LOG_MARK = "learnable job"
# No record can hold the digest of a log or a benchmark, so they are known by how they begin.
_LOG_OR_BENCHMARK = re.compile(rf"\A\Z|\A{LOG_MARK} |\As\th:m:s\t|^Study [\w-]+: |\Aresults/\S+\.log:$", re.MULTILINE)
# Snakemake leaves this in a folder that was once an output.
_TIMESTAMP = ".snakemake_timestamp"
_FORMAT_1_FIGURES = (".png", ".pdf", ".svg")
_FORMAT_1_WORK = (".parquet", ".json", ".npy")
# For each file, its digest; None where the name is enough.
Manifest = dict[str, str | None]


def files_at(path: Path) -> list[Path]:
    """Returns the file, or all the files in the folder. A link counts as a file."""
    if path.is_symlink() or path.is_file():
        return [path]
    if not path.is_dir():
        return []
    files = [found for found in path.rglob("*") if found.is_symlink() or not found.is_dir()]
    return [file for file in files if file.name != _TIMESTAMP]


def _listed_in(record: Path) -> Manifest | list[str]:
    try:
        return json.loads(record.read_bytes())["files"]
    except OSError, ValueError, KeyError, TypeError:
        return {}


def read_manifest(record: Path) -> Manifest:
    """Returns the files that a record's job wrote. A file that is no record lists none."""
    files = _listed_in(record)
    return files if isinstance(files, dict) else _format_1_manifest(files)


def _format_1_manifest(paths: list[str]) -> Manifest:
    """Returns our files under these paths. Format 1 names whole folders, where a user may since have saved files."""
    manifest: Manifest = {}
    for path in map(Path, paths):
        ours = _format_1_files_in(path) if path.is_dir() else files_at(path)
        manifest |= dict.fromkeys(file.as_posix() for file in ours)
    return manifest


def _format_1_files_in(folder: Path) -> list[Path]:
    if folder.name == "plots":
        index = folder / "figures.json"
        names = [entry["name"] for entry in json.loads(index.read_bytes())] if index.exists() else []
        return [index, *(folder / f"{name}{suffix}" for name in names for suffix in _FORMAT_1_FIGURES)]
    if folder.name == "tables" and folder.parent.name != "work":
        return [folder / f"{typed.stem}.csv" for typed in (folder.parent / "work" / "tables").glob("*.parquet")]
    return [file for file in files_at(folder) if file.suffix in _FORMAT_1_WORK and not _is_hidden(file, folder)]


def _is_hidden(file: Path, folder: Path) -> bool:
    """Returns whether it is the like of Jupyter's or Finder's copy of a file."""
    return any(part.startswith(".") for part in file.relative_to(folder).parts)


class Ownership:
    def __init__(self, digest: Callable[[Path], str], records: Iterable[Path] | None = None) -> None:
        """Goes by these records, or else by all."""
        if records is None:
            records = [record for record in RECORDS.rglob("*.json") if not _is_hidden(record, RECORDS)]
        self._digest = digest
        self._manifests = {record: read_manifest(record) for record in records}
        self._written: dict[Path, set[str | None]] = {}
        for record, manifest in self._manifests.items():
            if manifest:
                self._written[record] = {None}
            for path, held in manifest.items():
                self._written.setdefault(Path(path), set()).add(held)

    def written_by(self, records: Iterable[Path]) -> list[str]:
        """Returns the files that these records' jobs wrote when they last ran."""
        return [path for record in records for path in self._manifests.get(record, {})]

    def spell_out_folders(self) -> None:
        """Lists each file in the records of format 1, before a job removes what tells them from the user's."""
        for record, manifest in self._manifests.items():
            if manifest and isinstance(_listed_in(record), list):
                draft = record.with_suffix(".draft")
                draft.write_text(json.dumps({"files": manifest}), encoding="utf-8")
                draft.replace(record)

    def is_ours(self, file: Path) -> bool:
        """Returns whether a job wrote the file, and it is still as that job left it."""
        if file.is_symlink():
            return False
        if digests := self._written.get(file):
            return None in digests or self._digest(file) in digests
        if file.suffix not in (".log", ".tsv"):
            return False
        with file.open(encoding="utf-8", errors="replace") as text:
            return bool(_LOG_OR_BENCHMARK.search(text.read(10_000)))

    def require_clear(self, paths: Iterable[str | Path], sources: Iterable[str | Path]) -> None:
        """Stops a run that would write over anything at `paths` that is not ours, or over one of its own sources."""
        places = set(map(Path, paths))
        resolved = {place.resolve() for place in places}
        for source in sources:
            if _lies_in(Path(source).expanduser(), resolved):
                raise UserError(
                    f"{source} is read by this run, and is also where it writes. Nothing was changed.",
                    f"Copy the file out of {RESULTS}/, and name the copy in the config.",
                )
        foreign = {file for place in places for file in files_at(place) if not self.is_ours(file)}
        needed_folders = {parent for place in places for parent in place.parents}
        foreign |= {folder for folder in needed_folders if folder.is_file()}
        if foreign:
            raise UserError(
                "This run would replace files that learnable did not write, or that were changed since: "
                f"{listing(sorted(foreign))}.",
                "They are untouched. Move or delete them, or run in another folder.",
            )

    def remove_all_but(self, study: str, records: Iterable[Path], kept: Iterable[str | Path]) -> None:
        """Deletes what the study's other jobs wrote, if it is still as they left it and is not at or under `kept`."""
        planned = set(records)
        places = {Path(path).expanduser().resolve() for path in [*kept, *self.written_by(planned)]}
        for record, manifest in self._manifests.items():
            if manifest and record not in planned and record.is_relative_to(RECORDS / study):
                self._remove_ours([*map(Path, manifest), record], places)

    def remove_outputs(self, kept: Iterable[str]) -> None:
        """Deletes the files that these records list, bar `kept`, if they are still as their job left them."""
        files = set(map(Path, self.written_by(self._manifests))) - set(map(Path, kept))
        self._remove_ours(files, set())

    def _remove_ours(self, files: Iterable[Path], kept: set[Path]) -> None:
        for file in files:
            is_result = file.is_relative_to(RESULTS) and ".." not in file.parts
            if is_result and file.is_file() and not _lies_in(file, kept) and self.is_ours(file):
                _remove(file)


def _lies_in(path: Path, resolved_places: set[Path]) -> bool:
    """Returns whether the path, with its links followed, is one of the places or under one."""
    real = path.resolve()
    return not resolved_places.isdisjoint([real, *real.parents])


def _remove(file: Path) -> None:
    """Deletes a file, and the folders that this leaves empty."""
    file.unlink()
    if [other.name for other in file.parent.iterdir()] == [_TIMESTAMP]:
        (file.parent / _TIMESTAMP).unlink()
    with suppress(OSError):
        for folder in file.parents:
            folder.rmdir()
