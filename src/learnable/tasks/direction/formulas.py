"""Formulas on the samples of a direction study. Each series is computed alone, on its own bars."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.core.samples import Samples
from learnable.features.formulas.listing import Formula
from learnable.features.formulas.market import VALUES_AT_ONCE, Market
from learnable.features.specs import Calculator

MOST_VALUES = 200_000_000


def calculator(samples: Samples) -> Calculator:
    """Returns what computes formulas for these samples."""
    series = []
    for column, own in samples.table.groupby("column").indices.items():
        bars = samples.panel.present[:, column].cumsum() - 1
        series.append((Market(samples.panel.series(column)), own, bars[samples.rows[own]]))
    return partial(_values, series, len(samples.table))


def _values(
    series: list[tuple[Market, np.ndarray, np.ndarray]], samples: int, formulas: Sequence[Formula]
) -> Iterator[np.ndarray]:
    """Each series has its market, the positions of its samples, and their rows among its own bars."""
    for market, _, _ in series:
        market.require_fields(formulas)
    at_once = VALUES_AT_ONCE // samples + 1
    for first in range(0, len(formulas), at_once):
        some = formulas[first : first + at_once]
        values = np.empty((len(some), samples))
        for market, own, rows in series:
            (values[:, own],) = market.values(some, rows, np.zeros(len(rows), int))
        yield values


def require_size(samples: Samples, columns: int) -> None:
    """Refuses a feature set that would not fit in memory."""
    if (size := columns * len(samples.table)) > MOST_VALUES:
        problem = f"a feature set of {size:,} values passes the limit of {MOST_VALUES:,}."
        raise UserError(problem, "Use fewer formulas, series or days.", setting="features")


def formula_features(formulas: Sequence[Formula], samples: Samples) -> pd.DataFrame:
    """Returns a column for each formula, with a row for each sample."""
    require_size(samples, len(formulas))
    values = np.concatenate(list(calculator(samples)(formulas)))
    return pd.DataFrame(values.T, columns=[formula.name for formula in formulas], copy=False)
