"""How well scores rank each date's returns, and what trading them earns.

Arrays are (dates, tickers), with NaN for an absent ticker.
"""

from typing import NamedTuple

import numpy as np

from learnable.core.threads import side_by_side
from learnable.portfolio.weights import by_rank, long_short
from learnable.stats.cross_sections import Sorted, in_chunks
from learnable.tasks.ranking.settings import MIN_TICKERS

# Scores that keep less than this share of their variance, once others are taken out, are those others.
_LEAST_SHARE_LEFT = 0.02
# If returns shift in step with the ranks, a book that earns 1 has a rank IC of 1.5 times the returns' mean density.
# That density is about 0.38 over their interquartile range, with fat tails or without.
_RANK_IC_A_UNIT = 1.5 * 0.38


class Weights(NamedTuple):
    """Each date's two books: the one by rank, which decides, and the top quantile against the bottom one."""

    by_rank: np.ndarray
    of_quantiles: np.ndarray


def date_by_date(
    scores: np.ndarray, returns: np.ndarray, quantiles: int, weights: Weights | None = None
) -> dict[str, np.ndarray]:
    """Returns each date's mean return by quantile, its spread, and its rank IC, which is NaN if it cannot be ranked.

    Given arrays for `weights`, it fills them too, since the sorting is the same.
    """
    rank_ic = np.empty(len(scores))
    middle_half = np.empty(len(scores))
    means = np.empty((len(scores), quantiles))

    def fill(dates: slice) -> None:
        is_absent = np.isnan(scores[dates]) | np.isnan(returns[dates])
        by_score = Sorted.of(np.where(is_absent, np.nan, scores[dates]))
        by_return = Sorted.of(np.where(is_absent, np.nan, returns[dates]))
        score_ranks = by_score.ranks()
        rank_ic[dates] = _rank_correlations(by_score, score_ranks, by_return)
        known_returns = np.where(is_absent, 0, returns[dates])
        means[dates] = _quantile_means(by_score, known_returns.take(by_score.order), quantiles)
        quartiles = np.take_along_axis(by_return.order, by_return.present * [1, 3] // 4, axis=1)
        middle_half[dates] = np.ptp(known_returns.take(quartiles), axis=1)
        if weights is not None:
            weights.by_rank[dates] = by_score.unsort(by_rank(score_ranks))
            weights.of_quantiles[dates] = long_short(by_score, quantiles)

    side_by_side(fill, in_chunks(scores), scores.size)
    columns = {f"quantile_{number}": mean for number, mean in enumerate(means.T, start=1)}
    # A date on which most stocks stand still has no range to go by.
    usual = middle_half > 0
    edge_a_unit = np.mean(_RANK_IC_A_UNIT / middle_half[usual]) if usual.any() else np.nan
    return columns | {
        "rank_ic": rank_ic,
        "spread": means[:, -1] - means[:, 0],
        "edge_a_unit": np.full(len(scores), edge_a_unit),
    }


def book_returns(
    weights: np.ndarray, scores: np.ndarray, earned: np.ndarray, sizes: np.ndarray | None = None
) -> dict[str, np.ndarray]:
    """Returns what each date's book earns, and the market of its scored stocks. Those count alike, or by `sizes`.

    `own_variance` is the variance that the book would have if its stocks had only the market in common. The
    stocks' own moves also add `market_noise` to the variance of their mean, and `shared_noise` to its covariance with
    the book.
    """
    names = ("gross", "invested", "market", "own_variance", "market_noise", "shared_noise")
    columns = {name: np.empty(len(scores)) for name in names}

    def fill(dates: slice) -> None:
        is_absent = np.isnan(scores[dates]) | np.isnan(earned[dates])
        returns = np.where(is_absent, 0, earned[dates])
        shares = shares_of_market(is_absent, None if sizes is None else sizes[dates])
        market = np.vecdot(shares, returns)
        np.subtract(returns, market[:, None], out=returns, where=~is_absent)
        weighted = returns * weights[dates]
        in_the_market = returns * shares
        # It is 0 or 1, but for rounding.
        invested = weights[dates].sum(axis=1).round(3)
        columns["gross"][dates] = weighted.sum(axis=1) + invested * market
        columns["invested"][dates] = invested
        columns["market"][dates] = market
        columns["own_variance"][dates] = np.vecdot(weighted, weighted)
        columns["market_noise"][dates] = np.vecdot(in_the_market, in_the_market)
        columns["shared_noise"][dates] = np.vecdot(weighted, in_the_market)

    side_by_side(fill, in_chunks(scores), scores.size)
    return columns


def shares_of_market(is_absent: np.ndarray, sizes: np.ndarray | None) -> np.ndarray:
    """Returns each stock's share of its date's market."""
    parts = (~is_absent).astype(np.float32) if sizes is None else np.where(is_absent, 0, sizes)
    parts /= np.maximum(parts.sum(axis=1, keepdims=True), 1e-30)
    return parts


def _rank_correlations(first: Sorted, first_ranks: np.ndarray, second: Sorted) -> np.ndarray:
    """Returns Spearman's correlation on each date, and NaN with too few tickers or where all are tied."""
    # Both in the order of the first.
    second_ranks = second.unsort(second.ranks()).take(first.order)
    scale = np.sqrt(np.vecdot(first_ranks, first_ranks) * np.vecdot(second_ranks, second_ranks))
    can_be_ranked = (scale > 0) & (first.present[:, 0] >= MIN_TICKERS)
    return np.vecdot(first_ranks, second_ranks) / np.where(can_be_ranked, scale, np.nan)


def _quantile_means(by_score: Sorted, returns_by_score: np.ndarray, quantiles: int) -> np.ndarray:
    """Returns (dates, quantiles): the mean return in each. A stock on an edge is shared between its two sides."""
    count = np.maximum(by_score.present, 1)
    edges = count * np.linspace(0, 1, quantiles + 1)
    return np.diff(by_score.totals_below(returns_by_score, edges)) * quantiles / count


def residuals(score_ranks: np.ndarray, other_ranks: list[np.ndarray]) -> np.ndarray:
    """Returns what is left of each date's ranks after a regression on those of other signals.

    A date is NaN throughout if next to nothing is left of it.
    """
    is_present = ~np.isnan(score_ranks)
    own = np.where(is_present, score_ranks, 0)
    # (dates, signals and a constant, tickers)
    design = np.stack([*(np.where(np.isnan(other), 0, other) for other in other_ranks), is_present], axis=1)
    # Least squares, for all the dates at once.
    slopes = np.linalg.pinv(design @ design.mT) @ (design @ own[..., None])
    left = own - (slopes.mT @ design)[:, 0]
    # A known signal itself leaves nothing but rounding, and the odd price that was cleaned.
    is_new = np.vecdot(left, left) > _LEAST_SHARE_LEFT * np.vecdot(own, own)
    return np.where(is_present & is_new[:, None], left, np.nan)
