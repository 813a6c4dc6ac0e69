"""examples/module, in which another workflow imports ours."""

import shutil
import subprocess
import sys

import pytest
from harness import ROOT, Project


@pytest.mark.slow
def test_the_example_runs_rests_and_follows_its_own_rule(tmp_path):
    made = shutil.ignore_patterns(".snakemake", "results", "made", "verdicts.txt")
    project = Project(shutil.copytree(ROOT / "examples/module", tmp_path / "module", ignore=made))
    recipe, verdicts = project.folder / "recipe.yaml", project.folder / "verdicts.txt"

    def run():
        command = [sys.executable, "-m", "snakemake", "-j2"]
        done = subprocess.run(command, cwd=project.folder, env=project.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stderr

    run()
    assert verdicts.read_text().endswith("not shown")
    assert "Nothing to be done" in run()
    recipe.write_text(recipe.read_text().replace("momentum: 0.0", "momentum: 0.6"))
    run()
    assert list(project.table("direction/scores.csv")["verdict"]) == ["learnable"]
    assert verdicts.read_text().endswith("learnable")
    assert "Nothing to be done" in run()
