"""Finds the files that a setting names."""

import glob
from functools import cache
from itertools import takewhile
from pathlib import Path

from learnable.errors import UserError

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".parquet", ".pq")
MAX_BYTES = 25 * 10**9
MAX_ROWS = 200_000_000


def find_files(source: str) -> list[Path]:
    """A file, the data files under a folder, or those that match a glob, in a fixed order."""
    path = Path(source).expanduser()
    if path.is_file():
        files = [path]
    else:
        pattern = f"{glob.escape(str(path))}/**" if path.is_dir() else str(path)
        files = sorted({Path(match) for match in glob.glob(pattern, recursive=True)})
        # Excel leaves a ~$ file beside each open workbook.
        files = [f for f in files if f.suffix.lower() in SUFFIXES and f.is_file() and f.name[:2] != "~$"]
        named = Path(*takewhile(lambda part: not glob.has_magic(part), path.parts)) if not path.is_dir() else path
        files = _without_our_own(files, named.resolve())
    if not files:
        found = f"holds no {', '.join(SUFFIXES)} file" if path.is_dir() else "matches no file"
        raise UserError(f"'{source}' {found}. Correct the path; a relative one starts at {Path.cwd()}.")
    size = sum(file.stat().st_size for file in files)
    if size > MAX_BYTES:
        raise UserError(
            f"'{source}' is {size / 1e9:.0f} GB, and the limit is {MAX_BYTES / 1e9:.0f} GB. "
            "Keep fewer tickers or years, or save it as Parquet."
        )
    return files


def _without_our_own(files: list[Path], named: Path) -> list[Path]:
    """Leaves out what runs write, here or in another project under the folder that the source names."""
    ours = {Path(name).resolve() for name in ("results", "snapshots")}

    @cache
    def is_ours(folder: Path) -> bool:
        real = folder.resolve()
        # A user may keep data in results/ too, and name it.
        if named.is_relative_to(real):
            return False
        snapshots = folder.name == "snapshots" and any(folder.glob("*/*/manifest.json"))
        results = (folder / ".records").is_dir() or (real.parent / ".records" / real.name).is_dir()
        return real in ours or snapshots or results or is_ours(folder.parent)

    def is_our_file(file: Path) -> bool:
        if file.name == "tries.csv":
            return file.read_bytes().removeprefix(b"\xef\xbb\xbf").startswith(b"format")
        return file.name == "summary.txt" and (file.parent / ".records").is_dir()

    return [file for file in files if not is_ours(file.absolute().parent) and not is_our_file(file)]
