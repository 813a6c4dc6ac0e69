"""Every operator against plain pandas."""

import numpy as np
import pandas as pd
import pytest
from formula_helpers import awkward, computed, one
from hypothesis import given, settings
from hypothesis import strategies as st

seeded = settings(max_examples=12, derandomize=True, deadline=None, database=None)
seeds = st.integers(0, 2**32)
levels = st.sampled_from([0.0, 1e3, 1e9])


def line(window, part):
    time = np.arange(len(window))[~np.isnan(window)]
    known = window[~np.isnan(window)]
    if len(known) < 2:
        return np.nan
    slope, start = np.polyfit(time, known, 1)
    if part == "rsquare":
        return np.corrcoef(time, known)[0, 1] ** 2 if np.ptp(known) else np.nan
    return slope if part == "slope" else window[-1] - start - slope * (len(window) - 1)


def each_window(function):
    return lambda rolling: rolling.apply(function, raw=True)


def if_it_varies(statistic):
    """pandas gives a constant a skewness and a kurtosis, and its running sums leave traces after one."""
    return each_window(
        lambda window: getattr(pd.Series(window), statistic)() if np.nanmax(window) > np.nanmin(window) else np.nan
    )


def weighted(window):
    weights = np.arange(1, len(window) + 1)
    return np.nansum(window * weights) / weights.sum()


# Each is a function of pandas' windows, and how much of a level that is added to the values comes through.
OVER_TIME = {
    "sum": (lambda rolling: rolling.sum(), "each"),
    "mean": (lambda rolling: rolling.mean(), 1),
    "ts_max": (lambda rolling: rolling.max(), 1),
    "ts_min": (lambda rolling: rolling.min(), 1),
    "median": (lambda rolling: rolling.median(), 1),
    "stddev": (each_window(lambda window: pd.Series(window).std()), 0),
    "var": (lambda rolling: rolling.var(), 0),
    "skew": (if_it_varies("skew"), 0),
    "kurt": (if_it_varies("kurt"), 0),
    "mad": (each_window(lambda window: np.nanmean(np.abs(window - np.nanmean(window)))), 0),
    "ts_rank": (lambda rolling: rolling.rank(pct=True), 0),
    "ts_argmax": (each_window(lambda window: np.nanargmax(window) + 1), 0),
    "ts_argmin": (each_window(lambda window: np.nanargmin(window) + 1), 0),
    "slope": (each_window(lambda window: line(window, "slope")), 0),
    "rsquare": (each_window(lambda window: line(window, "rsquare")), 0),
    "resi": (each_window(lambda window: line(window, "resi")), 0),
}


def assert_same(found, expected, level=0.0):
    # A value near a billion has six digits after the point.
    np.testing.assert_allclose(found, expected, rtol=1e-7 + level * 1e-13, atol=1e-9 + level * 2e-14)


def windows_of(values, days, in_qlib):
    """The days before the first count as missing."""
    padded = values.reindex(range(-days, len(values)))
    return padded.rolling(days, min_periods=1 if in_qlib else days)


@pytest.mark.parametrize("operator", OVER_TIME)
@seeded
@given(seeds, levels, st.integers(4, 33), st.integers(1, 7), st.booleans())
def test_operators_over_time(operator, seed, level, days, step, in_qlib):
    values = awkward(np.random.default_rng(seed), 60, 3, level)
    function, share = OVER_TIME[operator]
    # pandas loses digits on large values, so it gets them without the level.
    windows = windows_of(values - level, days, in_qlib)
    expected = function(windows).loc[3::step].to_numpy()
    share = windows.count().loc[3::step].to_numpy() if share == "each" else share
    (found,) = computed([f"{operator}({'$' * in_qlib}x, {days})"], {"x": values}, step, first=3)
    assert_same(found - share * level, expected, level)


