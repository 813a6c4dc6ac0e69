"""Verdicts, for any metric."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from learnable.config.sections import Statistics
from learnable.splits import PROTOCOLS
from learnable.stats.metrics import Metric
from learnable.stats.outcomes import Outcome
from learnable.stats.stepdown import step_down

POWER = 0.8
LEARNABLE, SUSPECT, LABEL_ONLY, NOT_SHOWN, IN_PERIOD = "learnable", "suspect", "label only", "not shown", "in-period"
# Among several series, a study's headline goes to the first of these that any has.
BY_INTEREST = [LEARNABLE, SUSPECT, LABEL_ONLY, NOT_SHOWN, IN_PERIOD]


class Criteria(NamedTuple):
    score: Metric
    # For a forecast of returns: what must pass too, and the score whose interval is beyond belief.
    spread: Metric | None = None
    beyond_belief: float = np.inf


def verdict_table(outcomes: list[Outcome], criteria: Criteria, statistics: Statistics, absent: int) -> pd.DataFrame:
    """In the order of `outcomes`. All that test on later dates are one family, with `absent` earlier tries."""
    families: dict[str, list[int]] = {}
    for row, outcome in enumerate(outcomes):
        protocol = outcome.key["protocol"]
        families.setdefault("" if PROTOCOLS[protocol].out_of_time else protocol, []).append(row)
    tables = []
    for in_period, rows in families.items():
        table = _judge([outcomes[row] for row in rows], criteria, statistics, 0 if in_period else absent).set_axis(rows)
        tables.append(table.assign(verdict=IN_PERIOD, detectable_edge=np.nan) if in_period else table)
    return pd.concat(tables).sort_index()


def _tests(family: list[Outcome], metric: Metric, confidence: float, absent: int) -> pd.DataFrame:
    estimates = [outcome.estimate(metric) for outcome in family]
    table = pd.DataFrame(outcome.test(metric, confidence) for outcome in family)
    groups = [outcome.rows_key for outcome in family]
    adjusted = step_down(table["p_value"].to_numpy(), [estimate.influence for estimate in estimates], groups, absent)
    return table.assign(
        value=[estimate.value for estimate in estimates],
        error=np.maximum(table["error"], [estimate.coin_error for estimate in estimates]),
        floor=[estimate.floor for estimate in estimates],
        p_adjusted=adjusted,
    )


def _judge(family: list[Outcome], criteria: Criteria, statistics: Statistics, absent: int) -> pd.DataFrame:
    alpha, tries, keys = statistics.alpha, len(family) + absent, pd.DataFrame(outcome.key for outcome in family)
    score = _tests(family, criteria.score, statistics.confidence, absent)
    passes, follows, returns = score["p_adjusted"] < alpha, True, {}
    if criteria.spread:
        spread = _tests(family, criteria.spread, statistics.confidence, absent)
        follows = (spread["p_adjusted"] < alpha) & (spread["value"] > spread["floor"])
        name = criteria.spread.name
        returns = {name: spread["value"]} | {f"{name}_{c}": spread[c] for c in ("low", "high", "p_value", "p_adjusted")}
    verdict = np.select(
        [score["low"] > criteria.beyond_belief, passes & follows, passes], [SUSPECT, LEARNABLE, LABEL_ONLY], NOT_SHOWN
    )
    listed = keys["role"] == "variant"
    # At worst, the best row is held to alpha / tries.
    errors_needed = stdtrit(score["degrees"], 1 - alpha / tries / 2) + stdtrit(score["degrees"], POWER)
    return score[["p_value"]].assign(
        p_bonferroni=(score["p_value"] * listed.groupby(keys["protocol"]).transform("sum")).clip(upper=1).where(listed),
        p_adjusted=score["p_adjusted"],
        verdict=verdict,
        detectable_edge=(errors_needed * score["error"]).where(verdict == NOT_SHOWN),
        reason=[
            outcome.dependence.shortage and f"too little data: {outcome.dependence.shortage}" for outcome in family
        ],
        tries=tries,
        **returns,
    )
