"""CSV that is safe to open in a spreadsheet."""

from pathlib import Path
from typing import IO

import pandas as pd


def write_csv(table: pd.DataFrame, path: str | Path | IO[str], float_format: str | None = "%.10g") -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.copy()
    for name in table.select_dtypes(["object", "string", "category"]):
        safe[name] = table[name].astype("str").str.replace(r"^(\s*[=+\-@]|[\t\r])", r"'\1", regex=True)
    safe.to_csv(path, index=False, float_format=float_format, date_format="%Y-%m-%d", lineterminator="\n")
