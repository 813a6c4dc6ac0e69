"""The tables inside compressed files and zip archives. Nothing is unpacked to disk."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable
from io import BufferedIOBase
from pathlib import Path, PurePath, PurePosixPath

from learnable.core.errors import UserError
from learnable.data.files.formats import is_table, refuse_by_name

MAX_BYTES = 25 * 10**9
# Prices pack about five to one. A file may unpack to this many times its size, or to 1 GB if that is more.
MAX_RATIO = 100
ALWAYS_ALLOWED = 10**9
# What the libraries raise for a damaged file.
DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError)

_OPENERS: dict[str, Callable[[Path], BufferedIOBase]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_CHUNK_BYTES = 2**24
_ENCRYPTED = 0x1


def decompressed(path: Path) -> bytes:
    """Returns the file's content. A large one is measured first, so that one past the limit takes no memory."""
    open_file = _OPENERS[path.suffix.lower()]
    with open_file(path) as file:
        start = file.read(_CHUNK_BYTES)
        size = len(start)
        while chunk := file.read(_CHUNK_BYTES):
            size += len(chunk)
            _require_unpacked_size(path, size)
    if size == len(start):
        return start
    with open_file(path) as file:
        return file.read(size)


def tables_in(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """Returns the archive's data files in order of name. A lone file counts whatever its name."""
    files = [entry for entry in archive.infolist() if not entry.is_dir() and "__MACOSX/" not in entry.filename]
    tables = [entry for entry in files if is_table(PurePosixPath(entry.filename))]
    if not tables and len(files) == 1:
        tables = files
    return sorted(tables, key=lambda entry: entry.filename)


def holds_tables(path: Path) -> bool:
    """Returns whether a zip in a folder is one of its data files. A damaged one is, so that it is not passed over."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = [PurePosixPath(entry.filename) for entry in tables_in(archive)]
    except DAMAGE:
        return True
    return any(is_table(name) or name.name == path.stem for name in names)


def require_readable(archive: zipfile.ZipFile, path: Path) -> None:
    """Refuses an archive that is too large, locked, or without a table. Python reads no more than a zip declares."""
    tables = tables_in(archive)
    if not tables:
        for name in archive.namelist():
            refuse_by_name(PurePath(path, name))
        raise UserError("the archive holds no table.", "Put CSV, Excel, Parquet or Feather files in it.")
    require_no_password(tables)
    _require_unpacked_size(path, sum(entry.file_size for entry in tables))


def require_no_password(entries: list[zipfile.ZipInfo]) -> None:
    """Refuses an archive in which any of these is locked."""
    if any(entry.flag_bits & _ENCRYPTED for entry in entries):
        raise UserError("the archive has a password.", "Unpack it, and name the folder.")


def _require_unpacked_size(path: Path, size: int) -> None:
    limit = min(MAX_BYTES, max(ALWAYS_ALLOWED, MAX_RATIO * path.stat().st_size))
    if size > limit:
        raise UserError(
            f"it unpacks to more than {limit / 1e9:.2g} GB, the limit for a packed file of its size.",
            "Keep fewer tickers or years, or save it as Parquet.",
        )
