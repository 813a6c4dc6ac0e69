"""Puts the features on one scale."""

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

_SCALERS = {"standard": StandardScaler, "robust": RobustScaler}


def binary_columns(features: np.ndarray) -> np.ndarray:
    """Returns, for each column, whether it holds only 0 and 1."""
    return ((features == 0) | (features == 1)).all(axis=0)


def make_scaler(binary: np.ndarray, scaler: str | None) -> ColumnTransformer | None:
    """Returns the named scaler, or None if none is named. It gives the numeric columns first, then the binary ones."""
    if scaler is None:
        return None
    numeric_step = ("numeric", _SCALERS[scaler](), np.flatnonzero(~binary))
    binary_step = ("binary", MinMaxScaler(), np.flatnonzero(binary))
    return ColumnTransformer([numeric_step, binary_step])
