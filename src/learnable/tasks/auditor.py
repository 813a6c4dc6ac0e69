"""How a task examines scores that were made elsewhere. It needs no study: no features, no folds and no fits."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from learnable.core.checks import Check
from learnable.core.notes import Note
from learnable.core.panel import Panel
from learnable.core.tables import StudyTables
from learnable.core.variants import Variant
from learnable.data.frames import Loaded
from learnable.models.fits import Fit
from learnable.portfolio.returns import Holdings
from learnable.tasks.common.book_rules import BookRules
from learnable.tasks.examination import Examination

if TYPE_CHECKING:
    from learnable.report.figures.gallery import Drawing


class OutsideScores(NamedTuple):
    panel: Panel
    # A column for each try, and a row for each cell of the panel that has a score.
    values: pd.DataFrame
    rows: np.ndarray
    columns: np.ndarray


class Terms(NamedTuple):
    """How the scores are to be tested."""

    horizon: int
    delay: int
    cost_bps: float
    seed: int
    # The spells of membership, if only members count.
    members: Loaded | None
    # The columns that may take the headline. If none is listed, any may.
    leading: Sequence[str]
    # For a ranking.
    rules: BookRules


class Audited(NamedTuple):
    examination: Examination
    # What was dropped or flagged.
    notes: Sequence[Note]
    # These two may be large, so they are made only if someone asks.
    samples: Callable[[], pd.DataFrame]
    fits: Callable[[], dict[Variant, Fit]]


class Universe(NamedTuple):
    """The tickers that a backtest could have held."""

    # (times, tickers): where each is part of the market.
    counts: np.ndarray
    # Why they are survivors, if they are.
    survivors: str = ""
    # Makes the Check that weights, in the same shape, owe nothing to a list that was made later.
    hindsight: Callable[[np.ndarray], Check | None] | None = None


class Auditor(ABC):
    # The task among whose tries an audit counts.
    task: ClassVar[str]
    # Whether a score is set against those of other tickers on its date, or against its own series' others.
    across_tickers: ClassVar[bool]
    # For the list of what the audit assumed: how the scores are judged, and what a high one means.
    judged: ClassVar[str]
    reading: ClassVar[str]

    @abstractmethod
    def clean(self, prices: pd.DataFrame) -> Loaded:
        """Returns the prices, cleaned as a study of this task would clean them."""

    @abstractmethod
    def panel(self, prices: pd.DataFrame, fields: Sequence[str] = ()) -> Panel:
        """Returns cleaned prices as a panel that has these `fields` too, and refuses more than the task can take."""

    @abstractmethod
    def examine(self, scores: OutsideScores, terms: Terms) -> Audited:
        """Returns the scores set against what happened, ready for the judge."""

    def universe(self, holdings: Holdings, members: Loaded | None) -> Universe:
        """Returns the tickers that a backtest on these prices could have held."""
        return Universe(~np.isnan(holdings.values))

    @abstractmethod
    def drawings(self, study: StudyTables) -> list[Drawing]:
        """Returns the figures to draw."""
