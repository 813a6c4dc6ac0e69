"""Verdicts, for any metric."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from learnable.config.settings import Statistics
from learnable.splits import PROTOCOLS
from learnable.stats.inference import holm
from learnable.stats.metrics import Metric
from learnable.stats.outcomes import Outcome

POWER = 0.8
LEARNABLE, NOT_SHOWN, IN_PERIOD = "learnable", "not shown", "in-period"


def verdict_table(outcomes: list[Outcome], metric: Metric, statistics: Statistics) -> pd.DataFrame:
    """In the order of `outcomes`. Each protocol's rows, across all series, are one family of tests."""
    rows = pd.DataFrame(
        outcome.key
        | outcome.test(metric, statistics.confidence)._asdict()
        | {"coin_error": outcome.estimate(metric).coin_error, "shortage": outcome.dependence.shortage}
        for outcome in outcomes
    )
    return pd.concat([_judge(family, statistics.alpha) for _, family in rows.groupby("protocol")]).sort_index()


def _judge(family: pd.DataFrame, alpha: float) -> pd.DataFrame:
    listed, adjusted = family["role"] == "variant", holm(family["p_value"])
    out_of_time = PROTOCOLS[family["protocol"].iloc[0]].out_of_time
    verdict = np.where(adjusted < alpha, LEARNABLE, NOT_SHOWN) if out_of_time else np.full(len(family), IN_PERIOD)
    # Holm holds the best row to alpha / rows.
    errors_needed = stdtrit(family["degrees"], 1 - alpha / len(family) / 2) + stdtrit(family["degrees"], POWER)
    edge = errors_needed * np.maximum(family["error"], family["coin_error"])
    return family[["p_value"]].assign(
        p_bonferroni=(family["p_value"] * listed.sum()).clip(upper=1).where(listed),
        p_adjusted=adjusted,
        verdict=verdict,
        detectable_edge=edge.where(verdict == NOT_SHOWN),
        reason=("too little data: " + family["shortage"]).where(family["shortage"] != "", ""),
    )
