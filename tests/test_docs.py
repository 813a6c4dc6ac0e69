"""What the docs tell a reader to do, done as written."""

import re
import shutil

from harness import ROOT, Project, only


def test_the_recipe_for_a_new_protocol(tmp_path):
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
