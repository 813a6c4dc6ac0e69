"""The discrete Fourier transform of a min-max scaled chart."""

import numpy as np
import pandas as pd

from learnable.features.windows import Cohort


def scale(prices: np.ndarray) -> np.ndarray:
    """Returns each row scaled to run from 0 to 1."""
    low = prices.min(axis=1, keepdims=True)
    high = prices.max(axis=1, keepdims=True)
    return (prices - low) / (high - low)


def terms(series: np.ndarray, count: int) -> np.ndarray:
    """Returns each row's first `count` terms, unnormalised. Those past half its length are mirrors, and left out."""
    return np.fft.rfft(series, axis=1)[:, :count]


def reconstruct(series: np.ndarray, count: int) -> np.ndarray:
    """Returns each row as its first `count` terms alone would draw it."""
    return np.fft.irfft(terms(series, count), n=series.shape[1], axis=1)


def magnitudes(values: np.ndarray) -> pd.DataFrame:
    """Returns a column for the magnitude of each term."""
    return pd.DataFrame(np.abs(values)).add_prefix("term ")


def real_and_imaginary(values: np.ndarray) -> pd.DataFrame:
    """Returns a column for the real part of each term, and then one for each imaginary part."""
    names = [f"term {term} ({part})" for part in ("re", "im") for term in range(values.shape[1])]
    return pd.DataFrame(np.hstack([values.real, values.imag]), columns=names)


def modulus(windows: Cohort, count: int) -> pd.DataFrame:
    """Returns the magnitudes of the first `count` terms of each scaled chart."""
    return magnitudes(terms(scale(windows.prices), count))


def complex_parts(windows: Cohort, count: int) -> pd.DataFrame:
    """Returns the real and imaginary parts of the first `count` terms of each scaled chart."""
    return real_and_imaginary(terms(scale(windows.prices), count))


def raw(windows: Cohort) -> pd.DataFrame:
    """Returns each scaled chart itself, with a column for each day."""
    return pd.DataFrame(scale(windows.prices)).add_prefix("day ")
