"""A price file's numeric columns beyond the standard ones."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from learnable.core.errors import UserError
from learnable.core.panel import DELISTING_RETURN
from learnable.data.files.cells import Cells, as_text, matches
from learnable.data.files.numbers import decimal_mark, looks_numeric, to_numbers
from learnable.data.files.ticker_columns import IDENTIFIER
from learnable.data.files.vocabulary import ROW_NUMBERS, key_vocabulary, plain
from learnable.data.frames import COLUMNS

# Keeps a header such as `factor` apart from the reader's own fields, until those are gone.
PREFIX = "+"
DELISTING = PREFIX + DELISTING_RETURN
_KEYS = key_vocabulary({})
# CRSP's codes for a missing return start here.
_HIGHEST_CODE = -55


def further_columns(header: list[str], body: pa.Table, unread: list[str], mark: str) -> dict[str, np.ndarray]:
    """Returns those of the `unread` columns that hold numbers throughout, and takes them off that list."""
    columns = {}
    for name in list(unread):
        is_key = (
            _KEYS.field(name)
            or IDENTIFIER.fullmatch(name)
            or name.lower().endswith("date")
            or ROW_NUMBERS.fullmatch(name)
        )
        if is_key or name in COLUMNS or header.count(name) != 1:
            continue
        cells = body[header.index(name)]
        with suppress(UserError):
            if plain(name) in ("dlret", "delret"):
                columns[DELISTING] = crsp_returns(cells, mark, name)
                unread.remove(name)
            elif looks_numeric(cells):
                columns[PREFIX + name] = to_numbers(cells, decimal_mark([cells], mark, None), name)
                unread.remove(name)
    return columns


def crsp_returns(cells: Cells, mark: str, header: str) -> np.ndarray:
    """Returns a column of CRSP's returns, with NaN for its letters and codes."""
    cells = pc.if_else(matches(cells, r"^\.?[A-Za-z]?$"), None, as_text(cells))
    values = to_numbers(cells, decimal_mark([cells], mark, None), header)
    return np.where(values > _HIGHEST_CODE, values, np.nan)


def take_delisting_rows(columns: dict[str, np.ndarray]) -> None:
    """Turns the flagged rows of CRSP's current format into delisting returns with no price, in place."""
    is_delisting = columns.pop("delisted")
    returns = columns["total_return"] - 1
    columns[DELISTING] = np.where(is_delisting & ~np.isnan(returns), returns, columns.get(DELISTING, np.nan))
    for field in columns.keys() & {"close", "adj_close"}:
        columns[field] = np.where(is_delisting, np.nan, columns[field])
    if "adj_close" in columns:
        del columns["total_return"]


def with_further(prices: pd.DataFrame, unpriced: list[pd.DataFrame]) -> pd.DataFrame:
    """Returns the prices with their further columns last, under their own headers.

    A delisting return in `unpriced` moves to its ticker's last price up to then.
    """
    if any(len(rows) for rows in unpriced):
        returns = pd.concat(unpriced).astype({"ticker": "str"}).sort_values("date")
        days = prices.loc[prices["ticker"].isin(returns["ticker"]), ["ticker", "date"]].astype({"ticker": "str"})
        days = days.reset_index(names="row").sort_values("date")
        moved = pd.merge_asof(returns, days, on="date", by="ticker").dropna()
        prices.loc[moved["row"].astype(int), DELISTING] = moved["value"].to_numpy()
    further = [name for name in prices if name.startswith(PREFIX)]
    prices = prices[[*prices.columns.drop(further), *further]]
    return prices.rename(columns=lambda name: name.removeprefix(PREFIX))
