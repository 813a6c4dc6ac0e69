"""Finds the files that a setting names."""

import glob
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
