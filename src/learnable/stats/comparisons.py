"""Paired differences between variants tested on the same rows."""

import numpy as np
import pandas as pd

from learnable.config.sections import Statistics
from learnable.stats.inference import holm, infer
from learnable.stats.metrics import Metric
from learnable.stats.outcomes import VARIANT, Outcome

COLUMNS = [
    *VARIANT,
    *("protocol", "against", "reference", "difference", "difference_low", "difference_high"),
    *("p_value", "p_adjusted", "outcome"),
]


def compare(outcomes: list[Outcome], best: Outcome | None, metric: Metric, statistics: Statistics) -> pd.DataFrame:
    """`outcomes` share a protocol and a series. Each variant meets the benchmark, the baselines and `best`."""
    baselines = [outcome for outcome in outcomes if outcome.key["role"] == "baseline"]
    top_baseline = highest(baselines, metric)
    references = [("benchmark", outcome) for outcome in outcomes if outcome.key["role"] == "benchmark"]
    references += [("best baseline" if outcome is top_baseline else "baseline", outcome) for outcome in baselines]
    references += [("best variant", best)] if best else []
    rows = []
    for against, reference in references:
        for outcome in outcomes:
            if (
                outcome.key["role"] != "baseline"
                and outcome is not reference
                and outcome.rows_key == reference.rows_key
            ):
                difference = outcome.estimate(metric).minus(reference.estimate(metric))
                test = infer(difference, 0.0, outcome.dependence, statistics.confidence)
                row = {"against": against, "reference": reference.name, "difference": difference.value}
                row |= {"difference_low": test.low, "difference_high": test.high, "p_value": test.p_value}
                rows.append(outcome.key | row)
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"p_value": float, "difference": float})
    table["p_adjusted"] = table.groupby(["against", "reference"])["p_value"].transform(holm)
    differs = table["p_adjusted"] < statistics.alpha
    table["outcome"] = np.select(
        [table["p_value"].isna(), differs & (table["difference"] > 0), differs],
        ["not tested", "better", "worse"],
        "cannot be told apart",
    )
    return table


def highest(outcomes: list[Outcome], metric: Metric) -> Outcome | None:
    return max(outcomes, key=lambda outcome: np.nan_to_num(outcome.estimate(metric).value, nan=-1), default=None)
