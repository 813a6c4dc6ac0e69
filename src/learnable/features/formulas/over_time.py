"""Operators over each stock's own past. Arrays are (rows, tickers), and a result has a row for each window."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from learnable.features.formulas.arithmetic import exact_if_constant, finite
from learnable.features.formulas.windows import Spans, Window

# Below this standard deviation, qlib gives no correlation.
_LEAST_STD_IN_QLIB = 2e-5
# A correlation is rounded to one part in so many, so that all the perfect ones tie.
_PARTS_OF_A_CORRELATION = 2.0**40
_SORTED_AT_ONCE = 100_000


def count(window: Window, values: np.ndarray) -> np.ndarray:
    """Returns how many values are not missing."""
    return window.reduce(np.add, (~np.isnan(values)).astype(np.int16)).astype(float)


def _zero_for_gaps(window: Window, values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), 0, values) if window.skips_gaps else values


def _days_that_count(window: Window, values: np.ndarray) -> np.ndarray | int:
    return count(window, values) if window.skips_gaps else window.days


def total(window: Window, values: np.ndarray) -> np.ndarray:
    sums = window.reduce(np.add, _zero_for_gaps(window, values))
    return np.where(count(window, values) > 0, sums, np.nan) if window.skips_gaps else sums


def product(window: Window, values: np.ndarray) -> np.ndarray:
    return finite(window.reduce(np.multiply, values).copy())


def mean(window: Window, values: np.ndarray) -> np.ndarray:
    means = window.reduce(np.add, _zero_for_gaps(window, values)) / _days_that_count(window, values)
    return exact_if_constant(means, window.newest(values))


def decay_linear(window: Window, values: np.ndarray) -> np.ndarray:
    """Returns the mean in which the oldest day counts once, the next twice, and so on."""

    def merge(older: Spans, newer: Spans, older_days: int, _: int) -> Spans:
        weighted = newer[0] * older_days
        weighted += newer[1]
        weighted += older[1]
        return [older[0] + newer[0], weighted]

    known = _zero_for_gaps(window, values)
    _, weighted = window.merge(merge, [known, known])
    return exact_if_constant(weighted / (window.days * (window.days + 1) / 2), window.newest(values))


def highest(window: Window, values: np.ndarray) -> np.ndarray:
    return window.reduce(np.fmax if window.skips_gaps else np.maximum, values)


def lowest(window: Window, values: np.ndarray) -> np.ndarray:
    return window.reduce(np.fmin if window.skips_gaps else np.minimum, values)


def day_of_highest(window: Window, values: np.ndarray) -> np.ndarray:
    """Returns 1 if the highest value is the oldest, and the window's length if it is today's. Of equals, the oldest."""

    def merge(older: Spans, newer: Spans, older_days: int, _: int) -> Spans:
        # This is `np.where`, which is several times slower when it cannot foresee the choice.
        day = (newer[1] + older_days - older[1]) * (newer[0] > older[0])
        return [np.maximum(older[0], newer[0]), day + older[1]]

    if window.skips_gaps:
        values = np.fmax(values, -np.inf)
    top, day = window.merge(merge, [values, np.ones(values.shape, np.int16)])
    # Missing wherever the highest is.
    return 0 * top + day


def rank_in_window(window: Window, values: np.ndarray) -> np.ndarray:
    """Returns today's percentile, in which the highest has 1 and ties share their mean."""
    today = np.ascontiguousarray(window.newest(values))
    # Each lower value adds 2, and each equal one 1.
    points: np.ndarray = np.ones(today.shape, np.uint8 if window.days < 127 else np.uint16)
    for day in window.each_day(values):
        points += (day < today).view(np.uint8)
        points += (day <= today).view(np.uint8)
    percentiles = points / (2.0 * _days_that_count(window, values))
    is_missing = np.isnan(today) if window.skips_gaps else window.reduce(np.logical_or, np.isnan(values))
    np.copyto(percentiles, np.nan, where=is_missing)
    return percentiles


