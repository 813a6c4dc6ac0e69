"""The tables that every task has."""

import json
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from learnable.core.metrics import Metric
from learnable.core.tables import Table
from learnable.models.specs import Point
from learnable.stats.evidence import Measured
from learnable.stats.judge import Judgement
from learnable.stats.overfitting import overfitting_probability, scores_by_block
from learnable.tasks.examination import VariantOutcome


def stacked(parts: Iterable[tuple[Mapping[str, str], Mapping[str, ArrayLike]]], is_long: bool = False) -> pd.DataFrame:
    """Returns one frame from several sets of columns, with each set's key repeated in front of its rows.

    In a table that `is_long`, with a row for each day, the keys are categories. That takes a sixth of the memory.
    """
    keys, columns = zip(*parts, strict=True)
    names = list(columns[0])
    lengths = [len(part[names[0]]) for part in columns]
    key_table = pd.DataFrame(keys)
    if is_long:
        key_table = key_table.astype("category")
    repeated = key_table.take(np.repeat(np.arange(len(keys)), lengths)).reset_index(drop=True)
    values = {name: np.concatenate([part[name] for part in columns]) for name in names}
    return pd.DataFrame({**repeated, **values}, copy=False)


def params_text(params: Point) -> str:
    """Returns a grid point as one cell of a table."""
    return json.dumps(params, sort_keys=True, default=repr)


def verdict_columns(judgements: Sequence[Judgement]) -> pd.DataFrame:
    """Returns the columns of scores.csv that come from the judge, with a row for each try."""
    table = pd.DataFrame(_verdict_row(judgement) for judgement in judgements)
    keys = pd.DataFrame(judgement.candidate.outcome.key for judgement in judgements)
    # The published study's correction, which counts only the listed variants. No verdict uses it.
    is_listed = keys["role"] == "variant"
    listed_count = is_listed.groupby(keys["protocol"]).transform("sum")
    table.insert(1, "p_bonferroni", (table["p_value"] * listed_count).clip(upper=1).where(is_listed))
    return table


def _verdict_row(judgement: Judgement) -> dict[str, object]:
    candidate = judgement.candidate
    shortage = candidate.outcome.dependence.shortage
    row: dict[str, object] = {
        "p_value": candidate.score.inference.p_value,
        "p_adjusted": candidate.score.p_adjusted,
        "verdict": judgement.verdict,
        "detectable_edge": judgement.detectable_edge,
        "reason": f"too little data: {shortage}" if shortage else "",
        "tries": candidate.tries,
    }
    if candidate.outcome.placebo:
        row["placebo"] = candidate.outcome.placebo.score
    for measured in candidate.further.values():
        row |= _with_p_values(measured)
    if candidate.returns:
        row |= _with_p_values(candidate.returns.before_costs) | with_interval(candidate.returns.after_costs)
        row["detectable_alpha"] = judgement.detectable
    return row


def _with_p_values(measured: Measured) -> dict[str, float]:
    name = measured.metric.name
    p_values = {f"{name}_p_value": measured.inference.p_value, f"{name}_p_adjusted": measured.p_adjusted}
    return with_interval(measured) | p_values


def with_interval(measured: Measured) -> dict[str, float]:
    """Returns the columns of a metric and its interval."""
    name = measured.metric.name
    return {name: measured.value, f"{name}_low": measured.inference.low, f"{name}_high": measured.inference.high}


def scores_table(scores: pd.DataFrame) -> Table:
    return Table(scores, "results", "Every metric", "All the columns of scores.csv.", is_main=True)


def checks_table(judgements: Sequence[Judgement]) -> Table:
    """Returns every Check that was made of every try."""
    rows = [
        {**judgement.candidate.outcome.key, "check": check.name, "passed": check.passed, "figure": check.figure}
        for judgement in judgements
        for check in judgement.checks
    ]
    if len(judgements) == 1:
        # The page opens on these.
        return Table(pd.DataFrame(rows))
    return Table(pd.DataFrame(rows), "results", "Every variant's checks", "The first one that fails gives the verdict.")


def mean_of_folds(values: Sequence[float]) -> float:
    """Returns the mean of one figure for each fold, or NaN if nothing was fitted."""
    return sum(values) / len(values) if values else np.nan


def timing_table(outcomes: Sequence[VariantOutcome]) -> Table:
    """Returns the CPU seconds of each variant. The selector's share is apart, since models share it."""
    rows = [
        {
            **outcome.key,
            "folds": len(outcome.folds),
            "fit_seconds": mean_of_folds([fold.fit_seconds for fold in outcome.folds]),
            "select_seconds": mean_of_folds([fold.select_seconds for fold in outcome.folds]),
        }
        for outcome in outcomes
    ]
    return Table(pd.DataFrame(rows), "results", "Fit times", "CPU seconds for one fold, tuning included.", is_main=True)


def overfitting_table(outcomes: Sequence[VariantOutcome], metric: Metric) -> Table:
    """Returns a row for each series and protocol that tests several variants on the same later dates."""
    groups: dict[tuple[str | None, str, int], list[VariantOutcome]] = {}
    # Formulas warm up at their own pace, so in a search the variants share only most of their dates.
    is_a_search = any(outcome.is_one_of_many for outcome in outcomes)
    for outcome in outcomes:
        if not (outcome.in_period or outcome.key["role"] == "baseline" or outcome.dependence.shortage):
            key = (outcome.key.get("ticker"), outcome.key["protocol"], 0 if is_a_search else outcome.rows_key)
            groups.setdefault(key, []).append(outcome)
    rows = []
    for (ticker, protocol, _), peers in groups.items():
        by_block = scores_by_block([peer.estimate(metric) for peer in peers], _shared_blocks(peers))
        if len(peers) > 1 and by_block is not None:
            rows.append((ticker, protocol, len(peers), by_block.shape[1], overfitting_probability(by_block)))
    table = pd.DataFrame(rows, columns=["ticker", "protocol", "variants", "blocks", "probability"])
    if "ticker" not in outcomes[0].key:
        table = table.drop(columns="ticker")
    note = "How often the variant that is best on half of the test periods is below the median on the other half."
    return Table(table, "results", "Probability of backtest overfitting", note)


def _shared_blocks(peers: Sequence[VariantOutcome]) -> list[np.ndarray]:
    """Returns the block of each row of each outcome. The blocks are those of the one with the most rows."""
    longest = max(peers, key=lambda peer: len(peer.rows))
    blocks = {longest.rows_key: longest.dependence.blocks}
    for peer in peers:
        if peer.rows_key not in blocks:
            places = longest.rows["sample"].to_numpy().searchsorted(peer.rows["sample"].to_numpy())
            blocks[peer.rows_key] = longest.dependence.blocks.take(places, mode="clip")
    return [blocks[peer.rows_key] for peer in peers]
