"""Reports the files that libraries open in compiled code, of which Python's audit events say nothing."""

import functools
import glob
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import ModuleType

import wrapt

from learnable.location import is_library_folder

# By module: the functions and methods whose first argument names what they read.
READERS = {
    "pandas": ["read_parquet", "read_feather", "read_orc", "read_hdf"],
    "pyarrow": ["OSFile", "memory_map", "input_stream"],
    "pyarrow.csv": ["read_csv", "open_csv"],
    "pyarrow.dataset": ["dataset", "parquet_dataset"],
    "pyarrow.feather": ["read_table", "read_feather"],
    "pyarrow.ipc": ["RecordBatchFileReader.__init__", "RecordBatchStreamReader.__init__"],
    "pyarrow.json": ["read_json", "open_json"],
    "pyarrow.orc": ["ORCFile.__init__", "read_table"],
    "pyarrow.parquet": ["ParquetFile.__init__", "ParquetDataset.__init__", "read_table"],
    "polars": [
        *(f"read_{kind}" for kind in ("avro", "csv", "excel", "ipc", "ipc_stream", "json", "ndjson", "ods", "parquet")),
        *(f"scan_{kind}" for kind in ("csv", "ipc", "ndjson", "parquet")),
    ],
    "duckdb": [
        *(f"{owner}{name}" for owner in ("", "DuckDBPyConnection.") for name in ("sql", "query", "execute")),
        *(f"{owner}read_{kind}" for owner in ("", "DuckDBPyConnection.") for kind in ("csv", "json", "parquet")),
        "connect",
    ],
    "h5py": ["File.__init__"],
    "xgboost": ["Booster.load_model"],
}
# What those call that argument.
_SOURCE_KEYWORDS = (
    "source",
    "path",
    "path_or_buf",
    "path_or_paths",
    "input_file",
    "name",
    "fname",
    "database",
    "query",
)
_QUOTED_IN_SQL = re.compile(r"""['"]([^'"]+)['"]""")
_LONGEST_PATH = 4096

# Is handed the files that a call will read. They are looked for only if it asks for them.
Listener = Callable[[Iterator[str]], None]


def report_reads_to(listener: Listener) -> None:
    """Wraps the readers of each library that is imported, now or later."""
    for name in READERS:
        wrapt.register_post_import_hook(functools.partial(_wrap_readers, name, listener), name)


def _wrap_readers(library: str, listener: Listener, module: ModuleType) -> None:
    """Has each of the module's readers tell the listener what it reads."""
    wrappers = {}
    for name in READERS[library]:
        class_name, _, attribute = name.rpartition(".")
        owner = getattr(module, class_name, None) if class_name else module
        # Another version of the library may lack it.
        reader = getattr(owner, attribute, None)
        if reader is None:
            continue
        wrapper = _wrapped(reader, listener, is_method=bool(class_name), takes_sql=library == "duckdb")
        if class_name:
            setattr(owner, attribute, wrapper)
        else:
            wrappers[id(reader)] = wrapper
    _replace_everywhere(wrappers, library.partition(".")[0])


def _wrapped(reader: Callable[..., object], listener: Listener, is_method: bool, takes_sql: bool) -> object:
    """Returns a stand-in for the reader, which tells the listener before it reads."""

    def call(*args: object, **kwargs: object) -> object:
        given = args[1:] if is_method else args
        listener(_files_read(given, kwargs, takes_sql))
        return reader(*args, **kwargs)

    if isinstance(reader, type):
        # The proxy still serves for `isinstance`.
        return wrapt.FunctionWrapper(reader, lambda _reader, _instance, args, kwargs: call(*args, **kwargs))
    return functools.wraps(reader)(call)


def _replace_everywhere(wrappers: Mapping[int, object], library: str) -> None:
    """Rebinds each name for a reader, in its library and in the user's modules. `wrappers` are by the reader's id.

    A notebook may have run `from polars import read_csv` long ago, and the library has its own such imports.
    """
    for name, module in list(sys.modules.items()):
        if not isinstance(module, ModuleType):
            continue
        names = getattr(module, "__dict__", {})
        if name.partition(".")[0] != library and _is_installed(str(names.get("__file__"))):
            continue
        for key, value in list(names.items()):
            if id(value) in wrappers:
                names[key] = wrappers[id(value)]


# Thousands of modules are asked about again for each library.
_is_installed = functools.cache(is_library_folder)


def _files_read(args: Sequence[object], kwargs: Mapping[str, object], takes_sql: bool) -> Iterator[str]:
    """Yields the files that a reader will read, given these arguments."""
    mode = args[1] if len(args) > 1 else kwargs.get("mode")
    if isinstance(mode, str) and mode in ("w", "wb"):
        return
    for source in [*args[:1], *(kwargs.get(keyword) for keyword in _SOURCE_KEYWORDS)]:
        yield from _files_named(source)
        if takes_sql and isinstance(source, str):
            # Other quoted text, such as '.' or '*', names no file.
            with_suffix = [text for text in _QUOTED_IN_SQL.findall(source) if re.search(r"\.\w+$", text)]
            yield from _files_named(with_suffix)


def _files_named(source: object) -> Iterator[str]:
    """Yields the files of a path, a folder, a glob, or a list of them."""
    if isinstance(source, list | tuple):
        for part in source:
            yield from _files_named(part)
    elif isinstance(source, str | os.PathLike):
        path = os.path.expanduser(os.fsdecode(source).removeprefix("file://"))
        if len(path) > _LONGEST_PATH:
            return
        if os.path.isdir(path):
            yield from glob.glob(os.path.join(glob.escape(path), "**"), recursive=True)
        elif os.path.isfile(path):
            yield path
        else:
            yield from glob.glob(path, recursive=True)
