from datetime import date

import numpy as np
import pandas as pd
import pytest
from harness import market, series
from learnable.features.build import chart_features
from learnable.workflow.user_code import outside_code

from learnable import catalog
from learnable.config.load import load_settings
from learnable.errors import UserError
from learnable.features.market import Market
from learnable.features.own import OwnFeature
from learnable.features.returns import return_stats, statistics
from learnable.features.windows import Cohort
from learnable.models.importance import column_groups
from learnable.stats.rows import standardised
from learnable.tasks.charts import make_samples
from learnable.tasks.charts.classes import named_classes, size_classes

BARS = series().assign(volume=1.0).set_index("date").drop(columns="ticker")
DAYS = BARS.index[63:-1].to_series()


def own(tmp_path, body):
    (tmp_path / "mine.py").write_text(f"import numpy as np, pandas as pd\ndef f(x):\n    {body}\n")
    return OwnFeature({"name": "idea", "target": f"{tmp_path}/mine.py:f", "params": {}})


@pytest.mark.parametrize(
    "peek",
    [
        "x.close.rolling(5, center=True).mean()",
        "x.close.shift(-1)",
        "(x.close - x.close.mean()) / x.close.std()",
        "x.close.shift(-1) > x.close",
        "x.close.pct_change().shift(-1) < -0.3",
        "(x.close / x.open).shift(-1) > 1.06",
        "(x.high / x.low).shift(-2) > 1.1",
        "x.close.rank()",
        "x.close.rolling(100).mean().bfill()",
        "x.close.groupby(x.index.to_period('M')).transform('last')",
        "x.close.pct_change() + 1e-4 * x.close.pct_change().shift(-1).fillna(0)",
    ],
)
def test_a_column_that_looks_ahead_is_refused_by_name(tmp_path, peek):
    feature = own(tmp_path, f"return pd.DataFrame({{'fair': x.close.diff(), 'peek': {peek}}})")
    with pytest.raises(UserError, match=r"features\.idea: the column 'peek' looks ahead"):
        feature.of_bars(BARS, DAYS)


@pytest.mark.parametrize(
    "fair",
    [
        "x.close.pct_change().rolling(200).std()",
        "x.close.pct_change().rolling(20).skew()",
        "x.close.pct_change().rolling(20).kurt()",
        "x.close.rolling(20).corr(x.open)",
        "(x.close - x.close.expanding().mean()) / x.close.expanding().std()",
        "x.close.ewm(span=9).mean().diff().dropna()",
        "x.index.dayofweek.to_numpy()",
    ],
)
def test_past_only_columns_pass(tmp_path, fair):
    table = own(tmp_path, f"return {fair}").of_bars(BARS, DAYS)
    assert table.index.equals(BARS.index)
    assert table.iloc[-1].notna().all()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return x - x.mean(axis=0)", "depends on other windows"),
        ("return np.roll(x[:, :1], -1)", "depends on other windows"),
        ("return np.random.rand(len(x))", "Seed its randomness"),
        ("return x[:5]", "returned 5 rows"),
        ("return x[:, 0] * np.nan", "idea is NaN"),
        ("return x.nope", r"AttributeError.*mine\.py, line 3: return x\.nope"),
        ("return ['a'] * len(x)", "table of numbers"),
    ],
)
def test_faulty_chart_features(tmp_path, body, message):
    with pytest.raises(UserError, match=message):
        own(tmp_path, body).of_windows(np.random.default_rng(0).uniform(1, 2, (200, 10)))


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"features": {"raw": {"function": "a.py:f"}}}, "features.raw: that name is built in"),
        ({"features": {"x": {"function": "a.py"}}}, "write it as file.py:name"),
        ({"models": {"forest": {"params": {}}}}, "models.forest: set its `estimator`"),
        (
            {"features": {"x": {"function": "gone.py:f"}}, "studies": {"direction": {"features": ["technical+x"]}}},
            "features.x.function: there is no file 'gone.py'",
        ),
        (
            {"models": {"m": {"estimator": "nosuch.Model"}}, "studies": {"direction": {"models": ["m"]}}},
            "the package 'nosuch' is not installed",
        ),
    ],
)
def test_faulty_definitions(config, message):
    with pytest.raises(UserError, match=message):
        load_settings(config)


