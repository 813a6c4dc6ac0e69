import numpy as np
import pandas as pd
import pytest
from harness import market, series

from learnable import UserError, audit, evaluate

RNG = np.random.default_rng


@pytest.fixture(scope="module")
def closes():
    return market(40, 500)[0].pivot(index="date", columns="ticker", values="close")


@pytest.fixture(scope="module")
def bars():
    return series(900).set_index("date")


def noise(like, seed=1):
    return like * 0 + RNG(seed).normal(size=like.shape)


def informed(closes, days=5, delay=1, strength=0.1):
    """Knows a little of the return that is traded."""
    earned = closes.shift(-delay - days) / closes.shift(-delay) - 1
    return (strength * earned / earned.std() + noise(closes)).dropna()


def test_noise_is_not_shown(closes, bars):
    ranked, alone = audit(noise(closes), closes), audit(noise(bars["close"]).rename("mine"), bars)
    assert (ranked.verdict, alone.verdict) == ("not shown", "not shown")
    assert "ranked against each other, with 40 tickers" in ranked.findings
    assert "each series is judged alone" in alone.findings
    # Every scored date is tested, but for the last, which has no next day.
    assert alone.scores["n_test"].item() == 899
    assert alone.findings.count("cannot know") == 1


def test_the_rank_ic_is_spearmans(closes):
    scores = informed(closes)
    expected = scores.corrwith(closes.shift(-6) / closes.shift(-1) - 1, axis=1, method="spearman").mean()
    result = audit(scores, closes, horizon=5)
    assert result.scores["rank_ic"].item() == pytest.approx(expected)
    assert result.verdict == "learnable"


@pytest.mark.parametrize("horizon", [None, 21])
@pytest.mark.parametrize("ahead", [1, 3])
def test_a_later_days_return_is_suspect(closes, bars, horizon, ahead):
    for prices, close in ((closes, closes), (bars, bars["close"].rename("mine"))):
        result = audit(close.pct_change().shift(-ahead) + 0.002 * noise(close), prices, horizon)
        assert result.verdict == "suspect"
        assert f"return of day {ahead} " in result.findings


@pytest.mark.parametrize("days", [10, 21])
def test_a_leaked_target_of_a_longer_horizon_is_suspect(closes, bars, days):
    for prices, close in ((closes, closes), (bars, bars["close"].rename("mine"))):
        for leak in (close.shift(-days) / close - 1, close.shift(-days)):
            assert audit(leak, prices).verdict == "suspect"


def test_a_month_dated_by_its_first_day_is_suspect_until_vouched_for():
    closes = market(60, 1500)[0].pivot(index="date", columns="ticker", values="close")
    scores = closes.resample("MS").last().pct_change(24)
    result = audit(scores, closes)
    assert (result.verdict, "first of a month" in result.findings) == ("suspect", True)
    assert audit(scores, closes, dated="known").verdict == "learnable"


def test_each_series_has_its_own_calendar(bars):
    coin = bars["close"].set_axis(pd.date_range(end=bars.index[-1], periods=900))
    prices = {"ACME": bars["close"].iloc[-600:], "COIN": coin}
    scores = pd.DataFrame(RNG(0).random((100, 2)), pd.date_range("2018-01-07", periods=100, freq="W"), list(prices))
    result = audit(scores, prices)
    assert result.scores["n_test"].tolist() == [100, 100]
    assert "the horizon is 5 trading days" in result.findings


def test_scores_of_other_tickers_are_not_judged_on_the_one_series(closes):
    with pytest.raises(UserError, match="SIM0001"):
        audit(noise(closes), closes[["SIM0000"]])


def test_the_best_of_fifty_noise_columns_is_not_shown(bars):
    result = audit(pd.DataFrame(RNG(4).normal(size=(900, 50)), bars.index).add_prefix("try "), bars)
    assert result.scores["balanced_accuracy"].max() > 0.53
    assert result.verdict == "not shown"
    assert set(result.scores["tries"]) == {50}


def test_it_survives_as_many_tries_as_it_says(closes):
    scores = informed(closes, strength=0.07).iloc[::5]
    most = audit(scores, closes).scores["tries_survived"].item()
    assert 1 < most < 1_000_000
    assert audit(scores, closes, tries=most - 1).verdict == "learnable"
    assert audit(scores, closes, tries=most).verdict != "learnable"


@pytest.mark.parametrize("wobble", [0, 0.002])
@pytest.mark.parametrize("late", [0, 1])
def test_a_copy_of_the_last_price_is_named(closes, bars, wobble, late):
    for prices, close in ((closes, closes), (bars, bars["close"].rename("forecast"))):
        result = audit(close.shift(late) * (1 + wobble * noise(close)), prices)
        assert "copy of the last price" in result.findings
        assert ("--dated predicted" in result.findings) == bool(late)
        assert result.verdict == "not shown"


def test_a_forecast_of_price_counts_by_its_return(closes):
    returns = 0.01 * informed(closes)
    levels, plain = audit(closes * (1 + returns), closes, 5), audit(returns, closes, 5)
    assert levels.scores["rank_ic"].item() == pytest.approx(plain.scores["rank_ic"].item(), abs=1e-4)
    assert "copy" not in levels.findings


