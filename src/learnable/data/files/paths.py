"""Finds the files that a setting names."""

import glob
from functools import cache
from itertools import takewhile
from pathlib import Path

from learnable.core.errors import UserError
from learnable.data.files import formats
from learnable.data.files.packed import MAX_BYTES, holds_tables

MAX_ROWS = 200_000_000


def find_files(source: str) -> list[Path]:
    """Returns a file, the data files under a folder, or those that match a glob, in a fixed order."""
    path = Path(source).expanduser()
    files = [path] if path.is_file() else _matching(path)
    if not files and path.is_dir():
        raise UserError(f"'{source}' holds no {', '.join(formats.TABLES)} file, packed or not.", "Correct the path.")
    if not files:
        raise UserError(f"'{source}' matches no file.", f"Correct the path; a relative one starts at {Path.cwd()}.")
    size = sum(file.stat().st_size for file in files)
    if size > MAX_BYTES:
        raise UserError(
            f"'{source}' is {size / 1e9:.0f} GB, and the limit is {MAX_BYTES / 1e9:.0f} GB.",
            "Keep fewer tickers or years, or save it as Parquet.",
        )
    return files


def _matching(path: Path) -> list[Path]:
    """Returns the data files of a folder or glob. If it has only formats that are not read, those are refused."""
    if path.is_dir():
        pattern = f"{glob.escape(str(path))}/**"
        named = path
    else:
        pattern = str(path)
        named = Path(*takewhile(lambda part: not glob.has_magic(part), path.parts))
    found = sorted({Path(match) for match in glob.glob(pattern, recursive=True)})
    found = _without_our_own([file for file in found if file.is_file()], named.resolve())
    tables = [f for f in found if formats.is_table(f) or (f.suffix.lower() == formats.ZIP and holds_tables(f))]
    if not tables:
        for file in found:
            formats.refuse_by_name(file)
    return tables


def _without_our_own(files: list[Path], named: Path) -> list[Path]:
    """Returns the files less what runs write, here or in another project under the folder that the source names."""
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
