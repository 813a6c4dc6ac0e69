"""Paired differences in balanced accuracy between variants tested on the same rows."""

from typing import Any

import numpy as np
import pandas as pd

from learnable.stats.inference import holm, infer
from learnable.stats.scoring import VARIANT, Result

COLUMNS = [
    *VARIANT,
    *("protocol", "against", "reference", "difference", "difference_low", "difference_high"),
    *("p_value", "p_adjusted", "outcome"),
]


def compare(results: list[Result], best: Result | None, alpha: float, confidence: float) -> pd.DataFrame:
    """`results` share a protocol and a series. Each variant meets the benchmark, the baselines and `best`."""
    baselines = [result for result in results if result.key["role"] == "baseline"]
    top_baseline = highest(baselines)
    references = [("benchmark", result) for result in results if result.key["role"] == "benchmark"]
    references += [("best baseline" if result is top_baseline else "baseline", result) for result in baselines]
    references += [("best variant", best)] if best else []
    rows = [
        _pair(result, against, reference, confidence)
        for against, reference in references
        for result in results
        if result.key["role"] != "baseline" and result is not reference
    ]
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"p_value": float, "difference": float})
    table["p_adjusted"] = table.groupby(["against", "reference"])["p_value"].transform(holm)
    differs = table["p_adjusted"] < alpha
    table["outcome"] = np.select(
        [table["p_value"].isna(), differs & (table["difference"] > 0), differs],
        ["not tested", "better", "worse"],
        "cannot be told apart",
    )
    return table


def highest(results: list[Result]) -> Result | None:
    return max(results, key=lambda result: np.nan_to_num(result.balanced_accuracy.value), default=None)


def _pair(result: Result, against: str, reference: Result, confidence: float) -> dict[str, Any]:
    difference = result.balanced_accuracy.minus(reference.balanced_accuracy)
    test = infer(difference, 0.0, result.dependence, confidence)
    return result.key | {
        "against": against,
        "reference": reference.name,
        "difference": difference.value,
        "difference_low": test.low,
        "difference_high": test.high,
        "p_value": test.p_value,
    }