def test_a_forecast_on_the_scale_before_a_split_is_left_out(closes):
    forecasts = closes * (1 + 0.01 * noise(closes))
    forecasts.iloc[:100, 0] *= 2
    assert audit(forecasts, closes).tables["matching"]["on_another_scale"].item() == 100


def test_probabilities_near_the_price_are_no_prices(bars):
    cheap = bars["close"] / bars["close"].median() * 0.55
    assert "are prices" not in audit((0.5 + 0.02 * noise(cheap)).rename("p"), cheap).findings


def test_dates_that_name_the_day_predicted_are_named_and_the_option_mends_them(closes):
    known = informed(closes, delay=0, strength=0.2).iloc[::5]
    late = known.set_axis(closes.index[closes.index.get_indexer(known.index) + 5])
    assert "--dated predicted" in audit(late, closes).findings
    right = audit(known, closes)
    assert "--dated predicted" not in right.findings
    pd.testing.assert_frame_equal(audit(late, closes, dated="predicted").scores, right.scores)


def test_the_horizon_is_the_spacing_of_the_dates(closes, bars):
    monthly = noise(closes).resample("ME").last()
    assert "the horizon is 22 trading days" in audit(monthly, closes).findings
    assert "the horizon is 1 trading day" in audit(noise(closes).where(noise(closes, 2) > 0.5), closes).findings
    weekly = audit(noise(bars["close"]).rename("mine").iloc[::5], bars)
    assert "the next 5 days" in weekly.findings
    assert weekly.scores["reason"].item() == ""


def test_a_weekly_call_is_held_for_its_week(bars):
    calls = pd.Series(RNG(0).integers(0, 2, 170), bars.index[:850:5], name="call")
    calls.iloc[0] = 0
    opens = bars["open"].to_numpy()[1:852:5]
    expected = np.prod(1 + calls.to_numpy() * (opens[1:] / opens[:-1] - 1)) - 1
    # In whole dollars of thousands, half a tick costs next to nothing.
    table = audit(calls, bars.drop(columns="ticker") * 1000 + 0.01, values="scores", cost_bps=0).tables["backtest"]
    assert table["total_return"].iloc[0] == pytest.approx(expected, rel=0.01)


def test_every_layout_gives_the_same_scores(closes):
    wide = informed(closes).iloc[::5]
    long = wide.stack().rename("score")
    expected = audit(wide, closes).scores
    for scores in (long, long.swaplevel().rename_axis(["instrument", "datetime"]), long.reset_index().iloc[::-1]):
        pd.testing.assert_frame_equal(audit(scores, closes).scores, expected)
    beside = audit(long.to_frame().assign(label=1.0), closes)
    pd.testing.assert_frame_equal(beside.scores, expected)
    assert "label is no prediction" in beside.findings


def test_a_file_as_people_save_it_gives_the_same_scores(closes, tmp_path):
    table = informed(closes).iloc[::5].stack().rename("score").reset_index()
    table.to_csv(tmp_path / "clean.csv", index=False)
    table = table.assign(ticker=table["ticker"].str.lower()).rename(columns=str.title)
    text = table.to_csv(index=False, sep=";", decimal=",", date_format="%d/%m/%Y")
    (tmp_path / "saved.csv").write_text(f"My model, run 3\n\n{text}\n\n")
    pd.testing.assert_frame_equal(*(audit(tmp_path / name, closes).scores for name in ("clean.csv", "saved.csv")))


def test_a_studys_own_predictions_get_the_same_scores(closes):
    study = evaluate(closes, "ranking", models=["ridge"], signals=["reversal"], tries=None)
    result = audit(study.predictions, closes, horizon=21)
    assert list(result.scores["features"]) == ["alpha158 / ridge", "reversal"]
    columns = study.scores.select_dtypes("number").columns
    pd.testing.assert_frame_equal(result.scores[columns], study.scores[columns])


def test_what_does_not_match_is_counted(closes):
    scores = noise(closes).rename(columns={"SIM0000": "GONE"})
    scores.iloc[10:13, 5] = np.nan
    counts = audit(scores, closes).tables["matching"].iloc[0]
    assert (counts["scored"], counts["no_price"], counts["no_score"]) == (19_997, 500, 503)


def test_if_most_do_not_match_both_spellings_are_shown(closes):
    scores = noise(closes).add_suffix(".N")
    for table in (scores, scores.stack()):
        with pytest.raises(UserError, match=r"SIM0000\.N, .*SIM0000, "):
            audit(table, closes)
    with pytest.raises(UserError, match=r"from 2028-.* from 2018-"):
        audit(noise(closes).shift(3653, "D"), closes)


def test_one_series_is_not_judged_on_anothers_prices(bars):
    scores = noise(bars["close"]).rename("score").reset_index().assign(ticker="OTHER")
    with pytest.raises(UserError, match=r"OTHER.*ACME"):
        audit(scores, bars)
    assert "those of OTHER" in audit(scores, bars.drop(columns="ticker")).findings


@pytest.mark.parametrize(
    ("options", "message"),
    [({"horizon": 0}, "horizon"), ({"trys": 3}, "Did you mean 'tries'"), ({"tries": -1}, "tries")],
)
def test_bad_options_are_named(closes, options, message):
    with pytest.raises(UserError, match=message):
        audit(closes, closes, **options)
