"""The placebo, through the real Snakemake."""

import pandas as pd
from harness import Project, only, scores_of_config, study

LABEL = """
DAYS = 10

def higher_mean(bars):
    mean = bars["close"].rolling(DAYS).mean()
    return (mean.shift(-5) > mean).where((mean.shift(-5) + mean).notna())
"""


def test_it_is_a_job_of_its_own_that_follows_the_labels_code(tmp_path, monkeypatch):
    project = Project(tmp_path).with_data()
    (tmp_path / "label.py").write_text(LABEL)
    project.edit(only("direction", label={"function": "label.py:higher_mean", "horizon": 5})).run()
    (placebo,) = project.results.glob("direction/work/placebos/**/*.parquet")
    written = placebo.stat().st_mtime_ns
    project.edit(study("direction", signals=["reversal"], backtest={"cost_bps": 1})).run()
    assert placebo.stat().st_mtime_ns == written
    assert project.table("direction/scores.csv")["placebo"].max() > 0.6

    (tmp_path / "label.py").write_text(LABEL.replace("10", "30"))
    project.run()
    monkeypatch.chdir(tmp_path)
    in_process = scores_of_config(project.config)
    pd.testing.assert_series_equal(project.table("direction/scores.csv")["placebo"], in_process["placebo"])

    project.edit(study("direction", label={"kind": "return", "function": None, "horizon": 1})).run()
    assert not placebo.exists()
