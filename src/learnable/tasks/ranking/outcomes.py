"""Tests and trades one variant's scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.variants import Variant
from learnable.data.arrays import day_numbers
from learnable.models.fits import FoldFit
from learnable.portfolio.track_record import TrackRecord
from learnable.tasks.examination import VariantOutcome, in_period
from learnable.tasks.ranking.books import Books
from learnable.tasks.ranking.by_date import Weights, date_by_date
from learnable.tasks.ranking.settings import MIN_TICKERS
from learnable.tasks.ranking.steps import Steps
from learnable.tasks.ranking.tested_dates import NEXT_DAY, Span, TestedDates, Without

# To replace both sides of a book in full, each is sold once and bought once.
_TRADED_IN_A_FULL_CHANGE = 4


class Measures(NamedTuple):
    """All that a verdict and its row of the scores need of one variant. It is small, as the scores are not."""

    # As those of a `RankingOutcome`.
    rows: pd.DataFrame
    is_one_bet: bool
    sample_counts: dict[str, int]
    break_even_bps: float
    record: TrackRecord
    next_day_rank_ic: float


class Scored(NamedTuple):
    """One variant's scores."""

    variant: Variant
    dates: TestedDates
    books: Books
    steps: Steps
    # Gives them as (dates, tickers). They are large, so they are made when they are needed and not kept.
    scores: Callable[[], np.ndarray]
    # How many samples were to be scored.
    samples: int
    folds: Sequence[FoldFit] = (FoldFit(),)
    # The first test date of each fold, if it was fitted.
    test_starts: Sequence[pd.Timestamp] = ()
    is_one_of_many: bool = False
    # If an earlier stage has taken them.
    measures: Measures | None = None


class Details(NamedTuple):
    novelty: Without
    decay: dict[Span, float]


@dataclass(eq=False, kw_only=True)
class RankingOutcome(VariantOutcome):
    """Its rows are the dates that could be ranked.

    They have the columns of `date_by_date`, and those of the book that decides. The book of quantiles adds its
    `turnover`, and what it earns at prices that could be had: `spread_gross` and `spread_net`.
    """

    scored: Scored
    # Why the tickers are survivors, if they are.
    survivors: str
    # How many test samples count, and how many do not, by cause.
    sample_counts: dict[str, int]
    break_even_bps: float
    record: TrackRecord
    next_day_rank_ic: float

    @cached_property
    def details(self) -> Details:
        """The slower looks, which no verdict needs."""
        scores = self.scored.scores()
        return Details(self.scored.dates.without_known_signals(scores), self.scored.dates.decay(scores))


def outcome_of(scored: Scored, survivors: str) -> RankingOutcome:
    """Returns one variant's test rows, ready for the judge."""
    measures = scored.measures or measure(scored)
    return RankingOutcome(
        key=scored.variant._asdict(),
        rows=measures.rows,
        dependence=scored.dates.dependence(measures.rows, measures.is_one_bet, scored.is_one_of_many),
        in_period=in_period(scored.variant.protocol),
        folds=scored.folds,
        is_one_of_many=scored.is_one_of_many,
        row_ids=day_numbers(measures.rows["date"].to_numpy()),
        scored=scored,
        survivors=survivors,
        sample_counts=measures.sample_counts,
        break_even_bps=measures.break_even_bps,
        record=measures.record,
        next_day_rank_ic=measures.next_day_rank_ic,
    )


def measure(scored: Scored) -> Measures:
    """Returns how the scores rank each date, and what their books earn."""
    dates = scored.dates
    books = scored.books
    scores = scored.scores()
    weights = Weights(*np.empty((2, *scores.shape), np.float32))
    by_date = date_by_date(scores, dates.returns, dates.quantiles, weights)
    deciding = weights.by_rank if books.rules.book.is_by_rank else books.weights(scores)
    by_date |= books.returns(deciding, scores)
    by_date["spread_gross"] = books.spread(weights.of_quantiles)
    is_ranked = ~np.isnan(by_date["rank_ic"])
    ranked = np.flatnonzero(is_ranked)
    deciding[~is_ranked] = 0
    traded = books.trade(deciding, by_date["gross"], ranked)
    of_quantiles = books.trade(weights.of_quantiles, by_date["spread_gross"], ranked)
    of_trading = {
        "cost": traded.costs,
        "turnover": of_quantiles.traded / _TRADED_IN_A_FULL_CHANGE,
        "spread_net": of_quantiles.net,
    }
    rows = dates.ranked_rows(by_date, **of_trading)
    return Measures(
        rows=rows,
        is_one_bet=books.is_one_bet(deciding, rows),
        sample_counts=_sample_counts(scores, scored, is_ranked),
        break_even_bps=of_quantiles.break_even_bps(),
        record=scored.steps.record(deciding, ranked, traded.costs),
        next_day_rank_ic=dates.rank_ics(scores, [NEXT_DAY], is_quick=scored.is_one_of_many)[NEXT_DAY],
    )


def _sample_counts(scores: np.ndarray, scored: Scored, is_ranked: np.ndarray) -> dict[str, int]:
    has_score = ~np.isnan(scores)
    with_score = np.count_nonzero(has_score)
    bought = np.count_nonzero(has_score & ~np.isnan(scored.dates.returns), axis=1)
    has_too_few = bought < MIN_TICKERS
    return {
        "n_test": bought[is_ranked].sum(),
        "no_score": scored.samples - with_score,
        "not_bought": with_score - bought.sum(),
        "too_few_tickers": bought[has_too_few].sum(),
        "all_tied": bought[~has_too_few & ~is_ranked].sum(),
    }
