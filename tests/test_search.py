"""Formulas and the columns of feature sets as signals, through `evaluate`."""

import numpy as np
import pandas as pd
import pytest
from harness import SHARED, market, needs_shared, series
from scipy.stats import spearmanr
from series_traps import mean_is_higher_in_5_days, price_over_its_mean

from learnable import UserError, evaluate
from learnable.models.best_past import BestPast
from learnable.tasks.common.search import families_of

PRICES = market(40, 700)[0]
CLOSES = PRICES.pivot(index="date", columns="ticker", values="close")
RANKING = {"task": "ranking", "features": [], "label": {"horizon": 5}, "tries": None, "plots": {"dpi": 50}}
SERIES = {"features": [], "tries": None, "plots": {"dpi": 50}}


def week(bars):
    return -bars["adj_close"].pct_change(5)


def both(bars):
    return pd.DataFrame({"week": week(bars), "day": bars["adj_close"].pct_change()})


def with_an_edge(closes=CLOSES, strength=0.3):
    """Returns a table `hint`, whose column `good` knows a little of the next week and `bad` nothing."""
    later = (closes.shift(-6) / closes.shift(-1) - 1).stack().fillna(0)
    noise = np.random.default_rng(0).normal(size=(2, len(later)))
    table = pd.DataFrame({"good": strength * later / later.std() / 2 + noise[0], "bad": noise[1]})
    return {"hint": {"file": table.reset_index(), "lag": 0}}


@pytest.mark.parametrize(("prices", "settings"), [(PRICES, RANKING), (series(1500), SERIES)], ids=["ranking", "series"])
def test_a_formula_a_column_and_a_function_of_the_same_values_score_alike(prices, settings):
    text = "-(close / delay(close, 5) - 1)"
    result = evaluate(prices, signals=[text, week, both], **settings)
    scores = result.scores.set_index("features")
    assert set(scores.index) == {text, "week", "both: week", "both: day"}
    assert set(scores["tries"]) == {4}
    columns = ["n_test", result._study.facts.metric.name, "alpha_gross", "alpha", "sharpe", "beta"]
    for name in (text, "both: week"):
        pd.testing.assert_series_equal(
            scores.loc[name, columns], scores.loc["week", columns], check_names=False, atol=1e-3
        )
        # Their errors are in closed form, and the function's are drawn.
        widths = scores["alpha_gross_high"] - scores["alpha_gross_low"]
        assert widths[name] == pytest.approx(widths["week"], rel=0.06)
    values = result.predictions.pivot(index="sample", columns="features", values="score")
    np.testing.assert_allclose(values[text], values["week"], atol=1e-12)


def test_a_rank_is_among_the_members_of_each_day():
    tickers = CLOSES.columns
    members = pd.DataFrame({"ticker": tickers[:30], "start": CLOSES.index[[0] * 20 + [302] * 10]})
    result = evaluate(PRICES, signals=["mean(rank(close), 4)"], universe={"members": members}, **RANKING)
    inside = CLOSES.iloc[:, :30].copy()
    inside.iloc[:302, 20:] = np.nan
    expected = inside.rank(axis=1, pct=True).rolling(4).mean().stack()
    made = result.predictions.set_index(["end", result.predictions["ticker"].astype(str)])["score"]
    np.testing.assert_allclose(made, expected.loc[made.index])


def test_groups_tables_and_neutral_to_serve_formulas():
    groups = pd.DataFrame({"ticker": CLOSES.columns, "sector": list("abcd") * 10})
    signals = {"within": "indneutralize(hint_good, IndClass.sector)", "truth": "hint_good", "noise": "hint_bad"}
    settings = RANKING | {"groups": groups, "extra": with_an_edge(), "signals": signals}
    result = evaluate(PRICES, **settings)
    assert result.scores.set_index("features")["verdict"].to_dict() == {
        **{"within": "learnable", "truth": "learnable"},
        "noise": "not shown",
    }
    made = result.predictions.query("features == 'within'").merge(groups)
    assert made.groupby(["end", "sector"])["score"].mean().abs().max() < 1e-12
    left = evaluate(PRICES, neutral_to=["truth"], **settings).scores.set_index("features")
    assert abs(left.loc["within", "rank_ic"]) < 0.03


