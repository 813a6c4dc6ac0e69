"""Drops non-stationary and collinear features. It sees training rows only, and no labels."""

import hashlib
import warnings
from collections.abc import Callable, Collection
from functools import wraps
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn import config_context

from learnable.core.errors import Option, UserError
from learnable.models.scaling import binary_columns, make_scaler

MIN_ROWS = 15
# Exactly collinear columns have a factor of infinity, give or take rounding.
VIF_CAP = 1e9
_RESULTS_KEPT = 10_000

# Takes a column or a matrix, and returns its statistics.
_Test = Callable[[np.ndarray], tuple[float, ...]]


class Screened(NamedTuple):
    kept: list[str]
    # `screening` has every feature, and why it was dropped. `adf` and `vif` have the features that they tested.
    tables: dict[str, pd.DataFrame]


def screen(
    train: pd.DataFrame, adf_level: float | None, vif_limit: float | None, exempt: Collection[str] = ()
) -> Screened:
    """Returns the features to keep, in their order. A null level or limit reports its statistic and drops nothing.

    The `exempt` features are all kept, and have no say in which others are.
    """
    if len(train) < MIN_ROWS:
        raise UserError(f"{len(train)} training days are too few.", "Widen start and end.", setting="start, end")
    varies = train.nunique() > 1
    if not varies.any():
        problem = "every feature is constant on the training days."
        raise UserError(problem, "Give one that varies, or widen start and end.", setting="features")

    screened = ~train.columns.isin(list(exempt))
    candidates = train.loc[:, screened & varies]
    numeric = candidates.loc[:, ~binary_columns(candidates.to_numpy())]
    with warnings.catch_warnings(action="ignore"):
        adf = _adf_table(numeric, adf_level)
        non_stationary = adf.loc[~adf["kept"], "feature"]
        vif = _vif_table(candidates.drop(columns=non_stationary), vif_limit)
        collinear = vif.loc[~vif["kept"], "feature"]

    dropped_as = pd.Series("", train.columns)
    dropped_as.loc[screened & ~varies] = "constant"
    dropped_as.loc[list(non_stationary)] = "non-stationary"
    dropped_as.loc[list(collinear)] = "collinear"
    kept = dropped_as == ""
    if not (kept & varies).any():
        raise UserError(
            "every feature is constant or non-stationary on the training days.",
            "Use returns or ratios in place of levels, or set ",
            Option("screening", {"adf_level": None}),
            ".",
            setting="screening.adf_level",
        )
    outcomes = pd.DataFrame({"screened": screened, "kept": kept, "dropped_as": dropped_as})
    tables = {"screening": outcomes.reset_index(names="feature"), "adf": adf, "vif": vif}
    return Screened(list(train.columns[kept]), {name: table for name, table in tables.items() if len(table)})


def _remembered(test: _Test) -> _Test:
    """Returns the test, run only once for the same numbers. Each selector of a study screens the same rows."""
    results: dict[tuple[tuple[int, ...], bytes], tuple[float, ...]] = {}

    @wraps(test)
    def remembered(values: np.ndarray) -> tuple[float, ...]:
        key = (values.shape, hashlib.sha256(values.tobytes()).digest())
        result = results.get(key)
        if result is None:
            if len(results) >= _RESULTS_KEPT:
                results.clear()
            result = test(values)
            results[key] = result
        return result

    return remembered


def _adf_table(numeric: pd.DataFrame, level: float | None) -> pd.DataFrame:
    """Returns each column's augmented Dickey-Fuller test, and whether it is stationary at this level."""
    rows = [(name, *_adf_test(values.to_numpy(float))) for name, values in numeric.items()]
    table = pd.DataFrame(rows, columns=["feature", "statistic", "p_value"])
    table = table.astype({"statistic": float, "p_value": float})
    if level is None:
        return table.assign(kept=True)
    return table.assign(kept=table["p_value"] < level)


@_remembered
def _adf_test(series: np.ndarray) -> tuple[float, ...]:
    """Returns the statistic and the p-value."""
    from statsmodels.tsa.stattools import adfuller

    statistic, p_value, *_ = adfuller(series)
    return statistic, p_value


def _vif_table(features: pd.DataFrame, limit: float | None) -> pd.DataFrame:
    """Returns each feature's variance inflation factor, and whether it is kept as the worst are dropped in turn.

    `vif_last` is the factor at which a feature was dropped, or its final one.
    """
    factors = _inflation_factors(features)
    table = pd.DataFrame({"vif_first": factors, "vif_last": factors, "kept": True})
    while limit is not None and factors.max() >= limit:
        # Of equals, the last goes.
        worst = factors.round(6)[::-1].idxmax()
        table.loc[worst, "kept"] = False
        factors = _inflation_factors(features[factors.index.drop(worst)])
        table.loc[factors.index, "vif_last"] = factors
    return table.reset_index(names="feature")


def _inflation_factors(features: pd.DataFrame) -> pd.Series:
    """Returns each feature's variance inflation factor, given all the others."""
    if features.shape[1] < 2:
        return pd.Series(1.0, features.columns)
    standardised = (features - features.mean()) / features.std()
    design = np.column_stack([standardised, np.ones(len(features))])
    factors = _vif_test(design)
    return pd.Series(factors, features.columns).abs().clip(upper=VIF_CAP)


@_remembered
def _vif_test(design: np.ndarray) -> tuple[float, ...]:
    """Returns the factor of each column but the last, which is the constant."""
    from statsmodels.stats.outliers_influence import variance_inflation_factor

    return tuple(variance_inflation_factor(design, column) for column in range(design.shape[1] - 1))


def scree(train: pd.DataFrame, scaler: str) -> pd.DataFrame:
    """Returns the share of the scaled features' variance that each principal component explains."""
    from sklearn.decomposition import PCA

    values = train.to_numpy()
    scaling = make_scaler(binary_columns(values), scaler)
    with config_context(transform_output="default"):
        if scaling is not None:
            values = scaling.fit_transform(values)
        shares = PCA().fit(values).explained_variance_ratio_
    return pd.DataFrame({"component": np.arange(1, len(shares) + 1), "variance_share": shares})
