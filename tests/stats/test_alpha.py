"""Alpha, and errors that allow for bursts, slow swings and skew."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from learnable.core.metrics import Estimate
from learnable.stats.alpha import OF_A_RANKING, OF_A_SERIES, selection
from learnable.stats.dependence import Bootstrap, Days
from learnable.stats.inference import infer, with_skew
from learnable.stats.metrics import edge_within_groups
from learnable.tasks.ranking.by_date import book_returns

BOOTSTRAP = Bootstrap(10, 500, 0)
TERMS = {"books_a_year": 12, "edge_a_unit": 1, "cost": 0.001, "market_noise": 0, "shared_noise": 0}


def test_a_rankings_alpha_and_its_error_are_those_of_a_regression():
    market, noise = np.random.default_rng(0).normal(0.02, 0.04, (2, 200))
    rows = pd.DataFrame({"gross": 0.8 * market + noise, "market": market, **TERMS})
    fit = sm.OLS(rows["gross"], sm.add_constant(market)).fit(cov_type="HC0")
    before, after = (metric.estimate(rows, None) for metric in OF_A_RANKING)
    assert [before.value / 12, selection(rows).beta] == pytest.approx(fit.params.tolist())
    assert np.linalg.norm(before.influence) / 12 == pytest.approx(fit.bse.iloc[0])
    assert after.value == pytest.approx(before.value - 0.012)


def test_wild_stocks_get_no_beta_from_their_own_part_in_the_mean():
    rng = np.random.default_rng(0)
    is_wild = np.arange(20) < 10
    returns = rng.normal(0, 0.01, (5000, 1)) + np.where(is_wild, 0.03, 0.005) * rng.normal(size=(5000, 20))
    weights = np.broadcast_to(np.where(is_wild, 0.1, -0.1), returns.shape)
    rows = pd.DataFrame(book_returns(weights, weights, returns))
    assert np.polyfit(rows["market"], rows["gross"], 1)[0] > 0.3
    assert selection(rows).beta == pytest.approx(0, abs=0.08)


def test_being_long_a_rising_series_is_no_alpha():
    market = np.array([0.03, 0.01, 0.03, 0.01])
    for position, alpha in (([1, 1, 1, 1], 0), ([1, 1, 0, 0], 0), ([1, 0, 1, 0], 12 * 0.005)):
        rows = pd.DataFrame({"position": position, "market": market, **TERMS})
        assert OF_A_SERIES.before_costs.estimate(rows, None).value == pytest.approx(alpha)


def mean_of(values):
    return Estimate(values.mean(), (values - values.mean()) / len(values))


def coverage(samples, days):
    return np.mean([test.low <= 0 <= test.high for test in infer(list(map(mean_of, samples)), 0, days, 0.95)])


def test_dates_in_a_burst_count_as_the_one_fact_that_they_are():
    dates = np.union1d(np.arange(0, 2500, 21), np.array([[300], [1200], [2000]]) + np.arange(20))
    sums = np.random.default_rng(0).normal(size=(400, 2600)).cumsum(axis=1)
    days = Days.spaced(pd.DataFrame({"sample": dates}), 21, BOOTSTRAP, may_drift=False)
    assert coverage(sums[:, dates + 21] - sums[:, dates], days) > 0.92


def test_slow_swings_widen_an_interval_and_plain_noise_seldom_does():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(400, 2500))
    sign = np.where(rng.random(noise.shape) < 1 / 500, -1, 1).cumprod(axis=1) * rng.choice([-1, 1], (400, 1))
    days = Days(2500, BOOTSTRAP)
    assert coverage(noise + 0.3 * sign, days) > 0.85
    assert coverage(noise + 0.07 * sign, Days(2500, BOOTSTRAP, is_one_bet=True)) > 0.9
    errors = days.standard_errors([mean_of(values).influence for values in noise])
    assert np.mean([error.degrees_of_freedom < 200 for error in errors]) < 0.05


def test_fair_bets_that_lose_seldom_and_much_seldom_pass():
    rng = np.random.default_rng(0)
    bets = np.where(rng.random((400, 2000)) < 1 / 400, -399, 1) + rng.normal(0, 5, (400, 2000))
    days = Days(2000, BOOTSTRAP)
    estimates = [estimate for estimate in map(mean_of, bets) if estimate.value > 0]
    plain = infer(estimates, 0, days, 0.95)
    corrected = [with_skew(*both, days.blocks) for both in zip(plain, estimates, strict=True)]
    assert sum(test.p_value < 0.05 for test in plain) >= 30
    assert sum(test.p_value < 0.05 for test in corrected) < 20


def test_an_edge_that_lies_between_groups_is_none_within_them():
    labels, groups = np.array([0, 0, 0, 1, 0, 1, 1, 1]), np.repeat([0, 1], 4)
    assert edge_within_groups(labels, groups, groups).value == 0
    assert edge_within_groups(labels, groups, np.zeros(8, int)).value == pytest.approx(0.25)
