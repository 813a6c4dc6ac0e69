"""How variants and numbers are written for people."""

from typing import Any

import pandas as pd

from learnable.config.study import NO_MODEL
from learnable.core.wording import counted
from learnable.stats.metrics import Metric


def variant_names(table: pd.DataFrame, among: pd.DataFrame | None = None) -> pd.Series:
    """Short names: only the parts that differ among a study's variants."""
    among = table if among is None else among
    parts = [
        part
        for part in ("features", "selector", "model")
        if among.loc[(among["model"] != NO_MODEL) | (part == "features"), part].nunique() > 1
    ]
    if parts in ([], ["selector"]):
        # A selector's name, such as "all", means little alone.
        parts.insert(0, "features")
    if NO_MODEL in set(among["model"]) and "features" not in parts:
        parts.insert(0, "features")
    return pd.Series(
        [
            row[0] if model == NO_MODEL else " / ".join(row)
            for row, model in zip(table[parts].to_numpy(), table["model"], strict=True)
        ],
        table.index,
        dtype="str",
    )


def with_interval(row: Any, metric: Metric, confidence: float) -> str:
    value, low, high = (metric.show(row[metric.name + part]) for part in ("", "_low", "_high"))
    return value if low == "n/a" else f"{value} ({100 * confidence:g}% interval {low} to {high})"


def extent(samples: pd.DataFrame, first: str, unit: str) -> str:
    """`first` is the column that holds a sample's first day."""
    span = f"{samples[first].min():%Y-%m-%d} to {samples['end'].max():%Y-%m-%d}"
    return f"{span}: {counted(samples['ticker'].nunique(), 'ticker')}, {counted(len(samples), unit)}"
