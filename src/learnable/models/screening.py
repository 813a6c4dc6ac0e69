"""Drops non-stationary and collinear features. It sees training rows only, and no labels."""

import warnings
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.decomposition import PCA
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.tsa.stattools import adfuller

from learnable.core.errors import Option, UserError
from learnable.models.scaling import binary_columns, make_scaler

MIN_ROWS = 15
# Exactly collinear columns have a factor of infinity, give or take rounding.
VIF_CAP = 1e9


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
    with warnings.catch_warnings(action="ignore"):
        adf = _adf_table(candidates.loc[:, ~binary_columns(candidates.to_numpy())], adf_level)
        non_stationary = adf.loc[~adf["kept"], "feature"]
        vif = _vif_table(candidates.drop(columns=non_stationary), vif_limit)

    dropped_as = pd.Series("", train.columns)
    dropped_as.loc[screened & ~varies] = "constant"
    dropped_as.loc[list(non_stationary)] = "non-stationary"
    dropped_as.loc[list(vif.loc[~vif["kept"], "feature"])] = "collinear"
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


def _adf_table(numeric: pd.DataFrame, level: float | None) -> pd.DataFrame:
    rows = [(name, *tuple(adfuller(values.to_numpy()))[:2]) for name, values in numeric.items()]
    table = pd.DataFrame(rows, columns=["feature", "statistic", "p_value"])
    table = table.astype({"statistic": float, "p_value": float})
    return table.assign(kept=True if level is None else table["p_value"] < level)


def _vif_table(features: pd.DataFrame, limit: float | None) -> pd.DataFrame:
    """`vif_last` is the factor at which a feature was dropped, or its final one."""
    factors = _inflation(features)
    table = pd.DataFrame({"vif_first": factors, "vif_last": factors, "kept": True})
    while limit is not None and factors.max() >= limit:
        worst = factors.round(6)[::-1].idxmax()
        table.loc[worst, "kept"] = False
        factors = _inflation(features[factors.index.drop(worst)])
        table.loc[factors.index, "vif_last"] = factors
    return table.reset_index(names="feature")


def _inflation(features: pd.DataFrame) -> pd.Series:
    if features.shape[1] < 2:
        return pd.Series(1.0, features.columns)
    design = np.column_stack([(features - features.mean()) / features.std(), np.ones(len(features))])
    factors = [variance_inflation_factor(design, column) for column in range(features.shape[1])]
    return pd.Series(factors, features.columns).abs().clip(upper=VIF_CAP)


def scree(train: pd.DataFrame, scaler: str) -> pd.DataFrame:
    values = train.to_numpy()
    with config_context(transform_output="default"):
        scaled = make_scaler(binary_columns(values), scaler).fit_transform(values)
        shares = PCA().fit(scaled).explained_variance_ratio_
    return pd.DataFrame({"component": np.arange(1, len(shares) + 1), "variance_share": shares})
