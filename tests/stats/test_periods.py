"""The errors of a track record, against the bootstrap that they stand for and against formulas."""

import numpy as np
import pandas as pd
import pytest
from arch.bootstrap import StationaryBootstrap

from learnable.portfolio.sharpe import years_needed
from learnable.portfolio.track_record import sharpe_estimate
from learnable.stats.periods import Periods
from learnable.stats.regression import beta_so_far, with_neighbours

RNG = np.random.default_rng(0)


@pytest.mark.parametrize("count", [61, 1024, 1500])
def test_the_error_is_the_sum_over_all_pairs(count):
    values = RNG.normal(size=(2, count))
    chances = 0.9 ** np.abs(np.subtract.outer(np.arange(count), np.arange(count)))
    found = Periods(count, 10, 1, "day", 60, False)._block_errors(values)
    np.testing.assert_allclose(found**2, np.diag(values @ chances @ values.T))


def test_that_is_the_stationary_bootstraps():
    values = np.convolve(RNG.normal(size=2004), np.ones(5), "valid")
    values -= values.mean()
    drawn = StationaryBootstrap(10, values, seed=0).apply(np.sum, 4000).std()
    assert Periods(2000, 10, 1, "day", 60, False)._block_errors(values[None])[0] == pytest.approx(drawn, rel=0.04)


def test_stale_marks_get_nearly_their_true_error():
    errors = []
    for _ in range(40):
        values = np.convolve(RNG.normal(size=2520), np.ones(21) / 21, "valid")
        residuals = values - values.mean()
        errors.append(Periods.of(values, residuals, 252).standard_errors([residuals / 2500])[0].error)
    assert np.mean(errors) == pytest.approx(1 / np.sqrt(2500), rel=0.15)


def test_the_sharpe_ratios_error_is_los_for_normal_returns():
    estimate = sharpe_estimate(RNG.normal(1, 1, 100_000), 1)
    assert np.linalg.norm(estimate.influence) == pytest.approx(np.sqrt((1 + 1 / 2) / 100_000), rel=0.02)


def test_the_track_record_length_is_bailey_and_lopez_de_prados():
    # Their table: telling a yearly Sharpe ratio of 1 from 0 at 95%, one-sided, takes 2.71 years of daily returns.
    records = pd.DataFrame({"sharpe": [1.0, -1.0], "days_a_year": 252, "skewness": 0.0, "excess_kurtosis": 0.0})
    assert list(years_needed(records, alpha=0.1)) == pytest.approx([2.71, np.nan], abs=0.01, nan_ok=True)


def test_the_beta_so_far_uses_no_later_period():
    market, returns = RNG.normal(size=(2, 50))
    assert beta_so_far(returns, market, 12)[30] == pytest.approx(np.polyfit(market[:30], returns[:30], 1)[0])


def test_neighbours():
    found = with_neighbours(np.array([1.0, 2, 4, 9]), (range(-1, 0), range(1, 3)))
    assert found.T.tolist() == [[2, 4, 9, 4], [8, 5, 3, 6]]
