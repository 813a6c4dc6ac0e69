"""The labelled cases of a study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from learnable.core.notes import Note
from learnable.core.panel import Panel


@dataclass(frozen=True)
class Samples:
    """Each sample is a cell of the panel, with a label.

    `table` has a row for each, and at least these columns:

    sample: its position in the table.
    ticker, column: its ticker, and that ticker's column in the panel.
    start, end, row: the first and last time that its features see, and the panel's row at `end`.
    label, label_end: what is to be predicted, and the time at which that is settled.
    """

    table: pd.DataFrame
    panel: Panel
    notes: Sequence[Note] = ()
    # The names of class 0 and class 1, where the data gives them.
    class_names: Sequence[str] = ()
    # The class of each ticker, where it has one class throughout.
    ticker_classes: Mapping[str, int] = field(default_factory=dict)
    # For each year, the universe's members and how many of them have prices.
    members: pd.DataFrame = field(default_factory=pd.DataFrame)
    # Why the tickers are survivors, if they are.
    survivors: str = ""
    # (times, tickers): the closes of the market that features compare with, where that is not the panel itself.
    market: np.ndarray | None = None
    # For the user's own label of a series: 1 if class 1 goes with a rise, -1 if with a fall, and 0 if with neither.
    label_side: int = 0
    # Whether they are of shuffled bars. The user's code has then been checked already, on the real ones.
    is_placebo: bool = False

    @property
    def rows(self) -> np.ndarray:
        """Each sample's row in the panel."""
        return self.table["row"].to_numpy()

    @property
    def columns(self) -> np.ndarray:
        """Each sample's column in the panel."""
        return self.table["column"].to_numpy()
