"""What the docs tell a reader to do, done as written."""

import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from harness import ROOT, Project, only

from learnable.features.formulas.operators import OPERATORS


@pytest.mark.slow
def test_the_recipes_for_a_new_check_and_a_new_protocol(tmp_path):
    checkout = tmp_path / "checkout"
    for name in ("src", "rules", "scripts", "envs", "profiles"):
        shutil.copytree(ROOT / name, checkout / name)
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(ROOT / name, checkout)
    for file, code in re.findall(
        r'```python title="(.+?)"\n(.*?)```', (ROOT / "docs/development.md").read_text(), re.S
    ):
        with (checkout / "src/learnable" / file).open("a") as module:
            module.write(f"\n\n{code}")
    project = Project(tmp_path / "project", workflow=checkout)
    project.edit(only("direction", prices="sample", protocols=["recent"])).run()
    assert project.table("direction/tables/choices.csv")["n_train"].tolist() == [500]
    assert project.table("direction/scores.csv")["protocol"].tolist() == ["recent"]
    # Each move goes on for three more days, so there is an edge for the new Check to look at.
    shocks = np.random.default_rng(0).normal(0, 0.01, 2003)
    closes = 100 * np.exp(np.convolve(shocks, [1, 0.3, 0.3, 0.3], "valid").cumsum())
    prices = pd.DataFrame({"date": pd.bdate_range("2010", periods=2000), "close": closes})
    prices.to_csv(project.folder / "trending.csv", index=False)
    project.edit(only("direction", prices="trending.csv", protocols=["recent"])).run()
    assert "[passed] Calls both ways" in (project.results / "direction/findings.txt").read_text()


@pytest.mark.slow
def test_the_tutorial(tmp_path):
    """Runs the page's commands and writes its files, in order."""
    project, outputs = Project(tmp_path), []
    blocks = re.findall(r"```(\w+)(?: title=\"(.+?)\")?\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    for language, file, text in blocks:
        if file:
            (project.folder / file).write_text(text)
        for program, *arguments in map(str.split, text.splitlines()) if language == "sh" else []:
            if program == "cd":
                project = Project(project.folder / arguments[0])
            elif program == "python":
                subprocess.run([sys.executable, *arguments], cwd=project.folder, check=True)
            else:
                done = project.learnable(*arguments)
                assert done.returncode == 0, done.stderr[-3000:]
                outputs.append(done.stdout)
    _, series, tomorrow, ranking, audit, backtest = outputs
    assert "my_idea: NOT SHOWN" in series
    assert re.search("NASDAQ +2018-12-31 .* not shown", tomorrow)
    assert re.search(r"near_high .* learnable", ranking)
    assert "most like momentum" in " ".join(ranking.split())
    assert "audit: NOT SHOWN" in audit
    assert "copy of the last price" in " ".join(audit.split())
    assert "The strongest of 45 backtests, ma_60_80, is not shown" in backtest
    assert "Tear sheet" in (project.folder / "backtest/report.html").read_text()
    assert "already exists" in project.learnable("init", ".").stderr


@pytest.mark.slow
def test_the_search(tmp_path):
    for file, text in re.findall(r'```\w+ title="(.+?)"\n(.*?)```', (ROOT / "docs/search.md").read_text(), re.S):
        (tmp_path / file).write_text(text)
    done = Project(tmp_path).learnable("run", "-j2")
    assert "Does mining work here?" in " ".join(done.stdout.split()), done.stderr[-3000:]
    assert len(pd.read_csv(tmp_path / "results/stocks/scores.csv")) == 3 + 45 + 1


def test_every_operator_is_in_the_manual():
    words = set(re.findall(r"`(\w+)[`(]", (ROOT / "docs/formulas.md").read_text()))
    assert {name for name in OPERATORS if name.isidentifier()} <= words


@pytest.mark.slow
def test_the_notebook():
    cells, names = json.loads((ROOT / "examples/tour.ipynb").read_text())["cells"], {}
    exec("\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"), names)
    assert [names[name].verdict for name in ("series", "ranking", "audited")] == ["not shown", "learnable", "suspect"]