@seeded
@given(seeds, st.integers(1, 33), st.integers(1, 7))
def test_the_others_over_time(seed, days, step):
    x = awkward(np.random.default_rng(seed), 60, 4)
    strict, lenient = (windows_of(x, days, in_qlib) for in_qlib in (False, True))
    expected = {
        f"delay(x, {days})": x.shift(days),
        f"delta(x, {days})": x.diff(days),
        f"delta(delay(x, 3), {days})": x.shift(3).diff(days),
        f"product(x, {days})": strict.apply(np.prod),
        f"count(x, {days})": lenient.count().fillna(0),
        f"decay_linear(x, {days})": strict.apply(weighted),
        f"wma(x, {days})": strict.apply(weighted),
        f"WMA($x, {days})": lenient.apply(weighted) / lenient.count(),
        f"quantile(x, {days}, 0.8)": strict.quantile(0.8),
        f"Quantile($x, {days}, 0.2)": lenient.quantile(0.2),
        f"ema(x, {days})": x.ewm(span=days).mean(),
        "Mean($x, 0.25)": x.ewm(alpha=0.25).mean(),
        "Mean($x, 0)": x.expanding().mean(),
        "Max($x, 0)": x.expanding().max(),
        "Rank($x, 0)": x.expanding().rank(pct=True),
        f"Rank($x, {days})": lenient.rank(pct=True),
        f"Max($x, {days + 1})": x.rolling(days + 1, min_periods=1).max(),
        f"min(x, {days + 1}.9)": x.rolling(days + 1).min(),
        "ts_zscore(x, 6)": x.rolling(6).apply(lambda w: (w.iloc[-1] - w.mean()) / w.std() if np.ptp(w) else np.nan),
    }
    for text, found in zip(expected, computed(expected, {"x": x}, step), strict=True):
        np.testing.assert_allclose(found, expected[text].loc[0::step], rtol=1e-8, atol=1e-9, err_msg=text)


@seeded
@given(seeds, levels, st.integers(2, 33), st.integers(1, 7), st.booleans())
def test_covariance_and_correlation(seed, level, days, step, in_qlib):
    rng = np.random.default_rng(seed)
    x, y = awkward(rng, 50, 3, level), awkward(rng, 50, 3)
    texts = [f"{name}({'$' * in_qlib}x, y, {days})" for name in ("covariance", "correlation")]
    found = computed(texts, {"x": x, "y": y}, step)
    expected = np.full(found.shape, np.nan)
    for number, row in enumerate(range(0, 50, step)):
        for column in x:
            pairs = pd.concat([x[column] - level, y[column]], axis=1).loc[row - days + 1 : row].dropna()
            if len(pairs) >= (2 if in_qlib else days):
                varies = (pairs.nunique() > 1).all()
                expected[:, number, column] = pairs.cov().iat[0, 1], pairs.corr().iat[0, 1] if varies else np.nan
    assert_same(found, expected, level)


@seeded
@given(seeds, levels, st.integers(1, 3))
def test_operators_across_stocks_see_only_the_universe(seed, level, step):
    rng = np.random.default_rng(seed)
    x = awkward(rng, 30, 14, level)
    x.iloc[6] = 0.1 + level
    universe = rng.random(x.shape) < 0.8
    groups = rng.integers(4, size=x.shape)
    inside = (x - level).where(universe).stack()
    by_date = inside.groupby(level=0)
    by_group = inside.groupby([inside.index.get_level_values(0), groups.ravel()])

    def zscore(grouped):
        return ((inside - grouped.transform("mean")) / grouped.transform("std")).where(grouped.transform("nunique") > 1)

    expected = {
        "rank(x)": by_date.rank(pct=True),
        "scale(x)": (inside + level) / (inside + level).abs().groupby(level=0).transform("sum"),
        "scale(x, 3)": 3 * (inside + level) / (inside + level).abs().groupby(level=0).transform("sum"),
        "demean(x)": inside - by_date.transform("mean"),
        "zscore(x)": zscore(by_date),
        "indneutralize(x, IndClass.sector)": inside - by_group.transform("mean"),
        "group_mean(x, group)": (by_group.transform("mean") + level).where(inside.notna()),
        "group_zscore(x, group)": zscore(by_group),
        "group_rank(x, industry)": by_group.rank(pct=True),
    }
    for text, found in zip(expected, computed(expected, {"x": x}, step, 0, universe, groups), strict=True):
        assert_same(found, expected[text].unstack().iloc[::step], level)


