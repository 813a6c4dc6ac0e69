import numpy as np
import pandas as pd
import pytest
from harness import market, series

from learnable.data.panels import to_panel
from learnable.features import baselines, dft
from learnable.features.market import Market
from learnable.features.returns import return_stats, statistics
from learnable.features.technical import technical
from learnable.features.volatility import garman_klass
from learnable.features.windows import Cohort, by_cohort
from learnable.stats.rows import standardised
from learnable.tasks.charts.classes import size_classes
from learnable.tasks.charts.samples import make_samples


def windows_of(*rows):
    prices = np.array(rows, float)
    return Cohort(prices, prices)


def test_dft_of_a_cosine():
    chart = windows_of(30 + 7 * np.cos(2 * np.pi * 3 * np.arange(100) / 100 + np.pi))
    # Scaled to 0..1 it is 1/2 - cos/2, so term 0 is 50 and term 3 is -25.
    np.testing.assert_allclose(dft.modulus(chart, 5).iloc[0], [50, 0, 0, 25, 0], atol=1e-9)
    np.testing.assert_allclose(dft.complex_parts(chart, 4).iloc[0], [50, 0, 0, -25, 0, 0, 0, 0], atol=1e-9)
    assert dft.modulus(chart, 95).shape == (1, 51)
    np.testing.assert_allclose(dft.reconstruct(chart.prices, 4), chart.prices)


def test_baselines():
    chart = windows_of([1, 2, 1, 2, 1])
    assert baselines.volatility(chart).iat[0, 0] == pytest.approx(np.log(2))
    assert baselines.price_level(chart).iat[0, 0] == 1
    assert baselines.distinct_prices(chart).iat[0, 0] == 2


def test_garman_klass():
    bars = pd.DataFrame({"open": [100, 100], "high": [110, 102], "low": [100, 98], "close": [105, 100]})
    # 0.5 * 0.0953102^2 - 0.386294 * 0.0487902^2 = 0.00362245, and 0.5 * 0.0400053^2 = 0.00080021
    assert garman_klass(bars, 2)[1] == pytest.approx(np.sqrt((0.00362245 + 0.00080021) / 2), rel=1e-5)


def test_a_dividend_adjustment_moves_no_ratio_within_a_day():
    bars = series().set_index("date")
    plain = technical(bars, [0, 1], [5], 21)
    adjusted = technical(bars.assign(adj_close=bars["adj_close"] / 2), [0, 1], [5], 21)
    pd.testing.assert_frame_equal(plain, adjusted)


def test_return_stats_ignore_the_price_level_and_the_labels():
    prices, caps = market()
    classes = size_classes(caps, 3000, 3)

    def table(prices, classes):
        samples = make_samples(to_panel(prices), classes, 40, 20)
        return by_cohort(return_stats, 40, samples).set_index([samples.table["ticker"], samples.table["start"]])

    whole = table(prices, classes)
    pd.testing.assert_frame_equal(whole, table(prices.assign(adj_close=prices["adj_close"] * 1000), classes))
    relabelled = table(prices, 1 - classes.iloc[::3])
    pd.testing.assert_frame_equal(whole.loc[relabelled.index], relabelled)


def closes(returns):
    return np.exp(np.pad(returns, ((0, 0), (1, 0))).cumsum(axis=1))


def test_statistics_of_a_stock_that_doubles_the_market():
    moves = np.random.default_rng(0).normal(0, 0.01, (1, 99))
    row = pd.DataFrame(statistics(2 * moves, Market(closes(moves)))).iloc[0]
    assert row[["beta", "market_correlation", "own_volatility"]].tolist() == pytest.approx([2, 1, 0])
    assert row["autocorrelation_1"] == pytest.approx(pd.Series(moves[0]).autocorr())


def test_return_stats_are_percentiles_among_the_tickers_that_trade():
    prices = closes(standardised(np.random.default_rng(0).normal(size=(4, 99))) * [[0.03], [0.01], [0.04], [0.02]])
    flat, unlisted = np.ones(100), np.full(100, np.nan)
    table = return_stats(Cohort(prices, np.vstack([prices, flat, unlisted])))
    assert table["volatility"].tolist() == [5 / 8, 1 / 8, 7 / 8, 3 / 8]


def test_a_stock_is_not_its_own_peer():
    returns = np.random.default_rng(0).normal(0, 0.01, (600, 99))
    others = np.sort(np.corrcoef(returns), axis=1)[:, :-1]
    found = Market(closes(returns)).peer_statistics(returns)
    np.testing.assert_allclose(found["peers_closest_tie"], others[:, -5:].mean(axis=1))
    np.testing.assert_allclose(found["peers_tie"], others[:, -25:].mean(axis=1))
