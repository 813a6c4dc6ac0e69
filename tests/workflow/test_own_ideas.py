"""Users' features, models and labels, through the real Snakemake and `learnable predict`."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml
from harness import Project, market, only, series, study

from learnable.core.errors import UserError
from learnable.tasks.charts.forecast import latest_windows
from learnable.workflow.finished import FinishedStudy

MINE = """
import numpy as np
from sklearn.feature_selection import SelectKBest
from helper import LAG

def swing(prices):
    return np.abs(np.diff(np.log(prices), n=LAG, axis=1)).mean(axis=1, keepdims=True)

class Best(SelectKBest):
    pass
"""
DAILY = """
import pandas as pd

def weekday(bars):
    return pd.DataFrame({"monday": bars.index.dayofweek == 0, "noise": bars.high / bars.low}, bars.index)
"""
IDEAS = {
    "features": {"swing": {"function": "mine.py:swing"}, "weekday": {"function": "daily.py:weekday"}},
    "selectors": {"best": {"estimator": "mine.py:Best", "params": {"k": 1}}},
    "models": {
        "forest": {
            "estimator": "sklearn.ensemble.RandomForestClassifier",
            "params": {"n_estimators": 5},
            "grid": {"max_depth": [1, 2]},
        }
    },
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Tuesdays rise and other days fall; the sector "Wild" swings three times as far."""
    project = Project(tmp_path_factory.mktemp("ideas"))
    for name, text in {"mine.py": MINE, "helper.py": "LAG = 1\n", "daily.py": DAILY}.items():
        (project.folder / name).write_text(text)
    bars, fields = series(), ["open", "high", "low", "close", "adj_close"]
    bars[fields] = bars[fields].mul(np.exp(np.where(bars["date"].dt.dayofweek == 1, 0.2, -0.05).cumsum()), axis=0)
    bars.drop(columns="ticker").to_csv(project.folder / "ACME.csv", index=False)
    prices, caps = market()
    caps["Sector"] = ["Wild", "Calm", "Other"] * 20
    wild = prices["ticker"].isin(caps["ticker"][::3])
    prices.assign(adj_close=prices["adj_close"] ** np.where(wild, 3, 1)).to_parquet(project.folder / "panel.parquet")
    caps.to_csv(project.folder / "caps.csv", index=False)
    charts = {
        "label": {"column": "sector", "positive": "Wild", "negative": "Calm"},
        "features": ["complex_5+swing", "complex_5"],
        "baselines": [],
        "models": ["forest"],
        "extra_variants": [{"features": "returns_modulus_5", "selector": "rfecv", "model": "knn"}],
    }
    daily = {"features": ["weekday"], "selectors": ["best"], "models": ["logistic"], "protocols": ["walk_forward"]}
    project.edit(IDEAS, study("market_cap", **charts), study("direction", **daily, splits={"refit_days": 50}))
    project.edit(study("direction", backtest={"fill": "close"})).run()
    return project


def test_planted_signals_are_found_and_importance_points_at_them(project):
    assert project.table("market_cap/samples.parquet")["ticker"].nunique() == 40
    # A series that never misses is beyond belief.
    for name, feature, verdict in [("market_cap", "swing: swing", "learnable"), ("direction", "monday", "suspect")]:
        scores, importance = project.table(f"{name}/scores.csv"), project.table(f"{name}/tables/importance.csv")
        assert scores.query("features.str.contains('swing|weekday')")["verdict"].tolist() == [verdict]
        assert importance.loc[importance["auc_drop"].idxmax(), "feature"] == feature


def test_walk_forward_refits_on_the_past_only(project):
    spans = (
        project.table("direction/folds/walk_forward.parquet").groupby(["role", "fold"])["sample"].agg(["min", "max"])
    )
    assert spans.loc["test"].to_numpy().tolist() == [[305, 354], [355, 404], [405, 435]]
    assert spans.loc["train"].to_numpy().tolist() == [[0, 303], [0, 353], [0, 403]]


def test_the_backtest_trades_the_next_days_move(project):
    close = pd.read_csv(project.folder / "ACME.csv")["adj_close"]
    table = project.table("direction/tables/backtest.csv").set_index("features")
    assert table["total_return"]["buy_and_hold"] == pytest.approx(0.9995 * close.iloc[-1] / close.iloc[-132] - 1)
    assert table["total_return"]["weekday"] > 50


def test_predict_direction(project):
    assert re.search(r"ACME +2019-12-31 +not up .* suspect", project.learnable("predict", "direction").stdout)
    pd.read_csv(project.folder / "ACME.csv")[:-1].to_csv(project.folder / "quotes.csv", index=False)
    output = project.learnable("predict", "direction", "quotes.csv").stdout
    assert re.search(r"QUOTES +2019-12-30 +up .* suspect \(for ACME\)", output)


def test_predict_charts(project):
    lines = [
        line.split() for line in project.learnable("predict", "market_cap").stdout.splitlines() if line[:3] == "SIM"
    ]
    assert len(lines) == 60
    assert np.mean([(words[2] == "Wild") == (number % 3 == 0) for number, words in enumerate(lines)]) > 0.85
    # Both of these see the size of the swings, and complex_5 alone does not.
    assert lines[0][4] in ("complex_5+swing", "returns_modulus_5")


def test_predict_refuses_after_the_level_of_the_verdict_is_edited(project):
    config = project.folder / "config.yaml"
    config.write_text(yaml.safe_dump(project.config | {"statistics": {"alpha": 0.001}}))
    refusal = project.learnable("predict", "direction").stderr
    config.unlink()
    assert "config.yaml changed after the verdict" in refusal


def test_a_shortlist_is_compared_with_the_studys_market_not_its_own(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    finished = FinishedStudy("market_cap")
    prices = finished.latest_prices(None)
    whole, short = (latest_windows(finished, rows, 40, True) for rows in (prices, prices[: 35 * 280]))
    np.testing.assert_array_equal(short.market, whole.panel.closes)
    later = prices[: 35 * 280].assign(date=prices["date"] + pd.Timedelta(days=700))
    with pytest.raises(UserError, match="80% of the study's 60 tickers"):
        latest_windows(finished, later, 40, True)


def test_editing_an_imported_file_refits_what_uses_it_and_voids_the_verdict(project):
    (project.folder / "helper.py").write_text("LAG = 2\n")
    assert "helper.py changed after the verdict" in project.learnable("predict", "market_cap").stderr
    assert project.refits() == {
        "market_cap/complex_5+swing/all/forest/unseen",
        "direction/weekday/best/logistic/walk_forward",
    }


def test_a_feature_that_looks_ahead_stops_the_run(tmp_path):
    (tmp_path / "daily.py").write_text("def weekday(bars):\n    return bars[['close']].shift(-1)\n")
    project = Project(tmp_path).with_data().edit(IDEAS, only("direction", features=["technical+weekday"]))
    assert "the column 'close' looks ahead" in project.refusal()
    assert project.fits() == {}