def test_a_leak_through_a_table_is_still_caught():
    tomorrow = (CLOSES.shift(-1) / CLOSES - 1).stack().rename("move").reset_index()
    result = evaluate(PRICES, signals=["rank(next_move)"], extra={"next": {"file": tomorrow, "lag": 0}}, **RANKING)
    assert result.verdict == "suspect"


def test_the_page_of_a_search(tmp_path):
    signals = {
        "peak": {"formula": "delay(hint_good, 5 * abs({n} - 3)) * {m}", "grid": {"n": range(1, 8), "m": [1, 2]}},
        "mirror": "-hint_good",
        "old": "delay(close, 21) / delay(close, 252)",
    }
    result = evaluate(PRICES, signals=signals, extra=with_an_edge(), **RANKING)
    search = result.tables["search"].set_index("features")
    assert search.index[0] == "peak(n=3, m=1)"
    assert search.loc[["peak(n=3, m=2)", "mirror"], "family"].eq("peak(n=3, m=1)").all()
    assert search.loc["mirror", "family_correlation"] == -1
    assert search.loc["old", ["closest_known", "new"]].tolist() == ["momentum", False]
    assert search["new"].iat[0]
    assert result.tables["families"]["members"].sum() == 16
    # Only the ten best have details.
    assert result.tables["decay"]["features"].nunique() == 10
    assert result.tables["overfitting"]["variants"].item() == 16
    page = result.report(tmp_path / "page.html").read_text()
    for words in ("The search", "The best, against luck", "peak, over its grid", "Families of near copies"):
        assert words in page


@pytest.mark.parametrize(
    ("formula", "reading"),
    [
        ("{n} == 3 ? hint_good : delay(hint_bad, {n})", "It is a lone peak"),
        ("hint_good + {n} * hint_bad / 9", "no lone peak"),
    ],
)
def test_a_lone_peak_is_told_from_a_plateau(formula, reading):
    signals = {"a": {"formula": formula, "grid": {"n": range(1, 6)}}}
    assert reading in evaluate(PRICES, signals=signals, extra=with_an_edge(), **RANKING).findings


def test_a_family_is_the_near_copies_of_its_best():
    angles = np.radians([0, 30, 60, 180, 95])
    assert families_of(np.column_stack([np.cos(angles), np.sin(angles)])).tolist() == [0, 0, 2, 0, 2]


def test_formulas_count_as_tries_once_whatever_they_are_called():
    settings = RANKING | {"tries": "tries.csv"}
    evaluate(PRICES, signals=["-returns", "high-low", both], **settings)
    assert set(
        evaluate(PRICES, signals={"again": "0 - returns", "more": "rank(open)"}, **settings).scores["tries"]
    ) == {5}