def test_classes_from_a_column():
    labels = pd.DataFrame({"ticker": list("ABCD"), "label": ["Tech", "tech", "Energy", "Finance"]})
    pair = named_classes(labels, "sector", "TECH", "Energy")
    assert (pair.of_ticker.to_dict(), pair.names) == ({"A": 1, "B": 1, "C": 0}, ["Energy", "TECH"])
    assert named_classes(labels, "sector", "Finance", None).of_ticker.tolist() == [0, 0, 0, 1]
    assert named_classes(labels[:3], "sector", None, "Tech").of_ticker.tolist() == [0, 0, 1]
    with pytest.raises(UserError, match="holds: Energy, Finance, Tech"):
        named_classes(labels, "sector", None, None)


def test_return_stats_ignore_the_price_level_and_the_labels():
    prices, caps = market()
    classes = size_classes(caps, 3000, 3)
    specs = [{"target": catalog.FEATURES["charts"]["return_stats"], "args": {}}]

    def table(prices, classes):
        samples, windows, _ = make_samples(prices, classes, 40, 20)
        return chart_features(specs, windows).set_index([samples["ticker"], samples["start"]])

    whole = table(prices, classes)
    pd.testing.assert_frame_equal(whole, table(prices.assign(adj_close=prices["adj_close"] * 1000), classes))
    relabelled = table(prices, 1 - classes.iloc[::3])
    pd.testing.assert_frame_equal(whole.loc[relabelled.index], relabelled)


def closes(returns):
    return np.exp(np.pad(returns, ((0, 0), (1, 0))).cumsum(axis=1))


def test_statistics_of_a_stock_that_doubles_the_market():
    moves = np.random.default_rng(0).normal(0, 0.01, (1, 99))
    row = pd.DataFrame(statistics(2 * moves, Market(closes(moves)))).iloc[0]
    assert row[["beta", "market_correlation", "own_volatility"]].tolist() == pytest.approx([2, 1, 0])
    assert row["autocorrelation_1"] == pytest.approx(pd.Series(moves[0]).autocorr())


def test_return_stats_are_percentiles_among_the_tickers_that_trade():
    prices = closes(standardised(np.random.default_rng(0).normal(size=(4, 99))) * [[0.03], [0.01], [0.04], [0.02]])
    flat, unlisted = np.ones(100), np.full(100, np.nan)
    table = return_stats(Cohort(prices, np.vstack([prices, flat, unlisted])))
    assert table["volatility"].tolist() == [5 / 8, 1 / 8, 7 / 8, 3 / 8]


def test_a_stock_is_not_its_own_peer():
    returns = np.random.default_rng(0).normal(0, 0.01, (600, 99))
    others = np.sort(np.corrcoef(returns), axis=1)[:, :-1]
    found = Market(closes(returns)).peer_statistics(returns)
    np.testing.assert_allclose(found["peers_closest_tie"], others[:, -5:].mean(axis=1))
    np.testing.assert_allclose(found["peers_tie"], others[:, -25:].mean(axis=1))


def test_importance_groups():
    assert column_groups(["term 0 (re)", "term 1 (re)", "term 0 (im)", "term 1 (im)"]) == {
        "term 0": [0, 2],
        "term 1": [1, 3],
    }
    assert column_groups([f"day {n}" for n in range(100)])["day 2 to day 3"] == [2, 3]


def test_helpers_beside_a_linked_file_count_and_hidden_ones_are_refused(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "real/mine.py").write_text("import hlp")
    (tmp_path / "link.py").symlink_to(tmp_path / "real/mine.py")
    digests = []
    for value in (1, 2):
        (tmp_path / "real/hlp.py").write_text(f"X = {value}")
        digests.append(outside_code(str(tmp_path / "link.py")))
    assert digests[0] != digests[1]
    (tmp_path / "far.py").write_text("import sys\nsys.path.insert(0, 'real')\nimport hlp")
    with pytest.raises(UserError, match="an edit to it would go unseen"):
        outside_code(str(tmp_path / "far.py"))
    with pytest.raises(UserError, match=r"nope\.py cannot be read"):
        outside_code("nope.py")


def test_params_keep_their_meaning():
    params = {"since": date(2015, 1, 1), "code": "0700", "tol": "1e-3"}
    own = load_settings({"features": {"x": {"function": "a.py:f", "params": params}}}).features["x"]
    assert own.params == {"since": "2015-01-01", "code": "0700", "tol": 0.001}
