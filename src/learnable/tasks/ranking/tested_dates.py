"""The dates that a ranking is tested on, and each look that a variant's scores get on them."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.panel import Panel
from learnable.features.signals import KNOWN_SIGNALS
from learnable.portfolio.returns import Holdings
from learnable.stats.cross_sections import correlations, ranks
from learnable.stats.dependence import Bootstrap, Days
from learnable.stats.metrics import RANK_IC, SPREAD_OF_QUANTILES
from learnable.stats.outcomes import Outcome, against_chance
from learnable.tasks.ranking.by_date import date_by_date, residuals
from learnable.tasks.ranking.settings import MIN_TICKERS, Label

FEWEST_DATES = 24
DELAYS = (0, 1, 2, 5, 10, 21)
HORIZONS = (1, 5, 10, 21, 63)
# The decay is drawn from about this many prices, on dates spread evenly, but from no fewer dates than this.
_DECAY_CELLS = 200_000
_DECAY_DATES = 40


class Without(NamedTuple):
    """How scores do once other signals are taken out of them."""

    # The rank IC and the spread of what is left, with their intervals.
    results: dict[str, float]
    # With each of those signals, by name.
    correlations: dict[str, float]


class Span(NamedTuple):
    """A return to hold the scores against. `by` says which of its two settings is being varied."""

    by: str
    delay: int
    horizon: int


NEXT_DAY = Span("next day", 0, 1)


class TestedDates:
    """Holds what all the variants under one protocol share.

    `rows` gives the panel's row of each tested date, and `dates` always means positions in `rows`. Scores are
    (tested dates, tickers), with NaN for none.
    """

    def __init__(
        self,
        holdings: Holdings,
        rows: np.ndarray,
        label: Label,
        quantiles: int,
        bootstrap: Bootstrap,
        confidence: float,
    ) -> None:
        """`rows` are those of the panel."""
        self.panel = holdings.panel
        self.rows = rows
        self.label = label
        self.quantiles = quantiles
        self.returns = holdings.returns(rows, label.delay, label.horizon)
        # The usual trading days from one date to the next, and how many dates one label spans.
        self.every = round(np.median(np.diff(rows))) if len(rows) > 1 else 1
        self.overlap = math.ceil(label.horizon / self.every)
        self.holdings = holdings
        self._bootstrap = bootstrap
        self._confidence = confidence
        # Dates whose labels mostly overlap add little, so the slower looks leave most of them out.
        self.sampled = np.arange(0, len(rows), max(self.overlap // 3, 1))
        self._dependence: dict[tuple[bytes, bool, bool], Days] = {}
        self._last_ranks: dict[object, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}

    def ranked_rows(
        self, by_date: Mapping[str, np.ndarray], dates: np.ndarray | slice = slice(None), **of_ranked: np.ndarray
    ) -> pd.DataFrame:
        """Returns the rows of `date_by_date` that could be ranked, with further columns that have only those."""
        is_ranked = ~np.isnan(by_date["rank_ic"])
        panel_rows = self.rows[dates][is_ranked]
        columns = {name: values[is_ranked] for name, values in by_date.items()}
        columns |= {"sample": panel_rows, "date": self.panel.times[panel_rows]}
        return pd.DataFrame(columns | of_ranked, copy=False)

    def dependence(self, rows: pd.DataFrame, is_one_bet: bool = False, in_closed_form: bool = False) -> Days:
        """Returns how these ranked dates depend on each other. Variants with the same dates share it."""
        key = (rows["sample"].to_numpy().tobytes(), is_one_bet, in_closed_form)
        if key not in self._dependence:
            bootstrap = self._bootstrap.in_closed_form() if in_closed_form else self._bootstrap
            self._dependence[key] = Days.spaced(
                rows, self.label.horizon, bootstrap, may_drift=False, at_least=FEWEST_DATES, is_one_bet=is_one_bet
            )
        return self._dependence[key]

    @cached_property
    def known_signals(self) -> dict[str, np.ndarray]:
        """Their values on the sampled dates."""
        rows = self.rows[self.sampled]
        return {name: signal.function(self.holdings.values, rows) for name, signal in KNOWN_SIGNALS.items()}

    def without_known_signals(self, scores: np.ndarray) -> Without:
        """Returns whether the scores are new: how they do without momentum, reversal and low volatility."""
        return self._without(scores, self.known_signals)

    def without_low_volatility(self, scores: np.ndarray) -> Without:
        """Returns how the scores do without that one signal."""
        return self._without(scores, {"low_volatility": self.known_signals["low_volatility"]})

    def likings(self, scores: np.ndarray, traits: Mapping[str, np.ndarray]) -> dict[str, float]:
        """Returns the scores' mean rank correlation with each trait, which has a row for each of the sampled dates."""
        some = slice(None, None, len(self.sampled) // _DECAY_DATES + 1)
        own = ranks(scores[self.sampled[some]])
        return {
            name: mean_of_known(correlations(own, ranks(np.where(np.isnan(own), np.nan, trait[some]))))
            for name, trait in traits.items()
        }

    def _without(self, scores: np.ndarray, others: Mapping[str, np.ndarray]) -> Without:
        """Returns how the scores do without the `others`, which have a row for each of the sampled dates."""
        has_scores = _has_scores(scores[self.sampled])
        dates = self.sampled[has_scores]
        own = ranks(scores[dates])
        is_absent = np.isnan(own)

        def on_scored_dates(name: str) -> np.ndarray:
            return others[name][has_scores]

        other_ranks = {
            name: self._ranks_among(name, partial(on_scored_dates, name), dates, is_absent) for name in others
        }
        left = date_by_date(residuals(own, list(other_ranks.values())), self.returns[dates], self.quantiles)
        rows = self.ranked_rows(left, dates)
        outcome = Outcome({}, rows, self.dependence(rows))
        results = {}
        for metric in (RANK_IC, SPREAD_OF_QUANTILES):
            (test,) = against_chance([outcome], metric, self._confidence)
            results[metric.name] = outcome.estimate(metric).value
            results[f"{metric.name}_low"] = test.low
            results[f"{metric.name}_high"] = test.high
        return Without(results, {name: mean_of_known(correlations(own, other)) for name, other in other_ranks.items()})

    def decay(self, scores: np.ndarray) -> dict[Span, float]:
        """Returns the rank IC at other delays and horizons."""
        spans = [Span("delay", delay, self.label.horizon) for delay in DELAYS]
        spans.append(NEXT_DAY)
        spans += [Span("horizon", self.label.delay, horizon) for horizon in HORIZONS]
        return self.rank_ics(scores, spans)

    def rank_ics(self, scores: np.ndarray, spans: list[Span], is_quick: bool = False) -> dict[Span, float]:
        """Returns the rank IC with each of these returns, on a sample of the dates. A quick look takes the fewest."""
        scored = np.flatnonzero(np.count_nonzero(~np.isnan(scores), axis=1) >= MIN_TICKERS)
        most_dates = _DECAY_DATES if is_quick else max(_DECAY_CELLS // scores.shape[1], _DECAY_DATES)
        dates = scored[:: len(scored) // most_dates + 1]
        own = ranks(scores[dates])
        is_absent = np.isnan(own)
        rank_ics = {}
        for span in spans:
            returns = partial(self.holdings.returns, self.rows[dates], span.delay, span.horizon)
            rank_ics[span] = mean_of_known(correlations(own, self._ranks_among(span, returns, dates, is_absent)))
        return rank_ics

    def _ranks_among(
        self, name: object, values: Callable[[], np.ndarray], dates: np.ndarray, is_absent: np.ndarray
    ) -> np.ndarray:
        """Returns the values' ranks among the tickers that have a score.

        Many variants have scores in the same cells, so the last ranks of each name are kept for the next.
        """
        if name in self._last_ranks:
            last_dates, last_absent, last_ranks = self._last_ranks[name]
            if np.array_equal(last_dates, dates) and np.array_equal(last_absent, is_absent):
                return last_ranks
        ranked = ranks(np.where(is_absent, np.nan, values()))
        self._last_ranks[name] = (dates, is_absent, ranked)
        return ranked


def placed(values: np.ndarray, rows: np.ndarray, columns: np.ndarray, dates: np.ndarray, panel: Panel) -> np.ndarray:
    """Returns the values of these cells of the panel as (dates, tickers). `dates` are the rows that are wanted."""
    # A spare last row takes the values of all other dates.
    positions = np.full(len(panel.times), len(dates), np.int32)
    positions[dates] = np.arange(len(dates))
    table = np.full((len(dates) + 1, len(panel.tickers)), np.nan)
    table[positions[rows], columns] = values
    return table[:-1]


def _has_scores(scores: np.ndarray) -> np.ndarray:
    """Returns which dates have any."""
    return ~np.isnan(scores).all(axis=1)


def mean_of_known(values: np.ndarray) -> float:
    """Returns the mean of the values that are not NaN, and NaN if there are none."""
    known = values[~np.isnan(values)]
    return known.mean() if len(known) else np.nan
