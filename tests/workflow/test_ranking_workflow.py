import pandas as pd
import pytest
from frozen import RANKING, assert_frozen
from harness import Project, market

from learnable import evaluate

STUDY = {"features": ["momentum+reversal"], "models": ["ridge"], "signals": ["reversal"], "splits": {"refit_days": 50}}


def test_the_frozen_scores_hold(tmp_path):
    project = Project(tmp_path, RANKING)
    project.run("--until", "score")
    assert_frozen(project.table("ranking/scores.csv"), "ranking")


@pytest.mark.slow
def test_the_workflow_equals_evaluate_and_predict_ranks_the_last_day(tmp_path):
    prices = market(20, 700)[0]
    prices.to_parquet(tmp_path / "prices.parquet")
    study = {"task": "ranking", "prices": "prices.parquet", **STUDY}
    project = Project(tmp_path, {"run": ["stocks"], "studies": {"stocks": study}, "plots": {"dpi": 50, "formats": []}})
    project.run()
    expected = evaluate(prices, "ranking", **STUDY, tries=None).scores.select_dtypes("number")
    pd.testing.assert_frame_equal(project.table("stocks/scores.csv")[expected.columns], expected, check_dtype=False)

    project.edit({"studies": {"stocks": {"features": [], "backtest": {"cost_bps": 20}}}}).run()
    closes = prices.pivot(index="date", columns="ticker", values="close")
    rows = [line.split() for line in project.learnable("predict", "stocks").stdout.splitlines()[2:22]]
    assert [row[1] for row in rows] == list((closes.iloc[-1] / closes.iloc[-22]).sort_values().index)
