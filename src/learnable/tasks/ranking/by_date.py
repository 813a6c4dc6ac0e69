"""How well scores rank each date's returns. Arrays are (dates, tickers), with NaN for an absent ticker."""

import numpy as np

from learnable.core.threads import side_by_side
from learnable.portfolio.weights import long_short
from learnable.stats.cross_sections import Sorted, in_chunks
from learnable.tasks.ranking.settings import MIN_TICKERS

# Scores that keep less than this share of their variance, once others are taken out, are those others.
_LEAST_SHARE_LEFT = 0.02


def date_by_date(
    scores: np.ndarray, returns: np.ndarray, quantiles: int, weights: np.ndarray | None = None
) -> dict[str, np.ndarray]:
    """Returns each date's mean return by quantile, its spread, and its rank IC, which is NaN if it cannot be ranked.

    Given an array for `weights`, it fills that with each date's long-short book, since the sorting is the same.
    """
    rank_ic = np.empty(len(scores))
    means = np.empty((len(scores), quantiles))

    def fill(dates: slice) -> None:
        is_absent = np.isnan(scores[dates]) | np.isnan(returns[dates])
        by_score = Sorted.of(np.where(is_absent, np.nan, scores[dates]))
        by_return = Sorted.of(np.where(is_absent, np.nan, returns[dates]))
        rank_ic[dates] = _rank_correlations(by_score, by_return)
        returns_by_score = np.where(is_absent, 0, returns[dates]).take(by_score.order)
        means[dates] = _quantile_means(by_score, returns_by_score, quantiles)
        if weights is not None:
            weights[dates] = long_short(by_score, quantiles)

    side_by_side(fill, in_chunks(scores), scores.size)
    columns = {f"quantile_{number}": mean for number, mean in enumerate(means.T, start=1)}
    return columns | {"rank_ic": rank_ic, "spread": means[:, -1] - means[:, 0]}


def _rank_correlations(first: Sorted, second: Sorted) -> np.ndarray:
    """Returns Spearman's correlation on each date, and NaN with too few tickers or where all are tied."""
    first_ranks = first.ranks()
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
