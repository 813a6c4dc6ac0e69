"""The column transformer."""

from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler


def binary_columns(features: np.ndarray) -> np.ndarray:
    return ((features == 0) | (features == 1)).all(axis=0)


def make_scaler(binary: np.ndarray, scaler: str | None) -> Any:
    """Its output has the numeric columns first, then the binary ones."""
    if scaler is None:
        return "passthrough"
    numeric = {"standard": StandardScaler, "robust": RobustScaler}[scaler]()
    return ColumnTransformer(
        [("numeric", numeric, np.flatnonzero(~binary)), ("binary", MinMaxScaler(), np.flatnonzero(binary))]
    )
