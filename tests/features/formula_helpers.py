"""Computes formulas on frames of dates by tickers."""

import numpy as np
import pandas as pd

from learnable.core.panel import Panel
from learnable.features.formulas.listing import Formula
from learnable.features.formulas.market import Market


def computed(texts, fields, step=1, first=0, universe=None, groups=None):
    """Returns (formulas, every `step`th row from `first`, tickers). `close` serves as the adjusted close too."""
    arrays = {name: np.asarray(values, float) for name, values in fields.items()}
    arrays.setdefault("adj_close", arrays.get("close", next(iter(arrays.values()))))
    days, width = shape = arrays["adj_close"].shape
    panel = Panel(pd.bdate_range("2020", periods=days), pd.RangeIndex(width), arrays, np.ones(shape, bool))
    market = Market(panel, lambda: np.ones(shape, bool) if universe is None else universe, lambda: groups)
    rows, columns = np.meshgrid(np.arange(first, days, step), np.arange(width), indexing="ij")
    formulas = [Formula(text, text) for text in texts]
    return np.vstack(list(market.values(formulas, rows.ravel(), columns.ravel()))).reshape(-1, *rows.shape)


def one(text, **fields):
    """Returns one formula's values, for fields that are each one stock's."""
    return computed([text], {name: np.array(values, float)[:, None] for name, values in fields.items()})[0, :, 0]


def awkward(rng, days, width, level=0.0):
    """Returns values with gaps, ties and constant stretches, about a `level` that may be large."""
    values = rng.normal(size=(days, width))
    values[:, ::2] = values[:, ::2].round(rng.integers(2))
    for column in range(width):
        first = rng.integers(days)
        values[first : first + rng.integers(25), column] = rng.normal()
        first = rng.integers(days)
        values[first : first + rng.choice([0, 1, 12]), column] = np.nan
    values[rng.random(values.shape) < rng.choice([0, 0.03])] = np.nan
    return pd.DataFrame(values + level)
