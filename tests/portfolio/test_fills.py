"""The prices that orders get, on bars small enough to work by hand."""

import numpy as np
import pandas as pd
import pytest
from ranking_traps import penny_stocks, price_limits, thin_stocks

from learnable.core.panel import Panel
from learnable.portfolio.fills import closing_fills
from learnable.portfolio.opens import series_fills
from learnable.portfolio.returns import Holdings
from learnable.portfolio.weights import by_rank, rank_so_far

# A dear share that never repeats a close.
WALK = (1000 + np.random.default_rng(0).normal(0, 10, 100).cumsum()).round(2)


def panel(close, **fields):
    fields = {"close": close, "adj_close": close, **fields}
    fields = {name: np.array(values, float).reshape(len(close), -1) for name, values in fields.items()}
    present = np.ones(fields["close"].shape, bool)
    return Panel(pd.bdate_range("2020", periods=len(close)), pd.RangeIndex(present.shape[1]), fields, present)


def at_close(close, **fields):
    return closing_fills(Holdings.of(panel(close, **fields))).at_close[:, 0]


def test_an_order_waits_out_a_repeated_close_and_a_short_halt_but_not_a_long_one():
    close = WALK.copy()
    close[11:13] = close[10]
    close[20:23] = close[40:70] = np.nan
    expected = close.copy()
    expected[11:13], expected[20:23] = close[13], close[23]
    expected[40:49], expected[49:70] = close[39], close[70]
    np.testing.assert_array_equal(at_close(close), expected)


def test_a_bar_with_no_range_or_no_volume_cannot_be_traded():
    high, volume = WALK + 5, np.full(100, 900)
    high[30], volume[50] = WALK[30], 0
    filled = at_close(WALK, high=high, low=WALK, volume=volume)
    assert np.flatnonzero(filled != WALK).tolist() == [30, 50]
    # A fund has neither on any day.
    np.testing.assert_array_equal(at_close(WALK, high=WALK, low=WALK, volume=np.zeros(100)), WALK)


def test_a_penny_stocks_repeats_are_prices_and_its_tick_is_a_cost():
    close = np.resize([0.50, 0.50, 0.51, 0.51, 0.50, 0.49], 100)
    fills = closing_fills(Holdings.of(panel(close)))
    np.testing.assert_array_equal(fills.at_close[:, 0], close)
    assert fills.costs(np.array([0]), cost_bps=5).item() == pytest.approx(0.01)
    assert closing_fills(Holdings.of(panel(WALK))).costs(np.array([0]), cost_bps=5).item() == pytest.approx(0.0005)


def blocked(market):
    return closing_fills(Holdings.of(panel(market["prices"].to_numpy()))).is_blocked


def test_limits_are_found_from_closes_alone_and_only_where_there_are_some():
    market = price_limits(0)
    is_at_the_limit = market["prices"].pct_change().abs().to_numpy() > 0.0499
    assert blocked(market)[is_at_the_limit].mean() > 0.99
    assert blocked(market)[~is_at_the_limit].mean() < 0.02
    for market in (thin_stocks(0), penny_stocks(0)):
        assert not blocked(market)[market["prices"].diff().to_numpy() != 0].any()


def test_a_series_fills_at_the_next_open_unless_the_opens_are_copies():
    real = WALK + 4
    np.testing.assert_allclose(series_fills(panel(WALK, open=real)).prices("next_open")[:-1, 0], real[1:])
    # One real open among the copies is not trusted either, since to pick it would pick the bounce.
    copied = np.roll(WALK, 1)
    copied[50] += 4
    np.testing.assert_allclose(series_fills(panel(WALK, open=copied)).prices("next_open")[2:-1, 0], WALK[3:])


def test_positions_follow_the_rank_and_know_no_later_score():
    np.testing.assert_allclose(rank_so_far(np.array([5, 9, 1, 7, 7])), [0, 1 / 2, -2 / 3, 1 / 4, 1 / 5])
    np.testing.assert_allclose(by_rank(np.array([[0.4, 0.2, 0, -0.2, -0.4]])), [[2 / 3, 1 / 3, 0, -1 / 3, -2 / 3]])
