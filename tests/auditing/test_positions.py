"""Positions are traded as they stand."""

import numpy as np
import pandas as pd
import pytest
from small_market import CLOSES, DAYS, MARKET, audit, failed, noise, row, walk

from learnable import UserError

POSITION = pd.Series(np.random.default_rng(1).choice([-1.0, 0, 1], len(DAYS)), DAYS)
FREE = {"delay": 0, "cost_bps": 0}
SEVERAL = pd.DataFrame({ticker: walk(seed) for seed, ticker in enumerate(["AAA", "BBB", "CCC"])})
WEIGHTS = pd.DataFrame(np.random.default_rng(2).dirichlet([1, 1, 1], len(DAYS)), DAYS, SEVERAL.columns)


def earned(*tables, **options):
    return audit(*tables, **options).samples.set_index("end")


@pytest.mark.parametrize("size", [1, 0.37])
def test_a_position_earns_the_return_to_the_next_close(size):
    found = earned(size * POSITION, CLOSES, values="positions", **FREE)
    np.testing.assert_allclose(found["gross_return"], (size * POSITION.shift() * MARKET).dropna(), atol=1e-8)


def test_the_fill_the_drift_and_the_costs_by_hand():
    bars = pd.DataFrame({"open": [99, 102, 108, 100, 97], "close": [100, 110, 99, 104, 100]}, DAYS[:5]) * 100.01
    found = earned(pd.Series([1, 1, -1, 0, 0], DAYS[:5], name="position"), bars, cost_bps=10)
    # It buys at 102, holds, sells twice over at 100, and buys back at 97 a short that had grown to 104/99 of 94/99.
    short = 104 / 94
    gross = [(110 - 102) / 100, 99 / 110 - 1, (100 - 99) / 99 - (104 - 100) / 99, short * (104 - 97) / 104]
    np.testing.assert_allclose(found["gross_return"], gross, atol=1e-7)
    np.testing.assert_allclose(found["gross_return"] - found["net_return"], [0.001, 0, 0.002, 0.001 * short], atol=1e-7)


def test_with_no_opens_a_delay_is_so_many_closes():
    for delay in (1, 3):
        found = earned(POSITION, CLOSES, delay=delay, cost_bps=0)["gross_return"]
        assert found.corr(POSITION.shift(delay + 1) * MARKET) > 0.9995


def test_dates_that_name_the_day_held_move_back():
    late = earned(POSITION.shift(), CLOSES, dated="predicted", **FREE)
    pd.testing.assert_frame_equal(late, earned(POSITION, CLOSES, **FREE))


def test_a_month_that_is_dated_when_held_is_known_only_a_day_earlier():
    monthly = POSITION.resample("MS").last().shift().dropna()
    found = earned(monthly, CLOSES, dated="predicted", **FREE)["gross_return"]
    np.testing.assert_allclose(found, (monthly.reindex(DAYS, method="ffill") * MARKET)[found.index], atol=1e-8)


def test_a_table_of_changes_and_one_of_holdings():
    weights = (SEVERAL.rolling(20).mean() < SEVERAL) / 3
    expected = earned(weights, SEVERAL, values="positions", **FREE)
    pd.testing.assert_frame_equal(
        earned(weights.where(weights.diff() != 0), SEVERAL, values="positions", **FREE), expected
    )
    with pytest.raises(UserError, match="does not say what was held"):
        audit(weights.stack().rename("weight").loc[lambda own: own > 0], SEVERAL)


def test_a_position_stands_until_the_next():
    weekly = earned(POSITION[::5], CLOSES, **FREE)["gross_return"]
    np.testing.assert_allclose(weekly, (POSITION[::5].reindex(DAYS).ffill().shift() * MARKET).dropna(), atol=1e-8)


