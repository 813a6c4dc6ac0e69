"""The one table of trades."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.core.notes import Note

MOST_TRADES = 2_000_000
# Of the only strategy in a file that names none.
ONLY_STRATEGY = "trades"


class Total(NamedTuple):
    """What a file says that its trades made."""

    profit: float
    # How far the sum of its rows may lie from that by rounding.
    rounding: float
    trades: int | None = None


class TradeList(NamedTuple):
    """`trades` has a row for each trade, or for each lot that it closed. What a file does not give is NaN or NaT.

    strategy, trade: which strategy it is of, and its number. The lots of one trade share that.
    ticker: empty if the file names none.
    side, size: 1 for long and -1 for short, and the number of shares, contracts or lots.
    entered, entry_price, exited, exit_price: its two fills. Those of an open trade may be its last mark.
    profit: after costs.
    is_open: whether it had not been closed.
    """

    trades: pd.DataFrame
    # What the findings call it, at the start of a sentence.
    origin: str
    in_utc: bool = False
    # Both by strategy, where the file gives them.
    capital: Mapping[str, float] = {}
    totals: Mapping[str, Total] = {}
    # By day, if the file has its own marks.
    equity: pd.Series | None = None
    notes: Sequence[Note] = ()


def trades_table(columns: Mapping[str, object] | pd.DataFrame) -> pd.DataFrame:
    """Returns the table with every column, in order of entry. It refuses trades that cannot be."""
    table = pd.DataFrame(columns).reset_index(drop=True)
    require_few_enough(len(table))
    defaults = {"strategy": ONLY_STRATEGY, "trade": table.index, "ticker": "", "side": 1.0, "is_open": False}
    table = table.assign(**{name: value for name, value in defaults.items() if name not in table})
    numbers = ["side", "size", "entry_price", "exit_price", "profit"]
    table = table.reindex(columns=["strategy", "trade", "ticker", "entered", "exited", *numbers, "is_open"])
    table = table.astype(dict.fromkeys(numbers, float) | dict.fromkeys(["entered", "exited"], "datetime64[ms]"))
    table["is_open"] = table["is_open"].astype(bool) | table["exited"].isna()
    faults = {
        "ends before it begins": table["exited"] < table["entered"],
        "has no profit, nor the size and both prices to work one out": table["profit"].isna() & ~table["is_open"],
        "has an infinite value": np.isinf(table[numbers]).any(axis="columns"),
    }
    for fault, is_faulty in faults.items():
        if is_faulty.any():
            when = table.loc[is_faulty.idxmax(), ["entered", "exited"]].dropna().iloc[0]
            raise UserError(f"the trade of {when:%Y-%m-%d} {fault}.", "Correct or delete it.")
    return table.sort_values(["entered", "exited"], kind="stable", ignore_index=True)


def require_few_enough(rows: int) -> None:
    """Refuses a list that is longer than the limit."""
    if rows > MOST_TRADES:
        raise UserError(f"{rows:,} rows of trades pass the limit of {MOST_TRADES:,}.", "Give each day's equity.")


def rounding_of(profits: np.ndarray) -> float:
    """Returns how far the sum of these may be off, if each was rounded to its last decimal."""
    profits = profits[np.isfinite(profits)]
    decimals = next((n for n in range(9) if np.allclose(profits, profits.round(n), rtol=1e-12, atol=0)), 9)
    # Errors of rounding mostly cancel. This is over five of their standard deviations, and a cent's share more.
    return float(1.5 * np.sqrt(len(profits) + 1) * 10.0**-decimals + 1e-6 * np.abs(profits).sum())
