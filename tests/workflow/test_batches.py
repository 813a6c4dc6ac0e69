"""Formulas in batches, through the real Snakemake."""

import pandas as pd
import pytest
from harness import Project, copy_checkout, market, only, scores_of_config, study
from random_formulas import random_formulas

FORMULAS = random_formulas(70, 0, fields=("open", "high", "low", "close", "returns"))
LINES = [f"{name} = {text}" for name, text in FORMULAS.items()]


def batches(project):
    """Those of the signals, and those of a model's features."""
    paths = [*project.results.glob("*/work/batches/*"), *project.results.glob("*/work/features/*@*")]
    return {path.name: path.stat().st_mtime_ns for path in paths}


def redone(project):
    before = batches(project)
    project.run()
    return [name for name, stamp in batches(project).items() if before.get(name) != stamp]


def assert_as_in_process(project, name):
    written = project.table(f"{name}/scores.csv")
    expected = scores_of_config(project.config)
    assert written["features"].str.removeprefix("'").tolist() == expected["features"].tolist()
    pd.testing.assert_series_equal(written["p_value"], expected["p_value"], rtol=1e-8, check_dtype=False)
    return written


@pytest.mark.slow
def test_a_ranking_computes_only_the_batch_that_changed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    prices = market(30, 500)[0]
    prices.to_parquet("panel.parquet")
    tickers = prices["ticker"].unique()
    pd.DataFrame({"ticker": tickers, "sector": list("abc") * 10}).to_csv("sectors.csv", index=False)
    pd.DataFrame({"ticker": tickers[:25], "start": "2000-01-03"}).to_csv("members.csv", index=False)
    file = tmp_path / "alphas.txt"
    file.write_text("\n".join([*LINES, "within = group_rank(returns, group)"]))
    settings = {"task": "ranking", "prices": "panel.parquet", "label": {"horizon": 5}, "groups": "sectors.csv"}
    settings |= {"universe": {"members": "members.csv"}, "features": ["alphas"], "models": ["best_past"]}
    config = only(
        "s", **settings, signals=["alphas", "-delta(close, 5) + returns", "reversal"], neutral_to=["reversal"]
    )
    project = Project(tmp_path).edit(config, {"features": {"alphas": {"formulas": "alphas.txt"}}})
    assert len(redone(project)) == 4
    assert len(assert_as_in_process(project, "s")) == 74
    assert "Nothing to be done" in project.run()
    assert "rank" in project.learnable("predict", "s").stdout

    file.write_text("# A new first line\nnew = ts_rank(low, 9)\n" + file.read_text())
    assert "changed after the verdict" in project.learnable("predict", "s").stderr
    assert len(redone(project)) == 2
    assert set(assert_as_in_process(project, "s")["tries"]) >= {75}

    for path, old, new in [("sectors.csv", "SIM0000,a", "SIM0000,b"), ("members.csv", "SIM0001", "SIM0029")]:
        (tmp_path / path).write_text((tmp_path / path).read_text().replace(old, new))
        project.run()
        assert_as_in_process(project, "s")

    file.write_text("only = close - vwap")
    assert "alphas.txt, only: the formula needs 'vwap'" in project.refusal()
    project.edit(study("s", features=[], signals=["alpha158"], neutral_to=[])).run()
    assert batches(project) == {}
    assert project.table("s/scores.csv")["features"].str.startswith("alpha158: ").sum() > 100
    assert "alpha158: " in project.learnable("predict", "s").stdout


def test_a_series_with_a_grid_and_placebos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = Project(tmp_path).with_data()
    entry = {"formula": "stddev(returns, {n})", "grid": {"n": {"from": 2, "to": 6}}}
    project.edit(only("direction", features=[], signals=["calm"], label={"kind": "volatility", "horizon": 5}))
    project.edit({"features": {"calm": entry}}).run()
    assert assert_as_in_process(project, "direction")["placebo"].notna().all()
    assert (project.results / "direction/plots/formula_grid_1.png").exists()
    assert (project.results / "direction/plots/against_luck.png").exists()
    assert "calm(n=" in project.learnable("predict", "direction").stdout


@pytest.mark.parametrize(
    "task, module, limit",
    [("ranking", "ranking/features.py", "MAX_VALUES"), ("direction", "direction/formulas.py", "MOST_VALUES")],
)
@pytest.mark.slow
def test_a_set_past_the_limit_is_refused_though_each_batch_is_within_it(tmp_path, task, module, limit):
    checkout = copy_checkout(tmp_path / "checkout")
    project = Project(tmp_path / "project", workflow=checkout)
    prices = market(30, 500)[0]
    if task == "direction":
        prices = prices[prices["ticker"] == "SIM0000"]
    prices.to_parquet(project.folder / "panel.parquet")
    entry = {"formula": "returns + {n} * close", "grid": {"n": {"from": 1, "to": 400}}}
    project.edit(only("s", task=task, prices="panel.parquet", features=["many"], models=["best_past"]))
    project.edit({"features": {"many": entry}})
    # A batch has at most 50 formulas, and a formula at most one value for each price.
    lowered = 50 * len(prices)
    with open(checkout / "src/learnable/tasks" / module, "a") as source:
        source.write(f"{limit} = {lowered}\n")
    assert f"passes the limit of {lowered:,}" in project.refusal()
