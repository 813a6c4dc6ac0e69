"""How the scores go with the returns before and after their dates. It is for diagnosis, and proves no skill."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.auditing.levels import shifted
from learnable.auditing.matching import Matched
from learnable.stats.cross_sections import rank_within

# Day 0 is the return up to the close of the score's date.
DAYS = range(-5, 22)
SPANS = (5, 10, 21, 63, 126, 252)
BEYOND_BELIEF = 0.25
_DATES, _ROWS = 400, 60_000


class LaterReturn(NamedTuple):
    # Follows "the return".
    which: str
    correlation: float
    is_beyond_belief: bool


class LeadLag(NamedTuple):
    # (columns of scores, DAYS): rank correlations with one day's return.
    daily: pd.DataFrame
    # With the return over the horizon: the one `before` the last, the `last`, which ends on the date, and the `next`.
    spans: pd.DataFrame
    # (columns, SPANS): with the return over that many days after the date, which shows a leaked target of any horizon.
    ahead: pd.DataFrame
    spacing: int
    # Of each column, what luck gives: the standard error of a correlation with one day's return.
    noise: pd.Series

    def table(self) -> pd.DataFrame:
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
        """The columns that go with the return that ends on their date, and with neither of its neighbours."""
        last, luck = self.spans["last"], (4 * self.noise * math.sqrt(overlap)).clip(lower=0.02)
        return last.index[(last > luck) & (last > 2 * self.spans[["before", "next"]].abs().max(axis=1))]

    def has_its_edge_on_the_next_day(self) -> pd.Index:
        first, rest = self.daily[1], self.daily.loc[:, 2:5].mean(axis=1)
        return first.index[(first > (4 * self.noise).clip(lower=0.02)) & (first > 3 * rest)]


def lead_lag(matched: Matched, prices: pd.DataFrame, horizon: int, across_tickers: bool) -> LeadLag:
    """Ranks are within each date for a ranking, else within each series. Of many scores it takes a sample."""
    some, codes = np.arange(len(matched.rows)), prices["ticker"].cat.codes.to_numpy()
    if across_tickers:
        scored = np.flatnonzero(np.bincount(matched.days))
        some = some[np.isin(matched.days, scored[:: len(scored) // _DATES + 1], kind="table")]
    if len(some) > _ROWS:
        some = np.sort(np.random.default_rng(0).choice(some, _ROWS, replace=False))
    groups = matched.days[some] if across_tickers else codes[matched.rows[some]]
    order = np.argsort(groups, kind="stable")
    some, groups = some[order], groups[order]
    spans = {"before": (-2 * horizon, -horizon), "last": (-horizon, 0), "next": (0, horizon)}
    ends = [*((day - 1, day) for day in DAYS), *spans.values(), *((0, span) for span in SPANS)]
    closes = {day: shifted(prices, "adj_close", matched.rows[some], day) for day in set(np.ravel(ends).tolist())}
    returns = rank_within(groups, np.column_stack([closes[end] / closes[start] for start, end in ends]))
    scores = rank_within(groups, matched.values.to_numpy()[some])
    has_score, has_return = (np.isfinite(values).astype(np.float32) for values in (scores, returns))
    scores, returns = np.nan_to_num(scores), np.nan_to_num(returns)
    scale = np.sqrt(((scores**2).T @ has_return) * (has_score.T @ returns**2), dtype=float)
    table, names = scores.T @ returns / np.where(scale > 0, scale, np.nan), matched.values.columns
    return LeadLag(
        pd.DataFrame(table[:, : len(DAYS)], names, DAYS),
        pd.DataFrame(table[:, len(DAYS) : -len(SPANS)], names, list(spans)),
        pd.DataFrame(table[:, -len(SPANS) :], names, SPANS),
        matched.spacing,
        pd.Series(1 / np.sqrt(has_score.sum(axis=0).clip(1)), names),
    )
