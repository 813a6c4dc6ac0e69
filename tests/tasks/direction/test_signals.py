import numpy as np
import pandas as pd
import pytest
from harness import quick, series
from sklearn.metrics import roc_auc_score

PRICES = series(600)
CLOSE, DATES = PRICES["adj_close"].to_numpy(), pd.DatetimeIndex(PRICES["date"])
MOVES = np.diff(np.log(CLOSE), prepend=np.nan)
# The first day on which each has a value, and that value.
BY_HAND = {
    "momentum": (252, lambda day: CLOSE[day - 21] / CLOSE[day - 252] - 1),
    "reversal": (21, lambda day: -(CLOSE[day] / CLOSE[day - 21] - 1)),
    "low_volatility": (63, lambda day: -MOVES[day - 62 : day + 1].std(ddof=1)),
}


@pytest.fixture(scope="module")
def unfitted():
    return quick(PRICES, features=[], signals=list(BY_HAND), tries=None)


@pytest.mark.parametrize("name", BY_HAND)
def test_a_signal_is_judged_as_it_is_on_every_day_that_it_has_a_value(unfitted, name):
    first, value = BY_HAND[name]
    values = np.array([value(day) for day in range(first, 599)])
    made, row = unfitted.predictions.query("features == @name"), unfitted.scores.set_index("features").loc[name]
    assert made["end"].tolist() == DATES[first:-1].tolist()
    np.testing.assert_allclose(made["score"], values, atol=1e-12)
    assert made["predicted"].tolist() == [values[n] > values[: n + 1].mean() for n in range(len(values))]
    assert (row["model"], row["protocol"], row["verdict"]) == ("none", "all_dates", "not shown")
    assert row["auc"] == pytest.approx(roc_auc_score(made["label"], values))


def test_beside_a_model_a_signal_has_the_same_test_days():
    days = quick(PRICES, signals=["reversal"]).predictions.groupby(["model", "protocol"])["end"].agg(list)
    # 30% of the 536 days that follow the warm-up.
    assert days.to_dict() == {(model, "holdout"): DATES[-162:-1].tolist() for model in ("logistic", "none")}


def test_a_planted_signal_is_learnable_and_its_opposite_is_not():
    hint = np.roll(MOVES, -1) / np.nanstd(MOVES) + np.random.default_rng(0).normal(0, 3, 600)
    table = pd.DataFrame({"date": DATES, "right": hint, "wrong": -hint})
    keys = {"extra": {"tip": {"file": table, "lag": 0}}, "features": []}
    scores = quick(PRICES, signals=["tip_right", "tip_wrong"], **keys).scores.set_index("features")
    assert scores["verdict"].to_dict() == {"tip_right": "learnable", "tip_wrong": "not shown"}
    assert scores["auc"].sum() == pytest.approx(1)
    whole_table = quick(PRICES, signals=["tip"], **keys).scores.set_index("features")
    assert whole_table["verdict"].to_dict() == {"tip: tip_right": "learnable", "tip: tip_wrong": "not shown"}


def test_with_closes_alone_sigma_is_the_deviation_of_returns():
    closes = quick(PRICES[["date", "close"]])
    sigma = np.array([MOVES[day - 20 : day + 1].std(ddof=1) for day in range(63, 599)])
    np.testing.assert_allclose(closes.samples["sigma"], sigma)
    assert closes.samples["label"].tolist() == (MOVES[64:] > 0.125 * sigma).tolist()


def test_closes_alone_lose_only_the_two_ratios_within_the_day():
    screening = {"adf_level": 0.05, "vif_limit": None}
    full, closes = (quick(prices, screening=screening).tables["adf"] for prices in (PRICES, PRICES[["date", "close"]]))
    assert set(full["feature"]) ^ set(closes["feature"]) == {"open_to_close", "high_to_low"}