def _covariances(window: Window, series: list[np.ndarray], pairs: Sequence[tuple[int, int]]) -> list[np.ndarray]:
    """Returns the covariance of each pair of positions in `series`, over the days on which they have values.

    Spans are merged by their means, after Chan, Golub and LeVeque. So large values lose no digits, and a constant has
    exactly 0.
    """
    counts: Spans = []
    if window.skips_gaps:
        is_missing = np.isnan(series[0]) | np.isnan(series[-1])
        counts = [(~is_missing).astype(float)]
        series = [np.where(is_missing, 0, values) for values in series]
    # A span has the mean of each series, each pair's sum of products about the means, and perhaps its count of days.
    means = slice(len(series))
    products = slice(len(series), len(series) + len(pairs))

    def merge(older: Spans, newer: Spans, older_rows: int, newer_rows: int) -> Spans:
        older_days, newer_days = (older[-1], newer[-1]) if counts else (older_rows, newer_rows)
        days = older_days + newer_days
        newer_share = newer_days / np.maximum(days, 1)
        gaps = [new - old for old, new in zip(older[means], newer[means], strict=True)]
        sums = [gaps[first] * gaps[second] for first, second in pairs]
        weight = older_days * newer_share
        # All in place, and a single row has no sum of its own to add.
        for between, old, new in zip(sums, older[products], newer[products], strict=True):
            between *= weight
            if older_rows > 1:
                between += old
            if newer_rows > 1:
                between += new
        for gap, old in zip(gaps, older[means], strict=True):
            gap *= newer_share
            gap += old
        return [*gaps, *sums, np.asarray(days)] if counts else [*gaps, *sums]

    no_sums: Spans = [np.broadcast_to(0.0, series[0].shape)] * len(pairs)
    merged = window.merge(merge, [*series, *no_sums, *counts])
    degrees = np.where(merged[-1] > 1, merged[-1] - 1, np.nan) if counts else window.days - 1
    return [finite(sums / degrees) for sums in merged[products]]


def variance(window: Window, values: np.ndarray) -> np.ndarray:
    return _covariances(window, [values], [(0, 0)])[0]


def covariance(window: Window, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return _covariances(window, [first, second], [(0, 1)])[0]


def correlation(window: Window, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Returns Pearson's correlation, which is missing where either series is constant."""
    shared, *variances = _covariances(window, [first, second], [(0, 1), (0, 0), (1, 1)])
    for own in variances:
        deviation = np.sqrt(own, out=own)
        shared /= deviation
        if window.skips_gaps:
            shared[deviation <= _LEAST_STD_IN_QLIB] = np.nan
    shared *= _PARTS_OF_A_CORRELATION
    np.rint(shared, out=shared)
    shared /= _PARTS_OF_A_CORRELATION
    return finite(shared)


def _moments(window: Window, values: np.ndarray, powers: Sequence[int]) -> list[np.ndarray]:
    """Returns the mean of each power of the distance from the window's mean. The power 1 is taken without its sign."""
    centre = mean(window, values)
    sums = np.zeros((len(powers), *centre.shape))
    for day in window.each_day(values):
        distance = _zero_for_gaps(window, day - centre)
        for own, power in zip(sums, powers, strict=True):
            own += np.abs(distance) if power == 1 else distance ** (power - 2) * distance**2
    return list(sums / _days_that_count(window, values))


def mean_deviation(window: Window, values: np.ndarray) -> np.ndarray:
    """Returns the mean distance from the mean."""
    return _moments(window, values, [1])[0]


def skewness(window: Window, values: np.ndarray) -> np.ndarray:
    """Returns the sample skewness, corrected as pandas corrects it. A constant has none."""
    second, third = _moments(window, values, [2, 3])
    days = np.asarray(_days_that_count(window, values), float)
    return finite(third / second**1.5 * np.sqrt(days * (days - 1)) / np.where(days > 2, days - 2, np.nan))


def kurtosis(window: Window, values: np.ndarray) -> np.ndarray:
    """Returns the sample excess kurtosis, corrected as pandas corrects it. A constant has none."""
    second, fourth = _moments(window, values, [2, 4])
    days = np.asarray(_days_that_count(window, values), float)
    correction = (days - 1) / np.where(days > 3, (days - 2) * (days - 3), np.nan)
    return finite(correction * ((days + 1) * fourth / second**2 - 3 * (days - 1)))


def quantile(window: Window, values: np.ndarray, level: float) -> np.ndarray:
    """Returns the quantile, interpolated between the two values around it."""
    windows = sliding_window_view(values, window.days, axis=0)[:: window.step]
    counts = count(window, values)
    places = level * (counts - 1).clip(0)
    below = np.empty(places.shape)
    above = np.empty(places.shape)
    at_once = _SORTED_AT_ONCE // windows[0].size + 1
    for first in range(0, len(windows), at_once):
        rows = slice(first, first + at_once)
        # Missing values come last.
        ordered = np.sort(windows[rows])
        for found, rounded in ((below, np.floor), (above, np.ceil)):
            positions = rounded(places[rows]).astype(np.intp)
            found[rows] = np.take_along_axis(ordered, positions[..., None], axis=2)[..., 0]
    quantiles = below + (above - below) * (places % 1)
    return quantiles if window.skips_gaps else np.where(counts == window.days, quantiles, np.nan)


def exponential_mean(values: np.ndarray, share_of_today: float) -> np.ndarray:
    """Returns, for every row, the mean of all the past in which each day counts less than the next."""
    return np.ascontiguousarray(pd.DataFrame(values).ewm(alpha=share_of_today).mean())


def so_far(values: np.ndarray, statistic: str) -> np.ndarray:
    """Returns, for every row, a statistic of all the past. It is named as pandas names it."""
    expanding = pd.DataFrame(values).expanding()
    return np.ascontiguousarray(expanding.rank(pct=True) if statistic == "rank" else expanding.agg(statistic))
