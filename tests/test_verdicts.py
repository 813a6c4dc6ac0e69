"""Markets whose truth is known get the right verdict, for the right reason."""

import re

import numpy as np
import pandas as pd
import pytest
from calibration import place_in_range
from harness import quick, series
from markets import bars_of_paths, series_market
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier

PRICES = ["open", "high", "low", "close", "adj_close"]


def today(bars):
    """The day's own return, <b>as it was</b>.

    More detail.
    """
    return np.log(bars["close"]).diff()


def stood_still(bars):
    return bars["high"] == bars["low"]


def calm_before(bars):
    size = today(bars).abs()
    return size.rolling(3).mean() / size.rolling(21).mean()


@pytest.mark.parametrize(
    ("kind", "feature", "verdict", "cause"),
    [
        ("stale_spells", stood_still, "label only", "days without a move"),
        ("bounce", today, "label only", "bounce"),
        ("penny_stock", today, "label only", "the tick"),
        ("currency_bars", place_in_range, "suspect", "bars whose range runs past their close"),
    ],
)
def test_a_defect_is_not_learnable_and_is_named(kind, feature, verdict, cause):
    result = quick(series_market(kind, 0), features=[feature])
    assert result.verdict == verdict
    assert f"The likely cause of its score is {cause}" in result.findings
    assert ("Check that each row's date" in result.findings) == (verdict == "suspect")


def test_volatility_is_not_direction():
    rng = np.random.default_rng(0)
    volatility = np.where(np.arange(3000) % 30 < 10, 0.004, 0.0025).repeat(8)
    bars = bars_of_paths(7 + (rng.normal(size=24_000) * volatility).cumsum().reshape(-1, 8))
    result = quick(bars, features=[lambda bars: np.arange(1, len(bars) + 1) % 30 < 10], label={"k": 1})
    assert result.verdict == "label only"
    assert "The likely cause of its score is volatility" in result.findings


@pytest.fixture(scope="module")
def real():
    return quick(series_market("autocorrelated", 0), features=[today], tries=None)


def test_the_first_lines_give_the_verdict_one_sentence_the_checks_and_the_trade(real):
    headline, answer, *lines = real.findings.splitlines()
    assert re.match(r"LEARNABLE\. .*log return over the next day will exceed 0\.125 times .*21", headline)
    assert answer == "The only variant, today, is learnable."
    names = ["Believable", "Enough data", "The return beats luck", "Left after costs"]
    assert [check.name for check in real.checks] == names
    assert [line.partition(":")[0] for line in lines[:4]] == [f"[passed] {name}" for name in names]
    tries, traded = lines[2], lines[4]
    own, held = real.tables["backtest"]["total_return"]
    assert traded.startswith(
        f"Long or flat, it {'beat' if own > held else 'did not beat'} holding after costs: {own:.1%}"
    )
    assert f"against {held:.1%}" in traded
    assert "allowing for 1 try" in tries
    assert "likely cause" not in real.findings


def test_the_page_describes_an_own_feature_and_shows_only_what_was_used(real, tmp_path):
    page = real.report(tmp_path / "page.html").read_text()
    assert "own return, &lt;b&gt;as it was&lt;/b&gt;." in page
    assert "More detail" not in page
    assert "Scree plot" not in page
    assert page.index("holding after costs") < page.index("<table")


def test_a_scree_plot_needs_pca(tmp_path):
    assert "scree" not in quick(series(300)).tables
    assert "Scree plot" in quick(series(300), selectors=["pca_2"]).report(tmp_path / "page.html").read_text()


def held(prices, **backtest):
    """What buying and holding returned, and the first test day."""
    result = quick(prices, backtest=backtest)
    table = result.tables["backtest"].set_index("features")
    return table["total_return"]["buy_and_hold"], result.predictions["end"].min()


def dear():
    bars = series().set_index("date")
    bars[PRICES] *= 1000 / bars["close"].iloc[0]
    return bars


def test_an_order_fills_at_the_next_open_unless_the_close_is_asked_for():
    bars = dear()
    total, first = held(bars, cost_bps=10)
    assert total == pytest.approx(0.999 * bars["close"].iloc[-1] / bars["open"].shift(-1)[first] - 1)
    total, first = held(bars, cost_bps=10, fill="close")
    assert total == pytest.approx(0.999 * bars["close"].iloc[-1] / bars["close"][first] - 1)


def test_a_trade_costs_half_a_tick_at_least():
    bars = series_market("penny_stock", 0).set_index("date")
    total, first = held(bars, cost_bps=0, fill="close")
    bought = bars["close"][first]
    assert total == pytest.approx((1 - 0.005 / bought) * bars["close"].iloc[-1] / bought - 1)


def test_a_holder_bears_the_fall_across_a_halt():
    bars = dear()
    bars.loc[bars.index[430:], PRICES] *= 0.4
    bars = bars.drop(bars.index[400:430])
    total, first = held(bars, cost_bps=10, fill="close")
    assert first < bars.index[399]
    assert total == pytest.approx(0.999 * bars["close"].iloc[-1] / bars["close"][first] - 1)


def test_an_svm_that_leans_to_the_common_class_still_predicts_both():
    model = {"rbf_svm": {"grid": {"C": [0.001], "gamma": [0.01]}}}
    row = quick(series_market("reversal", 0), features=[today], label={"k": 0}, models=model).scores.iloc[0]
    assert 0.3 < row["positive_share"] < 0.7
    assert row["balanced_accuracy"] > 0.53


def test_unweighted_models_find_a_rare_class():
    rng = np.random.default_rng(0)
    signal = rng.normal(size=3000)
    returns = 0.01 * (0.5 * np.roll(signal, 1) + rng.normal(size=3000))
    bars = bars_of_paths(7 + returns.cumsum()[:, None] + [-0.001, 0.003, -0.003, 0]).assign(volume=1e5 + 1e3 * signal)
    models = {
        "logistic": {"grid": {"C": [1]}},
        "xgboost": {"params": {"n_estimators": 10, "max_depth": 2}},
        "knn": {"grid": {"n_neighbors": [100]}},
        "mine": KNeighborsClassifier(100),
    }
    scores = quick(bars, features=[lambda bars: bars["volume"]], label={"k": 1.3}, models=models).scores
    # With one day in nine rare, the best cut of this signal scores about 66%.
    assert scores["balanced_accuracy"].tolist() == pytest.approx([0.66] * 4, abs=0.06)
    assert np.ptp(scores["balanced_accuracy"]) < 0.05


class OnlyPredicts(ClassifierMixin, BaseEstimator):
    def fit(self, features, labels):
        self.model_ = RidgeClassifier().fit(features, labels)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, features):
        return self.model_.predict(features)


def test_a_model_with_no_scores_has_no_auc_and_is_not_compared_by_one():
    result = quick(series(), models={"hard": OnlyPredicts(), "ridge": RidgeClassifier()})
    scores = result.scores.set_index("model")
    aucs = scores[["auc", "auc_low", "auc_high", "auc_p_value", "cv_auc"]]
    assert aucs.loc["hard"].isna().all()
    assert aucs.loc["ridge"].notna().all()
    assert scores["balanced_accuracy"].notna().all()
    assert pd.isna(result.predictions.query("model == 'hard'")["score"]).all()
    assert not re.search(r"\bnan\b", result.findings + repr(result))
