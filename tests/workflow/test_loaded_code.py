"""Every module that a user's code really loads counts toward its key."""

import json

import pytest
from harness import Project, only, study

FILES = {
    "paths.py": "import sys\n\nsys.path.insert(0, 'lib')\n",
    "lib/near.py": "LAG = 2\n",
    "far.py": "LAG = 9\n",
    "a.py": "import paths\nfrom near import LAG\n\ndef change(bars):\n    return bars[['close']].pct_change(LAG)\n",
    "b.py": "from importlib import import_module\n\n"
    "def change(bars):\n    return bars[['close']].pct_change(import_module('far').LAG)\n",
    "kept/one.py": "def change(bars):\n    return bars[['close']].pct_change(3)\n",
    "kept/two.py": "def change(bars):\n    return bars[['close']].pct_change(4)\n",
}


def refitted(project):
    """The feature sets whose fits ran again, and came out otherwise."""
    before = {path: path.read_bytes() for path in project.results.glob("*/predictions/**/*.parquet")}
    names = {name.split("/")[1] for name in project.refits("--until", "fit")}
    assert names == {path.parts[-4] for path, held in before.items() if path.read_bytes() != held}
    return names


@pytest.mark.slow
def test_each_edit_refits_what_loaded_it(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (link := tmp_path / "c.py").symlink_to("kept/one.py")
    project = Project(tmp_path).with_data()
    project.edit(only("direction", features=list("abc"), selectors=["all"], models=["logistic"]))
    project.edit(study("direction", screening={"adf_level": None}))
    project.edit({"features": {name: {"function": f"{name}.py:change"} for name in "abc"}}).run("--until", "fit")

    (tmp_path / "lib/near.py").write_text("LAG = 5\n")
    assert refitted(project) == {"a"}
    (tmp_path / "far.py").write_text("LAG = 7\n")
    (tmp_path / "kept/one.py").write_text(FILES["kept/one.py"].replace("3", "6"))
    assert refitted(project) == {"b", "c"}
    link.unlink()
    link.symlink_to("kept/two.py")
    (tmp_path / "far.py").write_text("LAG = 7  # days\n")
    assert refitted(project) == {"c"}


@pytest.mark.slow
def test_a_class_that_a_fit_only_unpickles_counts_too(tmp_path):
    source = "from sklearn.feature_selection import SelectKBest\n\nclass Best(SelectKBest):\n    pass\n"
    (tmp_path / "mine.py").write_text(source)
    project = Project(tmp_path).with_data().edit(only("direction", selectors=["best"]))
    project.edit({"selectors": {"best": {"estimator": "mine.py:Best", "params": {"k": 2}}}}).run("--until", "fit")
    (tmp_path / "mine.py").write_text(source.replace("pass", "edited = True"))
    assert "keys/direction/fit/technical/best/linear_svm/holdout/code.key" in updated_keys(project)


def updated_keys(project):
    """Returns the keys that a dry run finds changed."""
    project.run("-n")
    keys = (project.folder / ".snakemake/learnable/keys").rglob("code.key")
    changed = [key for key in keys if json.loads(key.read_text())["changed"]]
    return [key.relative_to(project.folder / ".snakemake/learnable").as_posix() for key in changed]


@pytest.mark.slow
def test_an_installed_package_that_changes_under_one_version_refits(tmp_path):
    installed = {
        "ideas/__init__.py": "from ideas.lags import LAG\n\ndef change(bars):\n    return bars.close.pct_change(LAG)\n",
        "ideas/lags.py": "from pathlib import Path\n\nLAG = int(Path(__file__).with_name('lag.txt').read_text()) + 1\n",
        "ideas/lag.txt": "1",
        "ideas-1.0.dist-info/METADATA": "Name: ideas\nVersion: 1.0\n",
        "ideas-1.0.dist-info/RECORD": "ideas/__init__.py,,\n",
    }
    site = tmp_path / "site-packages"
    for name, text in installed.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(text)
    project = Project(tmp_path / "project").with_data()
    project.env["PYTHONPATH"] = str(site)
    project.edit(only("direction", features=["a", "technical"], selectors=["all"], screening={"adf_level": None}))
    project.edit({"features": {"a": {"function": "ideas:change"}}}).run("--until", "fit")

    (site / "ideas/lags.py").write_text(installed["ideas/lags.py"].replace("+ 1", "+ 10"))
    assert refitted(project) == {"a"}
    (site / "ideas/lag.txt").write_text("5")
    assert refitted(project) == {"a"}
    # Installed again, and no different.
    (site / "ideas/__init__.py").write_text(installed["ideas/__init__.py"])
    assert refitted(project) == set()
    record = json.loads((project.results / ".records/direction/logs/features/a.json").read_text())
    assert "ideas" in record["packages"]
    assert "numpy" not in record["packages"]
