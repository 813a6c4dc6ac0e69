"""tries.csv, through the real Snakemake."""

import re
import shutil

import pytest
from harness import Project, quick, series

from learnable.study.ledger import read_tries

STUDY = {"task": "direction", "prices": ".", "selectors": ["all"], "models": ["logistic"], "splits": {"cv_splits": 2}}
CONFIG = {
    "run": ["first", "second"],
    "studies": {"first": STUDY, "second": STUDY | {"label": {"k": 0}}},
    "plots": {"dpi": 50, "formats": []},
}


def new_project(folder):
    """The prices are the project's folder, where tries.csv comes to lie too."""
    project = Project(folder, CONFIG)
    series().drop(columns="ticker").to_csv(project.folder / "ACME.csv", index=False)
    return project


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = new_project(tmp_path_factory.mktemp("tries"))
    project.run(cores=1)
    return project


def counts(project):
    return [project.table(f"{name}/scores.csv")["tries"].item() for name in project.config["run"]]


def verdicts(project):
    files = ("scores.csv", "findings.txt", "tables/backtest.csv")
    return [(project.results / name / file).read_text() for name in project.config["run"] for file in files]


def test_two_studies_count_each_other_and_a_second_run_does_nothing(finished):
    assert counts(finished) == [2, 2]
    assert "Nothing to be done" in finished.run()


@pytest.mark.slow
def test_any_number_of_cores_gives_the_same(finished, tmp_path):
    project = new_project(tmp_path)
    project.run(cores=8)
    assert verdicts(project) == verdicts(finished)


@pytest.mark.slow
def test_a_try_from_python_scores_again_refits_nothing_and_equals_a_clean_run(finished, tmp_path):
    project = finished.copy(tmp_path / "edited")
    quick(series(), tries=project.folder / "tries.csv")
    rules = set(re.findall(r"^(?:local)?rule (\w+)", project.run("--verbose"), re.MULTILINE))
    assert rules == {"score", "plot", "report", "all"}
    assert counts(project) == [3, 3]
    clean = new_project(tmp_path / "clean")
    shutil.copy(project.folder / "tries.csv", clean.folder)
    clean.run()
    assert verdicts(clean) == verdicts(project)


@pytest.mark.slow
def test_renaming_and_deleting_forget_nothing(finished, tmp_path):
    project = finished.copy(tmp_path / "edited")
    project.run("--delete-all-output")
    shutil.rmtree(project.results)
    project.config = CONFIG | {"run": ["renamed"], "studies": {"renamed": STUDY}}
    project.run()
    assert counts(project) == [2]
    assert read_tries(project.folder / "tries.csv") == read_tries(finished.folder / "tries.csv")


def test_a_foreign_file_stops_the_run_before_any_job(tmp_path):
    project = new_project(tmp_path)
    (tmp_path / "tries.csv").write_text("player,tries\nLomu,37\n")
    assert "not learnable's record of tries" in project.refusal()
    assert (tmp_path / "tries.csv").read_text() == "player,tries\nLomu,37\n"
    assert project.fits() == {}
