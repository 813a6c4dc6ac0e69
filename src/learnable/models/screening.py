"""Drops non-stationary and collinear features. It sees training rows only, and no labels."""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.tsa.stattools import adfuller

from learnable.errors import UserError
from learnable.models.scaling import binary_columns, make_scaler

MIN_ROWS = 15
# Exactly collinear columns have a factor of infinity, give or take rounding.
VIF_CAP = 1e9


class Screened(NamedTuple):
    kept: list[str]
    adf: pd.DataFrame
    vif: pd.DataFrame


def screen(train: pd.DataFrame, adf_level: float | None, vif_limit: float | None) -> Screened:
    """A null level or limit reports the statistic and drops nothing by it."""
    if len(train) < MIN_ROWS:
        raise UserError(f"start, end: {len(train)} training days are too few. Widen start and end.")
    varying = train.loc[:, train.nunique() > 1]
    with warnings.catch_warnings(action="ignore"):
        adf = _adf_table(varying.loc[:, ~binary_columns(varying.to_numpy())], adf_level)
        vif = _vif_table(varying.drop(columns=adf.loc[~adf["kept"], "feature"]), vif_limit)
    kept = list(vif.loc[vif["kept"], "feature"])
    if not kept:
        raise UserError(
            "screening.adf_level: every feature is constant or non-stationary on the training days. "
            "Use returns or ratios in place of levels, or set screening.adf_level to null."
        )
    return Screened(kept, adf, vif)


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
    shares = PCA().fit(make_scaler(binary_columns(values), scaler).fit_transform(values)).explained_variance_ratio_
    return pd.DataFrame({"component": np.arange(1, len(shares) + 1), "variance_share": shares})
