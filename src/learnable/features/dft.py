"""The discrete Fourier transform of a min-max scaled chart."""

import numpy as np
import pandas as pd

from learnable.features.windows import Cohort


def scale(prices: np.ndarray) -> np.ndarray:
    low, high = prices.min(axis=1, keepdims=True), prices.max(axis=1, keepdims=True)
    return (prices - low) / (high - low)


def terms(series: np.ndarray, count: int) -> np.ndarray:
    """The first `count` unnormalised terms. Those past length / 2 mirror earlier ones and are left out."""
    return np.fft.rfft(series, axis=1)[:, :count]


def reconstruct(series: np.ndarray, count: int) -> np.ndarray:
    return np.fft.irfft(terms(series, count), n=series.shape[1], axis=1)


def magnitudes(values: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(np.abs(values)).add_prefix("term ")


def real_and_imaginary(values: np.ndarray) -> pd.DataFrame:
    names = [f"term {term} ({part})" for part in ("re", "im") for term in range(values.shape[1])]
    return pd.DataFrame(np.hstack([values.real, values.imag]), columns=names)


def modulus(windows: Cohort, count: int) -> pd.DataFrame:
    return magnitudes(terms(scale(windows.prices), count))


def complex_parts(windows: Cohort, count: int) -> pd.DataFrame:
    return real_and_imaginary(terms(scale(windows.prices), count))


def raw(windows: Cohort) -> pd.DataFrame:
    return pd.DataFrame(scale(windows.prices)).add_prefix("day ")