def test_a_name_that_is_taken_gets_its_sets_in_front(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(f"momentum = -close\nf1 = open\nonly_{name} = low")
    signals = {"momentum": "close", "a": {"formulas": tmp_path / "a"}, "b": {"formulas": tmp_path / "b"}}
    names = evaluate(PRICES, signals=signals, **RANKING).scores["features"]
    assert sorted(names) == ["a: f1", "a: momentum", "b: f1", "b: momentum", "momentum", "only_a", "only_b"]


def test_a_formula_with_no_value_does_not_stop_the_others():
    never = "mean(close, 4000)"
    result = evaluate(series(), signals=["-returns", never, "close / close"], **SERIES)
    assert f"no value on any test day: {never}" in result.findings
    assert set(result.scores["verdict"]) == {"not shown"}
    with pytest.raises(UserError, match="no signal has a value"):
        evaluate(series(), signals=[never], **SERIES)
    ranking = evaluate(PRICES, signals=[never, "close / close"], **RANKING)
    assert ranking.verdict == "not shown"


def test_each_series_is_computed_on_its_own_bars(tmp_path):
    prices = pd.concat([series(400), series(400, 1).iloc[::2].assign(ticker="THIN")])
    result = evaluate(prices, signals={"d": {"formula": "delta(close, {n})", "grid": {"n": range(1, 14)}}}, **SERIES)
    made = result.predictions.query("ticker == 'THIN' and features == 'd(n=3)'").set_index("end")["score"]
    expected = prices.query("ticker == 'THIN'").set_index("date")["close"].diff(3)
    np.testing.assert_allclose(made, expected.loc[made.index])
    assert len(result.scores) == 26
    assert "over its grid" in result.report(tmp_path / "page.html").read_text()


def test_formulas_and_columns_get_placebos():
    def above(bars):
        return price_over_its_mean(bars)

    def two(bars):
        return pd.DataFrame({"above": above(bars), "below": -above(bars)})

    label = {"function": mean_is_higher_in_5_days, "horizon": 5}
    scores = evaluate(series(900), signals=["close / mean(close, 10)", above, two], label=label, **SERIES).scores
    placebos = scores.set_index("features")["placebo"]
    assert placebos["above"] > 0.7 > 0.3 > placebos["two: below"]
    assert placebos["close / mean(close, 10)"] == pytest.approx(placebos["above"]) == placebos["two: above"]
    assert "learnable" not in set(scores["verdict"])


def test_best_past_picks_by_the_training_rows_and_reverses():
    rng = np.random.default_rng(0)
    features = np.column_stack([rng.normal(size=(5000, 3)) * [1, 100, 0.01], np.full(5000, 0.1)])
    labels = 0.1 * features[:, 0] - 30 * features[:, 2] + rng.normal(size=5000)
    model = BestPast(top=2).fit(features, labels)
    assert model.picks(list("abcd")) == ["c reversed", "a"]
    standard = (features - features.mean(axis=0))[:, :3] / features[:, :3].std(axis=0)
    np.testing.assert_allclose(model.predict(features), (standard[:, 0] - standard[:, 2]) / 2)
    assert len(BestPast(top=9).fit(features, labels).picked_) == 3


def test_best_past_follows_an_edge_only_once_it_has_shown():
    extra = with_an_edge(strength=0.6)
    table = extra["hint"]["file"]
    # The edge begins with the test.
    table["good"] = table["good"].where(table["date"] >= CLOSES.index[350], table["bad"].to_numpy()[::-1])
    features = {"mined": {"formula": "delay(hint_{x}, {n})", "grid": {"x": ["good", "bad"], "n": [0, 20, 40, 60]}}}
    splits = {"test_start": CLOSES.index[350].date(), "refit_days": 100}
    settings = RANKING | {"features": features, "splits": splits, "signals": features}
    result = evaluate(PRICES, models={"best_past": {"params": {"top": 1}}}, extra=extra, **settings)
    picks = result.tables["refits"]["picked"].tolist()
    assert picks[0] != "mined(x=good, n=0)"
    assert set(picks[1:]) == {"mined(x=good, n=0)"}
    assert "Does mining work here?" in result.findings
    made = result.predictions.query("fold > 0").pivot(index="sample", columns="features", values="score")
    by_date = made.groupby(result.samples["end"])
    assert all(spearmanr(day["mined"], day["mined(x=good, n=0)"])[0] > 0.999 for _, day in by_date)


def test_best_past_and_other_models_take_formulas_of_a_series():
    features = {"means": {"formula": "close / mean(close, {n})", "grid": {"n": [2, 5, 9]}}}
    models = {"best_past": {"params": {"top": 2}}, "logistic": {}}
    result = evaluate(series(700), features=features, models=models, splits={"cv_splits": 2}, tries=None)
    chosen = result.tables["choices"].set_index("model")["chosen_features"].str.count("means")
    assert chosen.to_dict() == {"best_past": 2, "logistic": 3}


@needs_shared
@pytest.mark.slow
def test_the_twenty_rank_ics_on_the_sp500():
    expected = [71, 35, 130, 46, 52, 25, -32, 23, 27, 65, 82, 11, -20, 95, -21, 84, 70, 90, 76, 25]
    scores = evaluate(
        SHARED / "sp500/prices.parquet",
        signals={"all": {"formulas": SHARED / "formulas.txt"}},
        universe={"members": SHARED / "sp500/members.csv"},
        start="2010-01-01",
        **RANKING,
    ).scores
    np.testing.assert_allclose(scores["rank_ic"], np.array(expected) / 1e4, atol=0.0005)


def test_a_column_whose_header_has_a_space_is_still_a_name():
    prices = series(700)
    table = pd.DataFrame({"date": prices["date"], "Adj Level": np.random.default_rng(0).normal(size=700)})
    settings = {"extra": {"vix": table}, "models": ["logistic"], "splits": {"cv_splits": 2}, "tries": None}
    scores = evaluate(prices, features=["vix_adj level", "vix_adj_level * 2"], **settings).scores
    assert "vix_adj level" in set(scores["features"])
    assert scores["auc"].nunique() == 1


def test_a_protocol_that_tests_each_day_several_times_scores_it_once():
    settings = {
        "models": ["best_past"],
        "selectors": ["all"],
        "splits": {"cv_splits": 2, "refit_days": 99},
        "tries": None,
    }
    signals = ["-(close / delay(close, 5) - 1)", week, both]
    result = evaluate(series(700), features=[week], signals=signals, protocols=["walk_forward", "cpcv"], **settings)
    under_cpcv = result.scores.query("protocol == 'cpcv'")
    assert set(under_cpcv["verdict"]) == {"in-period"}
    assert under_cpcv["n_test"].nunique() == 1


def test_a_set_that_is_both_a_signal_and_a_models_features_has_two_names(tmp_path):
    gap = {"gap": "open / delay(close, 1) - 1"}
    result = evaluate(PRICES, signals=gap, models=["best_past"], **RANKING | {"features": gap})
    assert "gap / best_past" in result.report(tmp_path / "page.html").read_text()
    assert result.tables["refits"]["picked"].str.startswith("gap").all()


def test_names_and_formulas_are_told_apart():
    table = pd.DataFrame({"date": CLOSES.index, "a": np.arange(700.0) % 7, "b": np.arange(700.0) % 3, "p/e": 1.0})
    settings = RANKING | {"extra": {"x": table}, "models": ["ridge"]}
    signals = ["High-Low", "x_a+x_b", "x_a - x_b", "x_a", "momentum"]
    result = evaluate(PRICES, signals=signals, **settings | {"features": ["x_p/e+reversal", "-returns"]})
    names = set(result.scores["features"])
    assert {*signals, "x_p/e+reversal"} < names
    assert any(name.startswith("formula_returns_") for name in names)
    for key in ("signals", "features"):
        with pytest.raises(UserError, match="look into the future"):
            evaluate(PRICES, **settings | {key: ["x_a/delay(x_a,-1)"]})


def test_a_formula_that_seldom_has_a_value_is_named():
    findings = evaluate(PRICES, signals=["log(returns - 0.01)", "close / 0", "returns"], **RANKING).findings
    assert "under half of the test samples: close / 0, log(returns - 0.01). " in findings


@pytest.mark.parametrize(
    ("stocks", "dates", "verdict"), [(2, 100, "not shown"), (5, 1, "not shown"), (5, 20, "suspect")]
)
def test_a_handful_of_scores_in_the_right_order_is_no_leak(stocks, dates, verdict):
    tomorrow = (CLOSES.shift(-1) / CLOSES - 1).iloc[: 5 * dates : 5, :stocks].stack().rename("move").reset_index()
    extra = {"next": {"file": tomorrow, "lag": 0, "carry": False}}
    assert evaluate(PRICES, signals=["rank(next_move)"], extra=extra, **RANKING).verdict == verdict
