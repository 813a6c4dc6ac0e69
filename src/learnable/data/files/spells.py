"""Turns dated lists of members, and lists of changes, into spells of `ticker, start, end`."""

import numpy as np
import pandas as pd

from learnable.core.errors import UserError, listing
from learnable.core.notes import Note
from learnable.data.frames import settled


def spells_of_lists(rows: pd.DataFrame) -> pd.DataFrame:
    """Returns the spells of rows of `date`, `ticker` and `is_in`. Each date's list holds until the next date."""
    places, days = pd.factorize(rows["date"], sort=True)
    codes, tickers = pd.factorize(rows["ticker"])
    is_in = rows["is_in"].to_numpy(bool)
    # With a day before the first and one after the last, on which nobody is in.
    held = np.zeros((len(tickers), len(days) + 2), np.int8)
    held[codes[is_in], places[is_in] + 1] = 1
    changes = np.diff(held)
    who, starts = np.nonzero(changes > 0)
    _, ends = np.nonzero(changes < 0)
    dates = np.append(days.to_numpy(), np.datetime64("NaT", "ms"))
    return pd.DataFrame({"ticker": tickers[who], "start": dates[starts], "end": dates[ends]})


def look_like_changes(rows: pd.DataFrame) -> bool:
    """Returns whether a ticker has a row only when it goes in or out. In lists, one that stays is there each time."""
    flags = rows.sort_values("date").groupby("ticker")["is_in"]
    repeats = (flags.shift() == flags.shift(0)).sum()
    turns = (flags.shift() == ~flags.shift(0).astype(bool)).sum()
    return bool(repeats <= turns / 20 and turns > 0)


def spells_of_changes(rows: pd.DataFrame, notes: list[Note]) -> pd.DataFrame:
    """Returns the spells of rows whose `is_in` marks an addition. One never added is a member from the beginning."""
    # A ticker that passes to another company is removed and added on one day, and stays.
    rows = rows.sort_values(["ticker", "date", "is_in"]).drop_duplicates(["ticker", "date"], keep="last")
    is_first = rows["ticker"] != rows["ticker"].shift()
    turns = rows[is_first | (rows["is_in"] != rows["is_in"].shift())]
    never_added = rows[is_first & ~rows["is_in"]]
    first_list = rows[rows["is_in"] & (rows["date"] == rows["date"].min())]
    if len(never_added) and len(never_added) >= len(first_list):
        raise UserError(
            f"it removes tickers that it never added ({listing(never_added['ticker'], 5)}), so it lacks the members "
            "that were there at the start. Only those that later left would count.",
            "Add a row that adds each member of the first date.",
        )
    if len(never_added):
        names = listing(never_added["ticker"], 5)
        notes.append(settled(f"those removed but never added ({names}) count from the beginning", len(never_added)))
    ends = turns.groupby("ticker")["date"].shift(-1)
    added = pd.DataFrame({"ticker": turns["ticker"], "start": turns["date"], "end": ends})[turns["is_in"]]
    return pd.concat([added, never_added[["ticker", "date"]].rename(columns={"date": "end"})], ignore_index=True)
