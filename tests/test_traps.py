"""One seed of each market in benchmarks/: the verdict, and the Check that gives it."""

import numpy as np
import pandas as pd
import pytest
import ranking_traps
import series_traps
from calibration import STUDIES
from harness import SHARED, needs_shared
from markets import series_market, with_bounce

from learnable import UserError, audit, evaluate

LUCK = "The return beats luck"
HINDSIGHT = "Holds without hindsight"
NEXT_PRICE = "Holds at the next price"


def run(study, **changes):
    return (audit if "scores" in study else evaluate)(**study | changes, tries=None)


def deciding(result):
    return result.verdict, next((check.name for check in result.checks if not check.passed), None)


@pytest.mark.parametrize(
    ("kind", "verdict", "check"),
    [
        ("smoothed_label", "not shown", LUCK),
        ("own_threshold", "not shown", "Beats its placebo"),
        ("bounce_with_own_label", "label only", LUCK),
        ("leak_with_own_label", "suspect", "Does not know the return"),
        ("copied_opens", "label only", LUCK),
        ("undeclared_training", "suspect", "Holds on the last dates"),
        ("declared_training", "not shown", LUCK),
        ("thin_stocks", "label only", LUCK),
        ("penny_reversal", "below costs", "Left after costs"),
        ("penny_momentum", "not shown", LUCK),
        ("price_limits", "label only", LUCK),
        ("real_but_costly", "below costs", "Left after costs"),
        ("beta_in_a_rising_market", "label only", LUCK),
        ("fallen_survivors", "suspect", HINDSIGHT),
        ("volatile_survivors", "suspect", HINDSIGHT),
        ("last_caps", "suspect", HINDSIGHT),
        ("dividend_column", "not shown", LUCK),
        ("noisy_closes", "not shown", LUCK),
        ("faint_0.12", "learnable", None),
        ("volatility_premium", "learnable", None),
    ],
)
def test_the_verdict_and_its_cause(kind, verdict, check):
    # On this seed, the last dates happen to do worse.
    changes = {"trained_until": "2000-01-01"} if kind == "real_but_costly" else {}
    result = run(STUDIES[kind](0), **changes)
    assert deciding(result) == (verdict, check)
    assert ("To clear this" in result.findings) == (check in (HINDSIGHT, "Holds on the last dates"))


def test_the_placebo_is_the_chance_level_and_is_shown():
    result = run(series_traps.smoothed_label(0))
    row = result.scores.iloc[0]
    assert row["balanced_accuracy"] > 0.75
    assert row["placebo"] == pytest.approx(row["balanced_accuracy"], abs=0.04)
    assert f"against a placebo of {row['placebo']:.1%}" in result.checks[-1].figure


def volatility(bars):
    return bars["close"].pct_change().rolling(21).std()


def stormier(bars):
    later = volatility(bars).shift(-10)
    return (later > volatility(bars)).where((later + volatility(bars)).notna())


def test_a_column_that_was_made_from_the_prices_has_a_true_placebo_too():
    prices = series_market("steady", 0)
    prices["hint"] = -volatility(prices)
    result = run(series_traps.only_signal(prices, series_traps.hint), label={"function": stormier, "horizon": 10})
    assert result.scores["balanced_accuracy"].item() > 0.6
    assert deciding(result) == ("not shown", "Beats its placebo")


def test_a_label_of_a_fall_is_traded_short():
    def down_tomorrow(bars):
        return 1 - series_traps.up_tomorrow(bars)

    market = series_traps.faint(0, 0.2)
    prices = market["prices"].assign(hint=-market["scores"])
    result = run(series_traps.only_signal(prices, series_traps.hint), label={"function": down_tomorrow, "horizon": 1})
    assert result.verdict == "learnable"


def test_a_storm_that_goes_with_a_fall_is_no_question_about_the_return():
    def large_move(bars):
        move = np.log(bars["close"]).diff().shift(-1)
        return (move.abs() > 0.012).where(move.notna())

    rng = np.random.default_rng(0)
    prices = series_traps.bars_from(np.where(rng.random(1000) < 0.2, -0.02, 0.005) + rng.normal(0, 0.002, 1000), rng)
    result = evaluate(prices, features=[], signals=["reversal"], label={"function": large_move, "horizon": 1})
    assert "alpha" not in result.scores


def test_a_trade_at_the_same_close_is_fair_only_for_a_score_that_is_not_made_from_it():
    bouncing = series_traps.only_signal(series_market("bounce", 0), series_traps.minus_todays_return)
    assert deciding(run(bouncing, backtest={"fill": "close"})) == ("suspect", NEXT_PRICE)
    faint = series_traps.faint(0, 0.2)
    assert run(faint, prices=faint["prices"]["close"], delay=0).verdict == "learnable"
    closes = ranking_traps.noisy_closes(0)["prices"]
    made_from_it = -closes.pct_change() + np.random.default_rng(0).normal(0, 0.1, closes.shape)
    assert deciding(run(ranking_traps.audit_of(closes, made_from_it, 1), delay=0)) == ("suspect", NEXT_PRICE)


def test_opens_that_nearly_copy_the_close_share_its_bounce():
    rng = np.random.default_rng(0)
    bars = with_bounce(rng, series_market("random_walk", 0))[["date", "close"]]
    bars["open"] = bars["close"].shift() * rng.normal(1, 0.001, len(bars))
    assert deciding(run(series_traps.only_signal(bars, series_traps.minus_todays_return))) == ("suspect", NEXT_PRICE)


def test_dated_members_clear_a_list_of_hindsight():
    market = ranking_traps.survivors(0)
    days = market["prices"].index
    members = pd.DataFrame({"ticker": market["prices"].columns, "start": days[0], "end": days[-1]})
    # So that a fallen stock is not also a cheap one.
    prices = market["prices"] * np.random.default_rng(0).lognormal(6, 3, len(members))
    assert run(market, prices=prices, members=members, trained_until="2000-01-01").verdict == "learnable"


def test_only_dates_after_training_are_judged():
    market = series_traps.trained_on_the_first_dates(0)
    last_day = market["scores"].index[999]
    expected = run(market, scores=market["scores"].iloc[1000:]).scores
    pd.testing.assert_frame_equal(run(market, trained_until=str(last_day.date())).scores, expected)
    with pytest.raises(UserError, match="trained_until: no score is later than 2030-01-01"):
        run(market, trained_until="2030-01-01")


@needs_shared
@pytest.mark.parametrize("start", [None, "2010-01-01"])
def test_thin_stocks_of_the_real_sp500_need_their_members(start):
    def thin(bars):
        return -(bars["close"] * bars["volume"]).rolling(63).mean()

    prices = pd.read_parquet(
        SHARED / "sp500/prices.parquet", columns=["date", "ticker", "close", "adj_close", "volume"]
    )
    study = {"prices": prices, "task": "ranking", "features": [], "signals": [thin], "start": start}
    assert deciding(run(study)) == ("suspect", HINDSIGHT)
    if start:
        assert run(study, universe={"members": str(SHARED / "sp500/members.csv")}).verdict == "not shown"