LAYOUTS = {
    "wide": (WEIGHTS, {"values": "positions"}),
    "long": (WEIGHTS.stack().rename("weight"), {}),
    "percent": (100 * WEIGHTS.stack().rename("weight"), {"capital": 100}),
    "money and cash": ((7000 * WEIGHTS).assign(cash=0.0), {}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_weights_in_every_layout(layout):
    table, options = LAYOUTS[layout]
    expected = (WEIGHTS.shift() * SEVERAL.pct_change()).sum(axis="columns")[1:]
    np.testing.assert_allclose(earned(table, SEVERAL, **FREE, **options)["gross_return"], expected, atol=1e-8)


def test_a_ticker_with_no_row_is_sold_and_calls_share_the_capital():
    calls = (WEIGHTS > 0.3).astype(float)
    held = calls.stack().rename("signal").loc[lambda own: own > 0]
    expected = (calls.shift() * SEVERAL.pct_change()).sum(axis="columns")[1:] / calls.sum(axis="columns").max()
    np.testing.assert_allclose(earned(held, SEVERAL, **FREE)["gross_return"], expected, atol=1e-8)


def test_a_holding_with_no_prices_is_never_passed_over():
    with pytest.raises(UserError, match="holds CCC, which the prices lack"):
        audit(WEIGHTS, SEVERAL[["AAA", "BBB"]], values="positions")
    assert row(WEIGHTS.assign(CCC=0.0), SEVERAL[["AAA", "BBB"]], values="positions")["n_test"] == len(MARKET)


HINT = np.sign(MARKET.shift(-1) + noise(4, 0.06)).reindex(DAYS).rename("position")


def test_the_break_even_costs_use_up_the_gain_and_the_alpha():
    free = row(HINT, CLOSES, **FREE)
    assert free["verdict"] == "learnable"
    at_the_alphas = row(HINT, CLOSES, delay=0, cost_bps=free["break_even_bps_of_alpha"] * 1.01)
    assert (at_the_alphas["verdict"], at_the_alphas["alpha"]) == ("below costs", pytest.approx(0, abs=0.01))
    assert row(HINT, CLOSES, delay=0, cost_bps=free["break_even_bps"])["annual_return"] == pytest.approx(0, abs=0.002)


@pytest.mark.parametrize("delay", [0, 1])
def test_a_day_later_is_the_audit_with_one_more_delay(delay):
    later = row(HINT, CLOSES, delay=delay + 1)["alpha"]
    assert row(HINT, CLOSES, delay=delay)["alpha_a_day_later"] == pytest.approx(later, abs=0.005)


def test_the_share_of_the_best_days():
    returns = (HINT.shift() * MARKET).dropna()
    assert row(HINT, CLOSES, **FREE)["best_days_share"] == pytest.approx(
        returns.nlargest(10).sum() / returns.sum(), 1e-3
    )


def test_interest_is_paid_on_what_is_held():
    half = pd.Series(0.5, DAYS, name="position")
    gross = row(half, CLOSES, benchmark="cash", **FREE)["alpha"]
    assert gross - row(half, CLOSES, benchmark="cash", cash=0.04, **FREE)["alpha"] == pytest.approx(0.0196, abs=1e-4)


def test_positions_that_know_a_later_price_are_suspect():
    leak = np.sign(CLOSES.shift(-42) - CLOSES).rename("position")
    assert failed(audit(leak, CLOSES)) == "Made from no later price"


def test_a_bounce_cannot_be_traded_at_its_own_close():
    closes = CLOSES * (1 + 0.003 * np.sign(noise(6, index=DAYS)))
    assert failed(audit(-np.sign(closes.diff()), closes.rename("adj_close"), **FREE)) == "Holds at the next price"


def test_holding_a_winner_is_no_skill():
    winner = (1 + MARKET + noise(8) + 0.0007).cumprod().rename("adj_close") * 1e4
    always = pd.Series(1.0, winner.index, name="position")
    assert failed(audit(always, winner, benchmark=CLOSES, trained_until="2000-01-01")) == "Beats holding the same"


def test_positions_count_with_the_forecasts_of_the_same_series():
    audit(noise(1), CLOSES, values="scores", tries="tries.csv")
    assert row(POSITION, CLOSES, tries="tries.csv")["tries"] == 2


def test_exposure_by_group():
    groups = pd.DataFrame({"ticker": ["AAA", "BBB", "CCC"], "sector": ["Energy", "energy", "Tech"]})
    table = audit(WEIGHTS * [1, 1, -1], SEVERAL, values="positions", groups=groups).tables["exposure_by_group"]
    means = WEIGHTS[:-1].mean()
    assert table.set_index("group")["net"].to_dict() == pytest.approx(
        {"Energy": means[:2].sum(), "Tech": -means["CCC"]}
    )
