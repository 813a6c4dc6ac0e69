import numpy as np
import pandas as pd
import pytest
from scipy import stats

from learnable.portfolio.performance import performance
from learnable.portfolio.portfolio import trade, trade_books
from learnable.portfolio.returns import forward_return
from learnable.portfolio.sharpe import deflate, luckiest_of
from learnable.stats.dependence import Bootstrap
from learnable.tasks.direction.trading import information_coefficient


def long_or_flat(position, moves, cost_bps):
    return trade(
        np.array(position, float)[:, None], position * np.array(moves), np.full((len(moves), 1), cost_bps / 1e4)
    )


def run(position, moves, cost_bps):
    dates = pd.date_range("2021-01-01", periods=len(position))
    held = long_or_flat(np.ones(len(position)), moves, cost_bps)
    return performance([long_or_flat(position, moves, cost_bps)], held, dates, Bootstrap(10, 500, 0), 0.95).iloc[0]


def test_a_forward_return_needs_both_its_prices():
    prices = np.array([[10, 20], [11, np.nan], [12, 30.0]])
    earned = forward_return(prices, bought=np.array([-1, 0, 1, 2]), sold=np.array([0, 2, 2, 3]))
    np.testing.assert_allclose(earned, [[np.nan] * 2, [0.2, 0.5], [1 / 11, np.nan], [np.nan] * 2])


def test_a_book_pays_for_what_differs_from_the_one_that_it_replaces():
    weights = np.array([[1, -1, 0], [0, 1, -1], [1, 0, -1.0]])
    gross, costs, replaces = np.array([0.02, 0.01, 0.03]), np.full((3, 3), 0.001), np.array([-1, -1, 0])
    # A book that ended long ago was sold, so the same stock is bought again.
    assert trade_books(weights, gross, costs, np.array([0, 1, 9]), replaces, horizon=2).traded.tolist() == [2, 2, 4]
    portfolio = trade_books(weights, gross, costs, np.arange(3), replaces, horizon=2)
    np.testing.assert_allclose(portfolio.net, [0.018, 0.008, 0.028])
    np.testing.assert_allclose(portfolio.equity(), [1.018, 1.026, 1.054])
    assert portfolio.break_even_bps() == pytest.approx(100)


def test_a_case_worked_by_hand():
    position, moves = np.array([1, 1, 0, 1, 0]), [0.10, -0.20, 0.05, 0.25, -0.02]
    # At 1% a trade, 100 is 99 after buying and grows to 108.9, falls to 87.12, is 86.2488 after selling,
    # 85.386312 after buying and grows to 106.73289, and is 105.6655611 after selling.
    equity = [100, 108.9, 87.12, 86.2488, 106.73289, 105.6655611]
    daily = np.diff(equity) / equity[:-1]
    result = run(position, moves, 100)
    assert result["total_return"] == pytest.approx(0.056655611)
    assert result["max_drawdown"] == pytest.approx(1 - 86.2488 / 108.9)
    assert result["sharpe"] == pytest.approx(daily.mean() / daily.std(ddof=1) * np.sqrt(365.25))
    assert result["trades_a_year"] == pytest.approx(4 / 5 * 365.25)
    ranked = pd.DataFrame({"score": [4, 1, 2, 5, 3], "earned": moves, "fold": 0})
    assert information_coefficient(ranked, "earned") == pytest.approx(0.9)
    # Before costs 100 becomes 110, and four trades share the gain.
    assert result["break_even_bps"] == pytest.approx(1e4 * (1 - (100 / 110) ** 0.25))
    assert np.isnan([result["sharpe_low"], result["sharpe_high"]]).all()


def test_always_long_at_no_cost_is_buy_and_hold():
    prices = 50 * np.exp(np.random.default_rng(0).normal(0.0005, 0.01, 1001).cumsum())
    position = np.ones(1000, int)
    np.testing.assert_allclose(long_or_flat(position, prices[1:] / prices[:-1] - 1, 0).equity(), prices[1:] / prices[0])
    result = run(position, prices[1:] / prices[:-1] - 1, 0)
    assert (result["sharpe_over_hold"], result["sharpe_over_hold_high"]) == (0, 0)
    # Lo (2002): with independent days, a daily Sharpe ratio's standard error is near 1 / sqrt(days).
    assert result["sharpe_high"] - result["sharpe_low"] == pytest.approx(2 * 1.96 * np.sqrt(365.25 / 1000), rel=0.2)


def test_the_break_even_cost_over_hold_makes_the_two_equal():
    moves = np.random.default_rng(1).normal(0, 0.01, 200)
    position = (moves > -0.005).astype(int)
    cost = run(position, moves, 0)["break_even_bps_over_hold"]
    assert run(position, moves, cost)["total_return"] == pytest.approx(
        run(position * 0 + 1, moves, cost)["total_return"]
    )


def test_never_trading_earns_nothing():
    result = run(np.zeros(100, int), np.full(100, 0.01), 5)
    assert (result["total_return"], result["sharpe"], result["max_drawdown"]) == (0, 0, 0)


def test_the_luckiest_of_many_matches_the_expected_maximum_of_normals():
    assert [luckiest_of(n) for n in (1, 10, 100)] == pytest.approx([0, 1.5388, 2.5076], abs=0.04)


def test_deflation():
    track = {"days": 1001, "days_a_year": 250, "skewness": 0, "excess_kurtosis": 0, "sharpe_low": 0}
    alone = deflate(pd.DataFrame([track | {"sharpe": 1.0}]), 1).iloc[0]
    assert alone["deflated_probability"] == pytest.approx(stats.norm.cdf(2 / np.sqrt(1 + 0.5 / 250)))
    among_ten = deflate(pd.DataFrame([track | {"sharpe": 1.0}]), 10).iloc[0]
    assert among_ten["deflated_sharpe"] == pytest.approx(1 - 0.5 * 1.5388, abs=0.02)
