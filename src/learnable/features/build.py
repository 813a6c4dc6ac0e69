"""Computes a variant's feature sets, one row for each sample."""

from typing import Any

import numpy as np
import pandas as pd

from learnable.data.frames import VALUE_FIELDS
from learnable.loading import load
from learnable.tasks.windows import Windows

Specs = list[dict[str, Any]]
_BATCH = 20_000


def chart_features(specs: Specs, windows: Windows) -> pd.DataFrame:
    """In batches, which bounds the memory of intermediate arrays."""
    batches = [
        Windows(np.array(windows.prices[row : row + _BATCH]), windows.period[row : row + _BATCH], windows.market)
        for row in range(0, len(windows.prices), _BATCH)
    ]
    parts = [
        pd.concat([load(spec["target"])(batch, **spec["args"]) for batch in batches], ignore_index=True)
        for spec in specs
    ]
    return _side_by_side(specs, parts)


def direction_features(specs: Specs, days: pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame:
    frames = []
    for ticker, wanted in samples.groupby("ticker"):
        bars = days[days["ticker"] == ticker].set_index("date")[VALUE_FIELDS]
        parts = [load(spec["target"])(bars, **spec["args"]) for spec in specs]
        frames.append(_side_by_side(specs, parts).loc[wanted["end"]].set_axis(wanted.index))
    return pd.concat(frames).sort_index()


def _side_by_side(specs: Specs, parts: list[pd.DataFrame]) -> pd.DataFrame:
    if len(parts) > 1:
        parts = [part.add_prefix(f"{spec['name']}: ") for spec, part in zip(specs, parts, strict=True)]
    return pd.concat(parts, axis=1).astype(float)
