"""What every kind of backtest provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from learnable.auditing.backtests.priced import Priced
from learnable.core.notes import Note
from learnable.core.tables import Table
from learnable.stats.evidence import Checker

if TYPE_CHECKING:
    from learnable.auditing.backtests.outcomes import BacktestOutcome
    from learnable.auditing.backtests.yardstick import Yardstick


class Backtest(NamedTuple):
    """What one try earned. Each array has a value for each period."""

    name: str
    # Days, counted from 1970. A period runs from the close of one to the close of the other.
    starts: np.ndarray
    ends: np.ndarray
    net: np.ndarray
    gross: np.ndarray
    # The share of the capital that is long, less that which is short. Interest is due on this.
    invested: np.ndarray


class Weights(NamedTuple):
    # The row of the prices' panel at which they begin.
    first: int
    # (closes, tickers): signed shares of the capital.
    values: np.ndarray


class Brought(ABC):
    """A backtest of one kind, as it was read."""

    # Whether its returns hold the interest on its cash, as an account's do.
    includes_interest: ClassVar[bool] = False
    # Whether it is traded here, so that its costs are known apart from its return.
    is_traded_here: ClassVar[bool] = False

    def __init__(self, priced: Priced | None, notes: Sequence[Note]) -> None:
        self.priced = priced
        self.notes = list(notes)
        # How it was understood, for the findings.
        self.assumed: list[str] = []

    @abstractmethod
    def backtests(self, yardstick: Yardstick) -> Iterator[Backtest]:
        """Yields each try."""

    @abstractmethod
    def in_words(self) -> str:
        """Returns what the equity curve is of, as a sentence."""

    def leak_checks(self) -> list[Checker]:
        """Returns the Checks that only this kind has, and that are made of every try."""
        return []

    def edge_checks(self) -> list[Checker]:
        """Returns those that are made only of a try that beats luck."""
        return []

    def weights(self, name: str) -> Weights | None:
        """Returns what a try held of the prices' tickers, if that is known."""
        return None

    def may_be_fitted(self, name: str) -> bool:
        """Returns whether an edge that stops could be that of a model on its training dates. Real ones fade too."""
        return True

    def lacks_dividends(self) -> bool:
        """Returns whether its returns may well lack the dividends of what it holds, long or short."""
        return False

    def columns(self, outcome: BacktestOutcome) -> dict[str, float]:
        """Returns the columns of scores.csv that only this kind has."""
        return {}

    def findings(self, row: pd.Series) -> list[str]:
        """Returns what only this kind has to say of the headline's row of the scores."""
        return []

    def tables(self, name: str) -> dict[str, Table]:
        """Returns the tables that only this kind has. `name` is the headline's."""
        return {}
