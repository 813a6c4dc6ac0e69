"""Paired differences between variants that were tested on the same rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from learnable.config.sections import Statistics
from learnable.core.metrics import Metric
from learnable.core.tables import Table
from learnable.core.variants import VARIANT
from learnable.stats.inference import holm, infer
from learnable.tasks.examination import VariantOutcome

_COLUMNS = [
    *VARIANT,
    *("protocol", "against", "reference", "difference", "difference_low", "difference_high"),
    *("p_value", "p_adjusted", "outcome"),
]


def compare(
    outcomes: Sequence[VariantOutcome], best: VariantOutcome | None, metric: Metric, statistics: Statistics
) -> pd.DataFrame:
    """Returns each variant set against the benchmark, each baseline and `best`. All share a protocol and a series."""
    rows = []
    for against, reference in _references(outcomes, best, metric):
        rivals = [
            outcome
            for outcome in outcomes
            if outcome.key["role"] != "baseline" and outcome is not reference and outcome.rows_key == reference.rows_key
        ]
        differences = [rival.estimate(metric).minus(reference.estimate(metric)) for rival in rivals]
        tests = infer(differences, 0.0, reference.dependence, statistics.confidence)
        for rival, difference, test in zip(rivals, differences, tests, strict=True):
            row = {"against": against, "reference": reference.name, "difference": difference.value}
            rows.append(
                {**rival.key, **row, "difference_low": test.low, "difference_high": test.high, "p_value": test.p_value}
            )
    table = pd.DataFrame(rows, columns=_COLUMNS).astype({"p_value": float, "difference": float})
    table["p_adjusted"] = table.groupby(["against", "reference"])["p_value"].transform(holm)
    differs = table["p_adjusted"] < statistics.alpha
    table["outcome"] = np.select(
        [table["p_value"].isna(), differs & (table["difference"] > 0), differs],
        ["not tested", "better", "worse"],
        "cannot be told apart",
    )
    return table


def _references(
    outcomes: Sequence[VariantOutcome], best: VariantOutcome | None, metric: Metric
) -> list[tuple[str, VariantOutcome]]:
    """Returns what the variants are set against, each after the part that it plays."""
    references = [("benchmark", outcome) for outcome in outcomes if outcome.key["role"] == "benchmark"]
    baselines = [outcome for outcome in outcomes if outcome.key["role"] == "baseline"]
    best_baseline = highest(baselines, metric)
    references += [("best baseline" if outcome is best_baseline else "baseline", outcome) for outcome in baselines]
    if best:
        references.append(("best variant", best))
    return references


def highest(outcomes: Sequence[VariantOutcome], metric: Metric) -> VariantOutcome | None:
    """Returns the outcome with the highest score, if there is any."""
    return max(outcomes, key=lambda outcome: np.nan_to_num(outcome.estimate(metric).value, nan=-1), default=None)


def comparisons_table(parts: list[pd.DataFrame]) -> Table:
    note = "The variant's score less the reference's, on the same test rows, with Holm's correction."
    return Table(pd.concat(parts, ignore_index=True), "results", "Paired comparisons", note, is_main=True)
