"""How variants and numbers are written for people."""

from typing import Any

import pandas as pd


def variant_names(table: pd.DataFrame, among: pd.DataFrame | None = None) -> pd.Series:
    """Short names: only the parts that differ among a study's variants."""
    among = table if among is None else among
    parts = [part for part in ("features", "selector", "model") if among[part].nunique() > 1]
    if parts in ([], ["selector"]):
        # A selector's name, such as "all", means little alone.
        parts.insert(0, "features")
    return pd.Series([" / ".join(row) for row in table[parts].to_numpy()], table.index, dtype="str")


def percent(value: float) -> str:
    return "n/a" if pd.isna(value) else f"{100 * value:.1f}%"


def points(value: float) -> str:
    return f"{100 * value:.1f} points"


def score_with_interval(row: Any, confidence: float) -> str:
    text = percent(row["balanced_accuracy"])
    if pd.isna(row["balanced_accuracy_low"]):
        return text
    low, high = percent(row["balanced_accuracy_low"]), percent(row["balanced_accuracy_high"])
    return f"{text} ({100 * confidence:g}% interval {low} to {high})"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def describe_data(facts: dict[str, Any]) -> str:
    unit = "window" if facts["task"] == "charts" else "day"
    return (
        f"{facts['source']}, {facts['first']} to {facts['last']}: "
        f"{counted(facts['tickers'], 'ticker')}, {counted(facts['samples'], unit)}"
    )
