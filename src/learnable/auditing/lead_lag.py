"""How the scores go with the returns before and after their dates. It is for diagnosis, and proves no skill."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.auditing.levels import prices_around
from learnable.auditing.matching import Matched
from learnable.data.arrays import codes_of, look_up
from learnable.stats.cross_sections import rank_within

# Day 0 is the return up to the close of the score's date.
DAYS = range(-5, 22)
SPANS = (5, 10, 21, 63, 126, 252)
# No honest score has a rank correlation this high with a later return.
BEYOND_BELIEF = 0.25
# A correlation below this is of no interest, however sure.
_LEAST_CORRELATION = 0.02
_MOST_DATES = 400
_MOST_ROWS = 60_000
_ROWS_AT_ONCE = 2000


class LaterReturn(NamedTuple):
    # Follows "the return".
    which: str
    correlation: float
    is_beyond_belief: bool


class LeadLag(NamedTuple):
    """Rank correlations of each column of scores with returns around its dates."""

    # (columns of scores, DAYS): with one day's return.
    daily: pd.DataFrame
    # With the return over the horizon: the one `before` the last, the `last`, which ends on the date, and the `next`.
    spans: pd.DataFrame
    # (columns, SPANS): with the return over that many days after the date, which shows a leaked target of any horizon.
    ahead: pd.DataFrame
    spacing: int
    # Of each column, what luck gives: the standard error of a correlation with one day's return.
    noise: pd.Series

    def table(self) -> pd.DataFrame:
        """Returns the daily correlations, with a row for each column and day."""
        table = self.daily.rename_axis(index="features", columns="day").stack()
        return table.rename("rank_correlation").reset_index()

    def later_returns(self) -> dict[str, LaterReturn]:
        """Returns, for each column, the later return that it goes with most. One that is beyond belief comes first."""
        days = self.daily.loc[:, 1:].rename(columns=lambda day: f"of day {day}")
        later = days.join(self.ahead.rename(columns=lambda span: f"over the {span} days")).dropna(how="all")
        # Returns over many days overlap, which leaves luck more room.
        errors = [3] * days.shape[1] + [max(3, 2 * math.sqrt(span / self.spacing)) for span in SPANS]
        sizes = later.abs().fillna(0).to_numpy()
        is_beyond = sizes > BEYOND_BELIEF + np.outer(self.noise[later.index], errors)
        # No correlation is over 1.
        strongest = np.where(is_beyond, 1 + sizes, sizes).argmax(axis=1)
        return {
            name: LaterReturn(later.columns[column], later.iat[row, column], bool(is_beyond[row, column]))
            for row, (name, column) in enumerate(zip(later.index, strongest, strict=True))
        }

    def seems_misdated(self, overlap: int) -> pd.Index:
        """Returns the columns that go with the return that ends on their date, and with neither of its neighbours."""
        last = self.spans["last"]
        luck = (4 * self.noise * math.sqrt(overlap)).clip(lower=_LEAST_CORRELATION)
        neighbours = self.spans[["before", "next"]].abs().max(axis=1)
        return last.index[(last > luck) & (last > 2 * neighbours)]

    def has_its_edge_on_the_next_day(self) -> pd.Index:
        """Returns the columns that go with the next day's return far more than with the rest of that week's."""
        first = self.daily[1]
        rest = self.daily.loc[:, 2:5].mean(axis=1)
        luck = (4 * self.noise).clip(lower=_LEAST_CORRELATION)
        return first.index[(first > luck) & (first > 3 * rest)]


def lead_lag(matched: Matched, prices: pd.DataFrame, horizon: int, across_tickers: bool) -> LeadLag:
    """Returns the correlations of a sample of the scores. Ranks are within each date, or else within each series."""
    sample = _sample(matched, across_tickers)
    codes = codes_of(prices["ticker"])
    groups = matched.days[sample] if across_tickers else codes[matched.rows[sample]]
    order = np.argsort(groups, kind="stable")
    sample = sample[order]
    groups = groups[order]

    # Each period is the day of the close that it starts from, and of the one that it ends on.
    daily = [(day - 1, day) for day in DAYS]
    spans = {"before": (-2 * horizon, -horizon), "last": (-horizon, 0), "next": (0, horizon)}
    ahead = [(0, span) for span in SPANS]
    growth = _growth(prices, matched.rows[sample], [*daily, *spans.values(), *ahead])

    score_ranks = rank_within(groups, matched.values.take(sample).to_numpy())
    scores_ranked = np.isfinite(score_ranks).sum(axis=0, dtype=np.float32)
    correlations = _correlations(score_ranks, rank_within(groups, growth))
    of_daily, of_spans, of_ahead = np.split(correlations, [len(daily), len(daily) + len(spans)], axis=1)
    names = matched.values.columns
    return LeadLag(
        daily=pd.DataFrame(of_daily, names, DAYS),
        spans=pd.DataFrame(of_spans, names, list(spans)),
        ahead=pd.DataFrame(of_ahead, names, SPANS),
        spacing=matched.spacing,
        noise=pd.Series(1 / np.sqrt(scores_ranked.clip(1)), names),
    )


def _sample(matched: Matched, across_tickers: bool) -> np.ndarray:
    """Returns the positions of the scores to look at. For a ranking they share few dates, so that each has many."""
    if across_tickers:
        scored = matched.scored_days()
        is_sampled = np.zeros(len(matched.calendar), bool)
        is_sampled[scored[:: len(scored) // _MOST_DATES + 1]] = True
        sample = np.flatnonzero(look_up(is_sampled, matched.days))
    else:
        sample = np.arange(len(matched.rows))
    if len(sample) > _MOST_ROWS:
        sample = np.sort(np.random.default_rng(0).choice(sample, _MOST_ROWS, replace=False))
    return sample


def _growth(prices: pd.DataFrame, rows: np.ndarray, periods: list[tuple[int, int]]) -> np.ndarray:
    """Returns a (rows, periods) array of the close that ends each period over the one that it starts from."""
    days = sorted({day for period in periods for day in period})
    starts = [days.index(start) for start, _ in periods]
    ends = [days.index(end) for _, end in periods]
    growth = np.empty((len(rows), len(periods)))
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        block = slice(first, first + _ROWS_AT_ONCE)
        closes = prices_around(prices, "adj_close", rows[block], days)
        growth[block] = closes[:, ends] / closes[:, starts]
    return growth


def _correlations(scores: np.ndarray, returns: np.ndarray) -> np.ndarray:
    """Returns the correlation of each column of centred ranks with each of the others, over the rows that both have."""
    has_score = np.isfinite(scores).astype(np.float32)
    has_return = np.isfinite(returns).astype(np.float32)
    scores = np.where(has_score, scores, 0)
    returns = np.where(has_return, returns, 0)
    score_squares = (scores**2).T @ has_return
    return_squares = has_score.T @ returns**2
    scale = np.sqrt(score_squares * return_squares, dtype=float)
    return scores.T @ returns / np.where(scale > 0, scale, np.nan)
