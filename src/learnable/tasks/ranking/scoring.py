"""How well scores rank each date's returns. Arrays are (dates, tickers), with NaN for an absent ticker."""

from functools import partial

import numpy as np
import pandas as pd

from learnable.stats.cross_sections import Sorted, in_chunks
from learnable.stats.metrics import Estimate, Metric
from learnable.tasks.ranking.samples import MIN_TICKERS


def _mean(column: str, rows: pd.DataFrame, units: np.ndarray) -> Estimate:
    values = rows[column].to_numpy()
    return Estimate(values.mean(), (values - values.mean()) / len(values)) if len(values) else Estimate(np.nan, values)


RANK_IC = Metric(
    "rank_ic", "rank IC", 0.0, partial(_mean, "rank_ic"), "{:.3f}", meaning="the rank correlation of score and return"
)
SPREAD = Metric("spread", "spread", 0.0, partial(_mean, "spread"), "{:.2%}")


def date_by_date(scores: np.ndarray, labels: np.ndarray, quantiles: int, held_for: int = 0) -> pd.DataFrame:
    """The rank IC, each quantile's mean label and the spread; NaN on a date that cannot be ranked.

    `turnover` is the share of each side that is replaced since `held_for` dates before.
    """
    ic, means = np.empty(len(scores)), np.empty((len(scores), quantiles))
    weights = np.zeros(scores.shape if held_for else (len(scores), 0), np.float32)
    for rows in in_chunks(scores):
        absent = np.isnan(scores[rows]) | np.isnan(labels[rows])
        by_score, by_label = (Sorted.of(np.where(absent, np.nan, values[rows])) for values in (scores, labels))
        own, earned = by_score.ranks(), by_label.unsort(by_label.ranks()).take(by_score.order)
        scale, count = np.sqrt(np.vecdot(own, own) * np.vecdot(earned, earned)), np.maximum(by_score.present, 1)
        ic[rows] = np.vecdot(own, earned) / np.where((scale > 0) & (count[:, 0] >= MIN_TICKERS), scale, np.nan)
        edges = count * np.linspace(0, 1, quantiles + 1)
        totals = by_score.totals_below(np.where(absent, 0, labels[rows]).take(by_score.order), edges)
        means[rows] = np.diff(totals) * quantiles / count
        if held_for:
            weights[rows] = by_score.long_short(quantiles)
    table = pd.DataFrame(means, columns=range(1, quantiles + 1)).add_prefix("quantile_")
    table = table.assign(rank_ic=ic, spread=means[:, -1] - means[:, 0])
    ranked = np.flatnonzero(~np.isnan(ic))
    if held_for and len(ranked):
        # The book stands until the next date that is ranked.
        earlier = ranked.searchsorted(ranked - held_for, "right") - 1
        traded = [
            np.abs(weights[now] - weights[ranked[then]] * (then >= 0)).sum()
            for now, then in zip(ranked, earlier, strict=True)
        ]
        table.loc[ranked, "turnover"] = np.array(traded, float) / 4
    return table.reindex(columns=[*table.columns.drop("turnover", errors="ignore"), "turnover"])


def without(score_ranks: np.ndarray, known_ranks: np.ndarray) -> np.ndarray:
    """What is left of each date's ranks after a regression on the (signals, dates, tickers) ranks of known signals."""
    present = ~np.isnan(score_ranks)
    design = np.stack([*np.nan_to_num(known_ranks) * present, present], axis=-1)
    own, crossed = np.nan_to_num(score_ranks)[..., None], design.transpose(0, 2, 1)
    left = (own - design @ (np.linalg.pinv(crossed @ design) @ (crossed @ own)))[..., 0]
    # A known signal itself leaves nothing but rounding, and the odd price that was cleaned.
    is_new = np.vecdot(left, left) > 0.02 * np.vecdot(own[..., 0], own[..., 0])
    return np.where(present & is_new[:, None], left, np.nan)
