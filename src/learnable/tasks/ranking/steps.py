"""A ranking's books as one portfolio, which is valued each time that a new book is bought."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from learnable.portfolio.track_record import TrackRecord
from learnable.stats.alpha import FACTOR, INTEREST
from learnable.tasks.common.tear_sheet import Held
from learnable.tasks.ranking.books import Books
from learnable.tasks.ranking.tested_dates import TestedDates


class Steps:
    """A step runs from the purchase of one date's book to that of the next, or to its own sale if that is sooner.

    Where books overlap, the capital is shared among those that are open.
    """

    def __init__(self, dates: TestedDates, books: Books) -> None:
        self._dates = dates
        self._books = books
        label = dates.label
        self._starts = dates.rows + label.delay
        next_starts = np.append(self._starts[1:], self._starts[-1] + dates.every)
        self._ends = self._starts + label.horizon
        if dates.overlap > 1:
            self._ends = np.minimum(self._ends, next_starts)
        # By its age in steps, a book's share of the capital. The oldest is open for only part of a step.
        open_at_once = max(label.horizon / dates.every, 1)
        self._shares = (open_at_once - np.arange(dates.overlap)).clip(max=1) / open_at_once

    @cached_property
    def _returns(self) -> np.ndarray:
        """(steps, tickers), with 0 for none."""
        return np.nan_to_num(self._books.earned_between(self._starts, self._ends), copy=False)

    @cached_property
    def _factors(self) -> dict[str, np.ndarray]:
        return {
            name: np.nan_to_num(values)
            for name, values in self._books.factors_between(self._starts, self._ends).items()
        }

    def record(self, weights: np.ndarray, ranked: np.ndarray, costs: np.ndarray) -> TrackRecord:
        """Returns the record of the books of the dates that could be `ranked`, which cost so much to open."""
        steps = _steps_of(ranked)
        gross = np.zeros(len(weights))
        for age, share in enumerate(self._shares[: len(weights)]):
            gross[age:] += share * np.vecdot(weights[: len(weights) - age], self._returns[age:])
        paid = np.zeros(len(weights))
        paid[ranked] = costs * self._shares[0]
        interest = 0.0
        if INTEREST in self._factors:
            invested = np.convolve(weights.sum(axis=1), self._shares)[: len(weights)]
            interest = (invested * self._factors[INTEREST])[steps]
        times = self._dates.panel.times[self._ends[steps]]
        return TrackRecord(
            times, self._books.bars_a_year / self._dates.every, (gross - paid)[steps], gross[steps], interest
        )

    def with_benchmark(self, record: TrackRecord, scores: np.ndarray, ranked: np.ndarray) -> TrackRecord:
        """Returns the record with the market of its scored stocks, and with any factors."""
        steps = _steps_of(ranked)
        # A date that could not be ranked keeps the stocks of the last one that could.
        last_ranked = ranked[ranked.searchsorted(np.arange(len(scores))[steps], "right") - 1]
        market = np.vecdot(self._books.market_weights(scores)[last_ranked], self._returns[steps])
        factors = {name: values[steps] for name, values in self._factors.items()}
        interest = factors.pop(INTEREST, 0.0)
        named = {name.removeprefix(FACTOR): own for name, own in factors.items()}
        if "market" in named:
            # The two markets are so alike that only their difference can be told apart.
            named["its stocks over the market"] = market - interest - named["market"]
        else:
            named = {"its stocks": market - interest} | named
        return replace(record, benchmark=market, benchmark_interest=interest, factors=named)

    def held(self, scores: np.ndarray, ranked: np.ndarray) -> Held | None:
        """Returns each ranked date's book, with its stocks' groups.

        Without groups there is nothing to show, since each side of a book always adds up to the same.
        """
        groups = self._books.traits.groups
        if groups is None or self._books.rules.groups is None:
            return None
        times = self._dates.panel.times[self._starts[ranked]]
        weights = self._books.weights(scores)
        return Held(times, weights[ranked], groups[ranked], self._books.rules.groups.names)


def _steps_of(ranked: np.ndarray) -> slice:
    return slice(ranked[0], ranked[-1] + 1) if len(ranked) else slice(0)
