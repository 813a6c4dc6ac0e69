"""Computes a variant's feature sets, one row for each sample."""

from typing import Any

import numpy as np
import pandas as pd

from learnable.data.frames import VALUE_FIELDS
from learnable.features.own import OwnFeature
from learnable.loading import load
from learnable.tasks.windows import Windows

Specs = list[dict[str, Any]]


def chart_features(specs: Specs, windows: Windows) -> pd.DataFrame:
    parts = [
        OwnFeature(spec).of_windows(np.asarray(windows.prices)) if "params" in spec else _date_by_date(spec, windows)
        for spec in specs
    ]
    return _side_by_side(specs, parts)


def _date_by_date(spec: dict[str, Any], windows: Windows) -> pd.DataFrame:
    function = load(spec["target"])
    return pd.concat(function(cohort, **spec["args"]).set_axis(rows) for rows, cohort in windows.cohorts()).sort_index()


def direction_features(specs: Specs, days: pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame:
    frames = []
    for ticker, wanted in samples.groupby("ticker"):
        bars = days[days["ticker"] == ticker].set_index("date")[VALUE_FIELDS]
        parts = [
            OwnFeature(spec).of_bars(bars, wanted["end"])
            if "params" in spec
            else load(spec["target"])(bars, **spec["args"])
            for spec in specs
        ]
        frames.append(_side_by_side(specs, parts).loc[wanted["end"]].set_axis(wanted.index))
    return pd.concat(frames).sort_index()


def _side_by_side(specs: Specs, parts: list[pd.DataFrame]) -> pd.DataFrame:
    if len(parts) > 1:
        parts = [part.add_prefix(f"{spec['name']}: ") for spec, part in zip(specs, parts, strict=True)]
    return pd.concat(parts, axis=1).astype(float)
