"""Which kinds of file are read, and what to tell the owner of any other kind."""

import re
from pathlib import PurePath
from typing import NamedTuple

from learnable.core.errors import UserError

TEXT = (".csv", ".tsv", ".txt")
WORKBOOK = (".xlsx", ".xls")
PARQUET = (".parquet", ".pq")
FEATHER = (".feather", ".ftr", ".arrow")
TABLES = (*TEXT, *WORKBOOK, *PARQUET, *FEATHER)
# These hold one file, which is named by the rest of their name.
COMPRESSED = (".gz", ".bz2", ".xz")
ZIP = ".zip"
# Enough of a file's start to tell its format.
HEAD_BYTES = 300

_AS_CSV = "Save its table as CSV or Parquet."


class Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    # A pattern for the file's first bytes.
    start: bytes
    # The function of pandas that reads it, or else what to do.
    pandas_reader: str = ""
    advice: str = _AS_CSV


_NOT_READ = [
    Format(
        "a pickle, which is never opened, since opening one can run any code",
        (".pkl", ".pickle", ".joblib"),
        rb"\x80[\x02-\x05][\x95c\]}(X\x8c]|ccopy_reg\n|cpandas[\w.]*\n",
        "read_pickle",
    ),
    Format(
        "one of B3's fixed-width COTAHIST files, which are not read",
        (),
        rb"00COTAHIST|01\d{10}[\w ]{12}0[1-8]\d",
        advice="Cut out the date, ticker and prices with pandas.read_fwf, by B3's layout, and save them as CSV.",
    ),
    Format("an HDF5 file, which is not read", (".h5", ".hdf", ".hdf5"), rb"\x89HDF", "read_hdf"),
    Format("a Stata file, which is not read", (".dta",), rb"<stata_dta>", "read_stata"),
    Format("a SAS file, which is not read", (".sas7bdat", ".xpt"), rb"\0{12}\xc2\xea\x81\x60", "read_sas"),
    Format("a file of R objects, which is not read", (".rds", ".rda", ".rdata"), rb"RD[XA][23]\n|X\n\0\0\0"),
    Format("a MATLAB file, which is not read", (".mat",), rb"MATLAB \d"),
    Format("a NumPy file, which is not read", (".npy", ".npz"), rb"\x93NUMPY"),
    Format("a database, which is not read", (".db", ".sqlite", ".duckdb"), rb"SQLite format|.{8}DUCK"),
    Format("a program's own history file, which is not read", (".hst", ".hcc", ".bin"), rb"(?!)"),
    Format("JSON, which is not read", (".json", ".jsonl"), rb'(\xef\xbb\xbf)?\s*(\[\s*[{\[]|\{\s*")'),
    Format(
        "a web page or XML, which is not read",
        (".html", ".htm", ".xml"),
        rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table)",
        advice="If it holds a table, open it in a spreadsheet and save it as CSV. If not, download it again.",
    ),
    Format("a PDF, which is not read", (".pdf",), rb"%PDF"),
    Format("a Feather file of version 1, which is not read", (), rb"FEA1\0", "read_feather"),
    Format(
        "a spreadsheet of a kind that is not read", (".ods", ".xlsb", ".xlsm", ".numbers"), rb"(?!)", advice=_AS_CSV
    ),
    Format(
        "an archive of a kind that is not read",
        (".tar", ".tgz", ".7z", ".rar", ".zst"),
        rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar",
        advice="Unpack it, and name the folder.",
    ),
]
# Formats that are read, but only under their own suffix.
_STARTS = {
    b"\x1f\x8b": ".csv.gz",
    b"PK\x03\x04": ".xlsx or .zip",
    b"\xd0\xcf\x11\xe0": ".xls",
    b"PAR1": ".parquet",
    b"ARROW1": ".feather",
}


def inner_name(path: PurePath) -> PurePath:
    """Returns `SPY.csv` for `SPY.csv.gz`, and any other path as it is."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path


def suffix_of(path: PurePath) -> str:
    """Returns the suffix that tells the format, in lower case."""
    return inner_name(path).suffix.lower()


def is_table(path: PurePath) -> bool:
    """Returns whether a folder's file of this name is taken to hold a table."""
    # Excel leaves a ~$ file beside each open workbook, and macOS a ._ file beside others.
    if path.name.startswith(("~$", ".")):
        return False
    if path.stem.upper() in ("README", "LICENSE", "LICENCE"):
        return False
    is_bare = inner_name(path) != path and not suffix_of(path)
    return suffix_of(path) in TABLES or is_bare


def refuse_by_name(path: PurePath) -> None:
    """Refuses a file whose suffix is that of a format which is not read."""
    for known in _NOT_READ:
        if suffix_of(path) in known.suffixes:
            raise _refusal(known, path)


def refuse_by_content(path: PurePath, head: bytes) -> None:
    """Refuses a file whose first bytes show that it is not what its name says."""
    for known in _NOT_READ:
        if re.match(known.start, head, re.DOTALL):
            raise _refusal(known, path)
    if suffix_of(path) in (*WORKBOOK, *PARQUET, *FEATHER):
        return
    for start, suffix in _STARTS.items():
        if head.startswith(start):
            raise UserError("it is not the text file that its name says.", f"Rename it to end in {suffix}.")


def _refusal(known: Format, path: PurePath) -> UserError:
    file = str(path)
    if not known.pandas_reader:
        return UserError(f"it is {known.name}.", known.advice, file=file)
    unpack = ""
    if any(folder.suffix.lower() == ZIP for folder in path.parents):
        unpack = "Unpack the archive. "
        path = PurePath(path.name)
    copy = str(inner_name(path).with_suffix(".parquet"))
    line = f"import pandas as pd; pd.DataFrame(pd.{known.pandas_reader}({str(path)!r})).to_parquet({copy!r})"
    return UserError(f"it is {known.name}.", f"{unpack}If you trust it, convert it in Python: `{line}`", file=file)
