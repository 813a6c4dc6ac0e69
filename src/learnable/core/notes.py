"""What was dropped or flagged in the data."""

from typing import NamedTuple

import pandas as pd


class Note(NamedTuple):
    """One row of data_quality.csv."""

    check: str
    ticker: str
    cases: int
    action: str
    first: pd.Timestamp | None = None
    last: pd.Timestamp | None = None
    # Of a note about how a file was read: the setting that names it, and the header.
    table: str = ""
    column: str = ""
