"""Tests and trades one variant's scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.variants import Variant
from learnable.models.fits import FoldFit
from learnable.portfolio.portfolio import BASIS_POINT, trade
from learnable.tasks.examination import VariantOutcome, in_period
from learnable.tasks.ranking.by_date import date_by_date
from learnable.tasks.ranking.settings import MIN_TICKERS
from learnable.tasks.ranking.tested_dates import Span, TestedDates, Without

# To replace both sides of a book in full, each is sold once and bought once.
_TRADED_IN_A_FULL_CHANGE = 4


class Scored(NamedTuple):
    """One variant's scores."""

    variant: Variant
    dates: TestedDates
    # Gives them as (dates, tickers). They are large, so they are made when they are needed and not kept.
    scores: Callable[[], np.ndarray]
    # How many samples were to be scored.
    samples: int
    folds: Sequence[FoldFit] = (FoldFit(),)
    # The first test date of each fold, if it was fitted.
    test_starts: Sequence[pd.Timestamp] = ()


@dataclass(eq=False, kw_only=True)
class RankingOutcome(VariantOutcome):
    """Its rows are the dates that could be ranked: the columns of `date_by_date`, `turnover` and `spread_net`."""

    scored: Scored
    # How many test samples count, and how many do not, by cause.
    sample_counts: dict[str, int]
    break_even_bps: float
    novelty: Without
    decay: dict[Span, float]


def outcome_of(scored: Scored, cost_bps: float) -> RankingOutcome:
    """Returns all that is measured of one variant."""
    dates = scored.dates
    scores = scored.scores()
    by_date, break_even_bps = _ranked_and_traded(scores, dates, cost_bps)
    rows, dependence = dates.ranked_rows(by_date)
    return RankingOutcome(
        key=scored.variant._asdict(),
        rows=rows,
        dependence=dependence,
        in_period=in_period(scored.variant.protocol),
        folds=scored.folds,
        scored=scored,
        sample_counts=_sample_counts(scores, scored, ~np.isnan(by_date["rank_ic"])),
        break_even_bps=break_even_bps,
        novelty=dates.without_known_signals(scores),
        decay=dates.decay(scores),
    )


def _ranked_and_traded(scores: np.ndarray, dates: TestedDates, cost_bps: float) -> tuple[dict[str, np.ndarray], float]:
    """Returns each date's results, and the cost at which trading them all breaks even."""
    weights = np.empty(scores.shape, np.float32)
    by_date = date_by_date(scores, dates.returns, dates.quantiles, weights)
    ranked = np.flatnonzero(~np.isnan(by_date["rank_ic"]))
    # A book stands until its label is settled, so each replaces the one from `overlap` dates before. If that date
    # could not be ranked, it replaces the last one before it. The first books replace none, which is -1.
    opened_by = ranked - dates.overlap
    replaces = ranked.searchsorted(opened_by, "right") - 1
    if len(ranked) < len(weights):
        weights = weights[ranked]
    # What a book earns is the spread between its two sides.
    gross = by_date["spread"][ranked]
    portfolio = trade(weights, gross, cost_bps * BASIS_POINT, compounds=False, replaces=replaces)
    for name, values in {"turnover": portfolio.traded / _TRADED_IN_A_FULL_CHANGE, "spread_net": portfolio.net}.items():
        by_date[name] = np.full(len(scores), np.nan, values.dtype)
        by_date[name][ranked] = values
    return by_date, portfolio.break_even_bps()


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
