"""Each ticker's group, such as its sector."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.config.study import FileSettings
from learnable.core.errors import UserError, listing
from learnable.core.notes import Note
from learnable.core.tickers import spellings_like
from learnable.data.files.labels import read_label_files
from learnable.data.files.sheets import Source, open_sheet, parts_of
from learnable.data.files.unread import is_row_number
from learnable.data.files.vocabulary import key_vocabulary, label_vocabulary, plain, quoted
from learnable.data.frames import of_table, settled
from learnable.data.side_tables import reading, spelling

NO_GROUP = "no group"
MOST_GROUPS = 1000
# An earlier one wins over a later one.
_HEADERS = ("group", "sector", "gicssector", "gsector", "industry", "gicsindustry", "sektor", "branche")


class Groups(NamedTuple):
    # The first is `NO_GROUP`.
    names: list[str]
    # `ticker`, the `group` as a position among the names, and `date` if a ticker's group changes.
    table: pd.DataFrame
    notes: list[Note]

    def on(self, times: pd.DatetimeIndex, tickers: pd.Index) -> np.ndarray:
        """Returns (times, tickers): the position of each one's group, as it was known by then."""
        if "date" not in self.table:
            groups = self.table.set_index("ticker")["group"].reindex(tickers, fill_value=0)
            return np.broadcast_to(groups.to_numpy(np.int16), (len(times), len(tickers)))
        by_date = self.table.pivot(index="date", columns="ticker", values="group").ffill()
        return by_date.reindex(columns=tickers).reindex(times, method="ffill").fillna(0).to_numpy(np.int16)


def read_groups(source: Source, settings: FileSettings, tickers: Collection[str]) -> Groups:
    """Returns the groups of these tickers, from a table of `ticker`, a group and perhaps a date."""
    with reading("groups", source, "ticker, group and perhaps date"):
        table, notes = read_label_files(source, column=_header_of_groups(source, settings), **spelling(settings))
        listed = table["ticker"].unique()
        table["ticker"] = table["ticker"].map(spellings_like(listed, tickers))
        table = table[table["ticker"].isin(list(tickers))]
        if table.empty:
            raise UserError(f"none of its tickers ({listing(listed, 5)}) is in the prices ({listing(tickers, 5)}).")
        # `Energy` and `energy` are one group.
        labels = table["label"].groupby(table["label"].str.casefold()).transform("first")
        codes, names = pd.factorize(labels, sort=True)
        if len(names) > MOST_GROUPS:
            raise UserError(f"{len(names):,} groups pass the limit of {MOST_GROUPS:,}.", "Use broader ones.")
    notes = [note for note in notes if not note.ticker]
    if ungrouped := sorted(set(tickers).difference(table["ticker"])):
        notes.append(settled(f"the tickers with no group form one more ({listing(ungrouped, 5)})", len(ungrouped)))
    return Groups([NO_GROUP, *names], table.drop(columns="label").assign(group=codes + 1), of_table("groups", notes))


def _header_of_groups(source: Source, settings: FileSettings) -> str:
    """Returns the header that names a group, or the only one beside the ticker and the date."""
    with open_sheet(next(parts_of(source)), label_vocabulary({}).score, settings.encoding) as sheet:
        headers = [
            name for n, name in enumerate(sheet.header) if name and not is_row_number(sheet.header, sheet.body, n)
        ]
    named = sorted((name for name in headers if plain(name) in _HEADERS), key=lambda name: _HEADERS.index(plain(name)))
    others = [name for name in headers if not key_vocabulary({}).field(name)]
    if not named and len(others) != 1:
        raise UserError(
            f"no column is known to hold the groups. The headers are: {quoted(headers)}.", "Call one `group`."
        )
    return (named or others)[0]
