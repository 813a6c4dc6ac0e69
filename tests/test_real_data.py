"""The reference values of both studies, measured independently on the same files."""

import numpy as np
import pytest
from harness import SHARED, Project, needs_shared, only

from learnable.features.dft import scale, terms

pytestmark = [needs_shared, pytest.mark.slow]

US2017 = {"prices": str(SHARED / "us2017/prices.parquet"), "labels": str(SHARED / "us2017/market_caps.csv")}
UNDER_RANDOM = {
    **{"modulus_5": 54.4, "modulus_15": 56.9, "modulus_30": 59.1},
    **{"complex_5": 59.1, "complex_15": 66.2, "complex_30": 69.9},
    **{"raw": 67.0, "volatility": 68.1, "price_level": 75.4, "distinct_prices": 70.9},
}


def test_market_cap_study(tmp_path):
    project = Project(tmp_path, only("market_cap", **US2017, sweep=[], protocols=["random", "unseen"]))
    project.run()
    samples = project.table("market_cap/samples.parquet")
    assert (len(samples), samples["label"].sum()) == (25_647, 13_481)
    first = samples.query("ticker == 'AAPL'").iloc[0]
    assert (f"{first['start']:%F}", f"{first['end']:%F}") == ("2014-11-20", "2015-04-16")
    closes = project.table("market_cap/prices.parquet").query("ticker == 'AAPL'").set_index("date")["adj_close"]
    prices = closes[first["start"] : first["end"]].to_numpy()[None]
    expected = [49.397623, 0.893910 + 18.186324j, 2.190692 - 2.813218j]
    np.testing.assert_allclose(terms(scale(prices), 3)[0], expected, atol=1e-5)

    scores = project.table("market_cap/scores.csv").set_index(["protocol", "features"])
    assert (100 * scores["balanced_accuracy"]["random"]).to_dict() == pytest.approx(UNDER_RANDOM, abs=2)
    assert scores["balanced_accuracy"]["unseen", "complex_30"] < 0.61
    assert scores["verdict"]["unseen", "volatility"] == "learnable"
    findings = (project.results / "market_cap/findings.txt").read_text().splitlines()
    assert any("baseline volatility" in line and "beats every DFT variant" in line for line in findings)


def test_return_stats_matched_on_price(tmp_path):
    parts = {"features": ["return_stats"], "models": ["xgboost_shallow"], "baselines": [], "sweep": []}
    project = Project(tmp_path, only("market_cap", **US2017, **parts, protocols=["matched"]))
    project.run()
    assert project.table("market_cap/scores.csv").set_index("protocol")["balanced_accuracy"]["matched"] >= 0.63


def test_direction_study(tmp_path):
    project = Project(
        tmp_path, only("direction", prices=str(SHARED / "ohlc/SPY.csv"), start="2014-10-01", end="2022-09-30")
    )
    project.run()
    samples = project.table("direction/samples.parquet").set_index("end")
    assert (len(samples), samples["label"].sum()) == (2015, 990)
    assert samples["sigma"][["2016-06-24", "2020-03-16"]].tolist() == pytest.approx([0.0077602, 0.0289001], abs=1e-7)
    tested = project.table("direction/folds/holdout.parquet").query("role == 'test'")["sample"]
    assert (len(tested), f"{samples.index[tested.min()]:%F}") == (605, "2020-05-08")
    overall = project.table("direction/tables/return_statistics.csv").iloc[-1]
    assert overall[["up", "down", "flat"]].tolist() == [1097, 913, 5]
    assert overall[["skewness", "excess_kurtosis"]].tolist() == pytest.approx([-0.914, 14.36], abs=0.005)
    scores = project.table("direction/scores.csv")
    assert list(scores["verdict"]) == ["not shown"] * 8
    assert scores["auc"].max() < 0.56