def test_large_values_that_differ_are_ranked_apart_and_rounding_errors_are_not():
    (found,) = computed(["rank(x)"], {"x": [[1e9 + 1, 1e9, 1e9 + 0.5, 0.1 + 0.2, 0.3, -0.0, 0.0, -1e300]]})
    np.testing.assert_array_equal(8 * found[0], [8, 6, 7, 4.5, 4.5, 2.5, 2.5, 1])


@seeded
@given(seeds)
def test_operators_on_single_values(seed):
    rng = np.random.default_rng(seed)
    x, y = awkward(rng, 30, 4).round(), awkward(rng, 30, 4).round(1)
    known = x.notna() & y.notna()
    conditions = {
        **{"x < y": x < y, "x <= y": x <= y, "x > y": x > y, "x >= y": x >= y, "x == y": x == y, "x != y": x != y},
        "x && y": (x != 0) & (y != 0),
        "x || y": (x != 0) | (y != 0),
    }
    expected = {text: truth.astype(float).where(known) for text, truth in conditions.items()}
    with np.errstate(all="ignore"):
        expected |= {
            **{"x + y": x + y, "x - y": x - y, "x * y": x * y, "x / y": x / y, "-x": -x, "x ^ y": (x**y).where(known)},
            **{"abs(x)": x.abs(), "sign(x)": np.sign(x), "log(x)": np.log(x), "exp(x)": np.exp(x), "sqrt(x)": x**0.5},
            "signedpower(x, y)": (np.sign(x) * x.abs() ** y).where(known),
            "max(x, y)": x.where(x > y, y).where(known),
            "greater(x, 2)": x.clip(lower=2),
            "less(x, 2)": x.clip(upper=2),
            "max(x, 0)": x.clip(lower=0),
            "fill(x, y)": x.fillna(y),
            "!x": (x == 0).astype(float).where(x.notna()),
            "x ? y : 7": y.where(x != 0, 7).where(x.notna()),
        }
    for text, found in zip(expected, computed(expected, {"x": x, "y": y}), strict=True):
        np.testing.assert_allclose(found, expected[text].replace([np.inf, -np.inf], np.nan), err_msg=text)


def test_a_price_that_stands_still_is_exactly_its_own_mean():
    for days in range(2, 40):
        for text in ("close - mean(close, {})", "close - decay_linear(close, {})", "stddev(close, {})"):
            assert one(text.format(days), close=[33.07] * 40)[-1] == 0


def test_in_qlib_a_comparison_with_a_gap_is_false_once_the_stock_is_listed():
    close = [np.nan, 1, 2, np.nan, 3, 4]
    np.testing.assert_array_equal(one("$close > Ref($close, 1)", close=close), [np.nan, 0, 1, 0, 0, 1])
    np.testing.assert_array_equal(one("close > delay(close, 1)", close=close), [np.nan, np.nan, 1, np.nan, np.nan, 1])


def test_prices_are_adjusted_and_the_volume_the_other_way():
    # A split of two for one, after the first day.
    bars = {"close": [100, 51], "adj_close": [50, 51], "open": [98, 50], "vwap": [99, 50], "volume": [10, 30]}
    expected = {"open": [49, 50], "vwap": [49.5, 50], "volume": [20, 30], "traded_close": [100, 51]}
    expected |= {"returns": [np.nan, 0.02], "adv2": [np.nan, 1265], "$close": [50, 51]}
    for text, values in expected.items():
        np.testing.assert_allclose(one(text, **bars), values)
