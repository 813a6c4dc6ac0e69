"""The prices that go with a backtest, and the market that they make."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.auditing.options import Options
from learnable.auditing.reading import read_members_of
from learnable.core.errors import blaming
from learnable.core.notes import Note
from learnable.core.panel import Panel
from learnable.core.wording import counted
from learnable.data.frames import PRICE_ONLY, Loaded
from learnable.data.growth import Growth
from learnable.portfolio.returns import Holdings
from learnable.tasks.auditor import Auditor, Universe
from learnable.tasks.auditors import auditor_for

# As a share of the price. A larger step between a close and its adjusted one is a split.
_LARGEST_DIVIDEND = 0.1


class Priced(NamedTuple):
    # Cleaned, with a row for each bar.
    prices: pd.DataFrame
    holdings: Holdings
    auditor: Auditor
    universe: Universe
    notes: list[Note]

    @property
    def panel(self) -> Panel:
        return self.holdings.panel

    @property
    def is_price_only(self) -> bool:
        """Whether nothing shows the closes to hold their dividends."""
        return any(note.action == PRICE_ONLY for note in self.notes)

    def valued_by(self, closes: np.ndarray) -> Priced:
        """Returns the prices with a market that moves as these closes do, but for their splits."""
        values = self.holdings.values
        adjusted = values[1:] / values[:-1]
        own = closes[1:] / closes[:-1]
        lacking = np.where(np.abs(own / adjusted - 1) < _LARGEST_DIVIDEND, own / adjusted, 1)
        without_dividends = values.copy()
        without_dividends[1:] *= lacking.cumprod(axis=0)
        return self._replace(holdings=Holdings(self.panel, without_dividends))

    def market(self) -> Growth:
        """Returns the growth of equal parts of the tickers, or of the members among them."""
        return Growth.of_market(self.panel, self.holdings.values, self.universe.counts)

    def market_in_words(self) -> str:
        tickers = self.panel.tickers
        return f"holding {tickers[0]}" if len(tickers) == 1 else f"equal parts of {counted(len(tickers), 'ticker')}"

    def held_alike(self) -> Growth:
        """Returns what could be held with no skill: each of a few tickers, or the market of many."""
        if self.auditor.across_tickers:
            return self.market()
        return Growth.of_tickers(self.panel, self.holdings.values)


def priced(loaded: Loaded, traded: Collection[str], asked: Options) -> Priced:
    """Returns the prices of the tickers that are traded.

    Where those are many, it keeps all: the ones that a strategy went on to pick are no fair market.
    """
    prices, notes = loaded
    auditor = auditor_for(None, len(traded), has_members=asked.members is not None)
    if not auditor.across_tickers:
        prices = prices[prices["ticker"].isin(list(traded))]
        notes = [note for note in notes if note.ticker in ("", *traded)]
    with blaming("prices"):
        prices, faults = auditor.clean(prices)
        holdings = Holdings.of(auditor.panel(prices))
    members = read_members_of(asked, prices)
    notes = [*notes, *faults, *(members.notes if members else [])]
    return Priced(prices, holdings, auditor, auditor.universe(holdings, members), notes)


def in_rows(weights: np.ndarray, first: int, panel: Panel) -> np.ndarray:
    """Returns weights from the `first` row on as an array of the panel's shape, with NaN on its other rows."""
    whole = np.full(panel.closes.shape, np.nan)
    whole[first : first + len(weights)] = weights
    return whole
