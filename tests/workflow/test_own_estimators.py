"""A user's estimators, through Snakemake and `learnable predict`."""

import pytest
from harness import Project, market, study

pytestmark = pytest.mark.slow

MINE = """
import pandas as pd
import sklearn
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.compose import make_column_transformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

sklearn.set_config(transform_output="pandas")


def window(bars):
    close = bars["adj_close"]
    return pd.DataFrame({f"day {lag}": close.shift(lag) / close for lag in range(20)})


def by_name(columns, booster):
    # The second step has names only because of `set_config`.
    pick = make_column_transformer(("passthrough", columns))
    trees = booster(n_estimators=5, verbose=-1, n_jobs=1)
    return Pipeline([("scale", StandardScaler()), ("pick", pick), ("trees", trees)])


of_days = by_name([f"window: day {lag}" for lag in range(20)], LGBMClassifier)
of_charts = by_name(["volatility: volatility"], LGBMClassifier)
of_stocks = by_name(["window: day 7"], LGBMRegressor)
"""
GRID = {"trees__lambda_l2": [1, 50]}
CONFIG = {
    "run": ["direction", "market_cap", "stocks"],
    "features": {"window": {"function": "mine.py:window"}},
    "selectors": {"scaled": {"estimator": "sklearn.preprocessing.RobustScaler"}},
    "models": {name: {"estimator": f"mine.py:{name}", "grid": GRID} for name in ("of_days", "of_charts", "of_stocks")},
    "studies": {
        "direction": {"features": ["technical+window"], "models": ["of_days"]},
        "market_cap": {
            "features": ["complex_5+volatility"],
            "baselines": [],
            "selectors": ["scaled"],
            "models": ["of_charts"],
        },
        "stocks": {
            "task": "ranking",
            "prices": "stocks.parquet",
            "signals": [],
            "features": ["reversal+window"],
            "models": ["of_stocks"],
        },
    },
}


def test_pipelines_that_pick_by_name_run_predict_and_fail_cleanly(tmp_path):
    project = Project(tmp_path).with_data().edit(CONFIG)
    # Its default selectors are part of the test.
    project.config["studies"]["direction"].pop("selectors")
    market(20, 600)[0].to_parquet(tmp_path / "stocks.parquet")
    (tmp_path / "mine.py").write_text(MINE)
    project.run()

    (chosen,) = project.table("direction/tables/choices.csv")["chosen_features"]
    assert chosen.count("window: ") == 20
    assert project.table("direction/tables/grid.csv")["cv_auc"].nunique() == 2
    assert "screening dropped" in " ".join((project.results / "direction/findings.txt").read_text().split())
    for name in CONFIG["run"]:
        done = project.learnable("predict", name)
        assert done.returncode == 0, done.stderr
        assert "verdict" in done.stdout

    project.edit(study("direction", screening={"own": True}))
    assert "It was given the columns" in " ".join(project.refusal().split())
    project.edit(
        study("direction", screening={"own": False}), {"models": {"of_days": {"params": {"trees__num_leaves": 1}}}}
    )
    assert "models.of_days: the fit failed with LightGBMError" in " ".join(project.refusal().split())
