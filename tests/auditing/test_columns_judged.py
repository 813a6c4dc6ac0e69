"""An audit judges the prediction, and not the outcomes, errors and features beside it."""

import numpy as np
import pandas as pd
import pytest
from harness import market, series

from learnable import UserError, audit

CLOSES = market(20, 300)[0].pivot(index="date", columns="ticker", values="close")
CLOSE = series(400).set_index("date")["close"]


def noise(like, seed=1):
    return like * 0 + np.random.default_rng(seed).normal(size=like.shape)


def ahead(days, delay=0):
    return CLOSES.shift(-delay - days) / CLOSES.shift(-delay) - 1


def long(**columns):
    return pd.DataFrame({name: wide.stack() for name, wide in columns.items()}).dropna()


def judged(result):
    return list(result.scores["features"].unique())


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (ahead(3).round(4), "the 3-day return after its date"),
        (100 * np.log1p(ahead(21, 1)).round(4), "the 21-day return after its date"),
        ((ahead(1) > 0).astype(int), "the sign of the 1-day return after its date"),
        (CLOSES.pct_change(20), "the 20-day return up to its date"),
        (CLOSES.shift(-2), "the price 2 trading days on"),
        (CLOSES.astype("float32"), "the price of its date"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_price_or_a_return_is_left_out_by_its_values(other, words):
    result = audit(long(b=other, a=noise(CLOSES)), CLOSES)
    assert (judged(result), result.verdict) == (["a"], "not shown")
    assert f"b is {words}" in result.findings


@pytest.mark.parametrize("error", [np.subtract, lambda a, b: (b - a) ** 2, lambda a, b: 100 * abs(a - b) / a])
def test_an_error_is_left_out_by_its_values(error):
    later, forecast = CLOSE.shift(-1), (CLOSE * (1 + 0.003 * noise(CLOSE))).round(3)
    result = audit(pd.DataFrame({"c": error(later, forecast).round(4), "b": forecast, "a": later}), CLOSE)
    assert (judged(result), result.verdict) == (["b"], "not shown")
    assert "c is the difference of b and a" in result.findings


def test_where_a_forecast_and_its_error_look_alike_it_asks():
    later, forecast = CLOSE.pct_change().shift(-1), 0.01 * noise(CLOSE)
    with pytest.raises(UserError, match="Say which is the prediction"):
        audit(pd.DataFrame({"a": later, "b": forecast, "c": later - forecast}), CLOSE)
    for names in (["a", "my_forecast", "c"], ["a", "b", "resid"]):
        table = pd.concat([later, forecast, later - forecast], axis=1, keys=names)
        assert judged(audit(table, CLOSE)) == [names[1]]


@pytest.mark.parametrize("name", ["y_pred", "Expected Return", "proba_up", "lgbm", "score"])
def test_a_column_named_as_a_prediction_takes_the_headline(name):
    feature = ahead(1, 1) + 0.01 * noise(CLOSES, 2)
    for task in ("ranking", "direction"):
        result = audit(long(z_score=feature, **{name: noise(CLOSES)}), CLOSES.iloc[:, :10], task=task)
        assert result.verdict == "not shown"
        assert f"the prediction, {name.lower()}" in result.findings.lower()
        assert result.scores.groupby("features")["verdict"].first()["z_score"] == "suspect"


@pytest.mark.parametrize(
    "columns",
    [
        {"prediction": ahead(1), "label": ahead(1)},
        {"forecast": CLOSES.shift(-1), "other": noise(CLOSES)},
        {"mine": ahead(1) + 0.002 * noise(CLOSES), "other": noise(CLOSES, 2)},
        {"mine": ahead(1), "entry": CLOSES},
        {"mine": ahead(5)},
        {"xgb_return": ahead(1), "lstm_return": noise(CLOSES)},
        {"pred_diff": ahead(1) + 0.002 * noise(CLOSES), "rsi": noise(CLOSES, 2)},
    ],
    ids=lambda columns: "+".join(columns),
)
def test_a_leaking_prediction_is_still_suspect(columns):
    assert audit(long(**columns), CLOSES).verdict == "suspect"


def test_a_past_return_is_judged_if_it_is_all_there_is():
    assert judged(audit(long(a=CLOSES.pct_change(5), b=ahead(5)), CLOSES)) == ["a"]


def test_use_judges_just_those_columns_as_that_many_tries():
    table = long(Label=ahead(1), Mine=noise(CLOSES), other=noise(CLOSES, 2))
    result = audit(table, CLOSES, use="Mine")
    assert result.scores[["features", "tries"]].to_numpy().tolist() == [["mine", 1]]
    assert "as you asked: label, other" in result.findings
    assert audit(table, CLOSES, use=["label"]).verdict == "suspect"
    with pytest.raises(UserError, match="Did you mean 'mine'"):
        audit(table, CLOSES, use="mien")


def test_the_outcome_gives_the_horizon():
    scores = noise(CLOSES)
    result = audit(long(score=scores, ret=ahead(7)), CLOSES)
    expected = scores.corrwith(ahead(7, 1), axis=1, method="spearman").mean()
    assert result.scores["rank_ic"].item() == pytest.approx(expected)
    weekly = long(score=scores.iloc[::5], ret=ahead(1), entry=CLOSES.shift(-1))
    assert "the horizon is 5 trading days" in audit(weekly, CLOSES).findings


def with_two_dates(later, earlier, days=1):
    table = long(score=ahead(1, 1) + 0.2 * noise(CLOSES)).reset_index()
    target = pd.Series(CLOSES.index, CLOSES.index).shift(-days)
    return (
        table.assign(**{"later": table["date"].map(target)}).dropna().rename(columns={"date": earlier, "later": later})
    )


@pytest.mark.parametrize(
    "names", [("forecast_for", "made_on"), ("date", "origin"), ("exit_date", "date"), ("ds", "t0")]
)
@pytest.mark.parametrize("dated", [None, "predicted"])
def test_of_two_dates_the_day_known_counts(names, dated):
    table = with_two_dates(*names)
    expected = audit(table.drop(columns=names[0]), CLOSES).scores
    pd.testing.assert_frame_equal(audit(table.iloc[:, ::-1], CLOSES, dated=dated).scores, expected)


def test_the_end_of_training_is_not_the_day_known():
    table = with_two_dates("date", "train_cutoff")
    expected = audit(table.drop(columns="train_cutoff"), CLOSES).scores
    pd.testing.assert_frame_equal(audit(table, CLOSES).scores, expected)
    yearly = table.assign(train_cutoff=table["train_cutoff"].dt.to_period("Q").dt.start_time)
    with pytest.raises(UserError, match="all hold dates"):
        audit(yearly.rename(columns={"train_cutoff": "cutoff"}), CLOSES)


@pytest.mark.parametrize("name", ["train_end", "last_updated", "valid_from"])
def test_a_later_date_that_is_not_the_day_predicted_is_asked_about(name):
    with pytest.raises(UserError, match="all hold dates"):
        audit(with_two_dates(name, "date", 2), CLOSES)


@pytest.mark.parametrize("flag", [("split", "Train", "test"), ("is_train", True, False), ("oos", 0, 1)])
def test_only_held_out_rows_are_judged(flag):
    name, trained, tested = flag
    table = long(pred=noise(CLOSES), seen=ahead(1, 1)).reset_index()
    is_trained = table["date"] < CLOSES.index[200]
    table["pred"] += 10 * table.pop("seen") * is_trained
    assert audit(table, CLOSES, tries=None).verdict == "suspect"
    result = audit(table.assign(**{name: np.where(is_trained, trained, tested)}), CLOSES)
    pd.testing.assert_frame_equal(result.scores, audit(table[~is_trained], CLOSES).scores)
    assert f"only the rows whose '{name}'" in result.findings


def test_the_day_predicted_gives_the_horizon_and_picks_among_steps():
    assert "the horizon is 10 trading days" in audit(with_two_dates("target", "asof", 10), CLOSES).findings
    steps = pd.concat(with_two_dates("target", "asof", days).eval(f"score = score * {3 - 2 * days}") for days in (1, 2))
    near, far = audit(steps, CLOSES, horizon=1), audit(steps, CLOSES)
    assert "the horizon is 2 trading days" in far.findings
    assert near.scores["rank_ic"].item() > 0.05 > -0.03 > far.scores["rank_ic"].item()


def test_tickers_that_lost_their_zeros_match_and_the_rest_are_named():
    prices = CLOSES.set_axis([f"{n:06}" for n in range(595, 615)], axis=1)
    scores = noise(prices).rename(columns=int).rename(columns={595: 7})
    for table in (scores, scores.stack().rename_axis(["day", "Kennung"]).rename("p").reset_index()):
        result = audit(table, prices)
        assert result.samples["ticker"].nunique() == 19
        assert "The prices lack 1 ticker: 7." in result.findings


def test_the_misses_after_a_crash_are_judged():
    crashed = CLOSE * np.where(np.arange(400) < 200, 1, 0.55)
    forecast = crashed.ewm(span=40).mean().rename("forecast")
    forecast.iloc[50] *= 3
    result = audit(forecast, crashed)
    assert (result.tables["matching"]["on_another_scale"].item(), result.scores["n_test"].item()) == (0, 399)


def test_forecasts_past_the_prices_are_named_as_that():
    with pytest.raises(UserError, match="300 of the forecasts lie after the last price"):
        audit(noise(CLOSE).rename("yhat"), CLOSE[:100])


def test_a_dict_of_series_is_by_ticker_or_by_model():
    wide = noise(CLOSES)
    pd.testing.assert_frame_equal(audit(dict(wide.items()), dict(CLOSES.items())).scores, audit(wide, CLOSES).scores)
    assert judged(audit({"one": noise(CLOSE), "two": noise(CLOSE, 2)}, CLOSE)) == ["one", "two"]
