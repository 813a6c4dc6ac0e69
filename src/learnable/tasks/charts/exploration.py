"""What a charts study's windows and folds look like, before any model."""

from dataclasses import replace

import numpy as np
import pandas as pd

from learnable.core.samples import Samples
from learnable.core.tables import Table
from learnable.features.dft import reconstruct, scale
from learnable.features.windows import windows_of
from learnable.splits.folds import Fold

RECONSTRUCTION_TERMS = (5, 15, 30)
EXAMPLES_A_CLASS = 4
MAPPED_TICKERS = 24


def class_table(samples: pd.DataFrame) -> Table:
    """Returns the tickers, windows and usual price of each class."""
    classes = samples.groupby("label")
    table = classes.agg(tickers=("ticker", "nunique"), windows=("sample", "size"), median_price=("price", "median"))
    return Table(
        table.reset_index(names="class"), "data", "Class balance", "How the samples divide between the two classes."
    )


def example_table(samples: Samples, length: int, seed: int) -> Table:
    """Returns a few windows of each class, drawn at random and scaled, each with its reconstructions."""
    drawn = samples.table.sample(frac=1, random_state=seed).groupby("label").head(EXAMPLES_A_CLASS)
    scaled = scale(windows_of(replace(samples, table=drawn), length))
    table = drawn.loc[drawn.index.repeat(length), ["sample", "ticker", "label", "start"]].reset_index(drop=True)
    table["day"] = np.tile(np.arange(length), len(drawn))
    table["scaled"] = scaled.ravel()
    for count in RECONSTRUCTION_TERMS:
        table[f"terms_{count}"] = reconstruct(scaled, count).ravel()
    table["class_name"] = np.take(samples.class_names, table["label"])
    return Table(table)


def protocol_map(samples: pd.DataFrame, folds: dict[str, list[Fold]], seed: int) -> Table:
    """Returns the role of a few tickers' windows in each protocol's last fold."""
    tickers = samples["ticker"].drop_duplicates().sample(frac=1, random_state=seed).head(MAPPED_TICKERS)
    shown = samples.loc[samples["ticker"].isin(tickers), ["sample", "ticker", "period"]]
    maps = []
    for protocol, own in folds.items():
        last = own[-1] if own else Fold(np.empty(0), np.empty(0))
        role = np.select([shown["sample"].isin(rows) for rows in last], Fold._fields, "unused")
        maps.append(shown.assign(protocol=protocol, role=role, folds=len(own)))
    return Table(pd.concat(maps, ignore_index=True))
