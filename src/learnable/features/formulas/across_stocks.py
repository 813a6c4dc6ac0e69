"""Operators within each date. Arrays are (rows, tickers), with NaN for a stock that takes no part."""

import numpy as np

from learnable.features.formulas.arithmetic import exact_if_constant, finite
from learnable.stats.cross_sections import Sorted, group_sums, in_chunks, without_last_digits


def rank(values: np.ndarray) -> np.ndarray:
    """Returns the percentile, in which the highest has 1. Values that agree to about 14 digits share their mean."""
    percentiles = np.empty(values.shape)
    for rows in in_chunks(values):
        order = Sorted.of(without_last_digits(values[rows]))
        percentiles[rows] = order.unsort((order.low + order.high + 1) / (2.0 * order.present))
    np.copyto(percentiles, np.nan, where=np.isnan(values))
    return percentiles


def scale(values: np.ndarray) -> np.ndarray:
    """Returns the values over the sum of their sizes."""
    return finite(values / np.nansum(np.abs(values), axis=1, keepdims=True))


def mean_of_group(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Returns the mean of each stock's group, for the stocks that have a value. `groups` counts from 0."""
    means = group_sums(values, groups) / group_sums(~np.isnan(values), groups)
    np.copyto(means, np.nan, where=np.isnan(values))
    return exact_if_constant(means, values)


def demean(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Returns each value less the mean of its group."""
    distance = values - mean_of_group(values, groups)
    # What is left of the mean is its rounding error, which counts where large values lie close together.
    return distance - mean_of_group(distance, groups)


def zscore(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Returns each value's distance from the mean of its group, in that group's standard deviations."""
    distance = demean(values, groups)
    variance = group_sums(distance**2, groups) / (group_sums(~np.isnan(values), groups) - 1)
    return finite(distance / np.sqrt(variance))


def rank_in_group(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Returns the percentile among the stocks of the same group."""
    is_present = ~np.isnan(values)
    # In this ranking, each group takes one stretch of the places.
    together = rank(rank(values) + 2 * groups)
    places = np.rint(2 * together * is_present.sum(axis=1, keepdims=True)) / 2
    sizes = group_sums(is_present, groups)
    middle = group_sums(places, groups) / sizes
    return (places - middle + (sizes + 1) / 2) / sizes
