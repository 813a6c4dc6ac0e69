"""A run removes or replaces only what the product wrote."""

import base64
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from harness import Project, only, series, study

from learnable.core.errors import UserError
from learnable.data.files.paths import find_files
from learnable.study.load import read_config


def contents(folder):
    files = (
        path for path in folder.rglob("*") if path.is_file() and ".snakemake" not in path.relative_to(folder).parts
    )
    return {path.relative_to(folder): path.read_bytes() for path in files if path.name != "my.yaml"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("base")).with_data()
    project.edit(only("direction", selectors=["all", "pca_2"])).run()
    return project


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy(tmp_path / "copy")


def test_files_of_the_users_in_every_place_that_a_run_writes_are_unchanged(finished, tmp_path):
    project = Project(tmp_path, finished.config).with_data()
    places = [path.relative_to(finished.folder) for path in finished.results.rglob("*") if path.is_file()]
    for place in places:
        (tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / place).write_text("mine")
    before = contents(tmp_path)
    # With no record, only the job that writes a figure or a further table knows its name.
    declared = [place for place in places if place.parent.name != "tables" and place.suffix != ".png"]
    for options in ([], ["--forceall"], ["--delete-all-output"]):
        assert f"and {len(declared) - 12} more" in project.refusal(*options)
    assert contents(tmp_path) == before


def test_an_edited_or_added_file_stops_the_run_by_name_and_one_out_of_the_way_stays(project):
    in_the_way = ["direction/scores.csv", "direction/plots/roc_curves.png", "direction/tables/backtest.csv"]
    beside = ["notes.txt", ".partial/notes.txt", "direction/predictions/technical/pca_2/notes.txt"]
    beside += ["direction/predictions/technical/pca_2/linear_svm/holdout.parquet"]
    for name in in_the_way + beside:
        (project.results / name).parent.mkdir(exist_ok=True)
        (project.results / name).write_text("mine")
    before = contents(project.folder)
    refusal = project.edit(study("direction", selectors=["all"], label={"k": 0})).refusal()
    assert all(name in refusal for name in in_the_way)
    assert contents(project.folder) == before
    for name in in_the_way:
        (project.results / name).unlink()
    project.run()
    assert [(project.results / name).read_text() for name in beside] == ["mine"] * 4


def test_a_source_among_the_results_is_never_replaced(project):
    before = contents(project.folder)
    refusal = project.edit(study("direction", prices="results/direction/prices.parquet")).refusal()
    assert "results/direction/prices.parquet is read by this run" in refusal
    assert contents(project.folder) == before


def test_results_with_records_of_format_1_are_rebuilt(project):
    expected = set(contents(project.results))
    # What only that format's release wrote: a rule that is gone, and other outputs of rules that remain.
    records, old = project.results / ".records/direction/logs", {"screen/technical": "screened", "samples": "bars"}
    for job, name in old.items():
        (project.results / f"direction/work/{name}.parquet").write_text("old")
        (record := records / f"{job}.json").parent.mkdir(exist_ok=True)
        files = json.loads(record.read_text())["files"] if record.exists() else {}
        record.write_text(json.dumps({"files": [*files, f"results/direction/work/{name}.parquet"]}))
    typed = project.results / "direction/work/tables"
    typed.mkdir()
    for table in (project.results / "direction/tables").glob("*.csv"):
        (typed / f"{table.stem}.parquet").write_text("old")
    folders = ["results/direction/plots", "results/direction/tables"]
    for record in (project.results / ".records").rglob("*.json"):
        files = json.loads(record.read_text())["files"]
        listed = {next((folder for folder in folders if name.startswith(folder + "/")), name) for name in files}
        listed |= {"results/direction/work/tables"} if record.stem == "score" else set()
        record.write_text(json.dumps({"key": "old", "files": sorted(listed)}))
    added = add_foreign_files(project, ["plots", "tables", "work/tables"])
    assert len(project.refits()) == 2
    assert set(contents(project.results)) == expected | set(added)


def add_foreign_files(project, folders):
    """Returns the content of each, by its path under results/."""
    names = [".DS_Store", "notes.txt", "mine.png", "mine.csv", ".ipynb_checkpoints/figures-checkpoint.json"]
    added = {Path("direction", folder, name): b"mine" for folder in folders for name in names}
    for path, content in added.items():
        (project.results / path).parent.mkdir(exist_ok=True)
        (project.results / path).write_bytes(content)
    return added


def test_files_that_no_job_would_replace_block_nothing_and_outlive_reruns(project):
    added = add_foreign_files(project, [".", "plots", "tables", "work", "logs", "../.records/direction/logs"])
    # Jupyter's copy of a record is no record.
    records = project.results / ".records/direction/logs"
    shutil.copy(records / "plot.json", records / ".ipynb_checkpoints/plot-checkpoint.json")
    assert "Nothing to be done" in project.run()
    project.edit(study("direction", selectors=["all"]), {"plots": {"dpi": 60}}).run()
    project.run("--delete-all-output")
    assert {path: (project.results / path).read_bytes() for path in added} == added
    assert (records / ".ipynb_checkpoints/plot-checkpoint.json").exists()


@pytest.mark.slow
def test_foreign_files_outlive_a_kill_and_a_failure_but_stale_figures_do_not(project):
    added = add_foreign_files(project, ["plots", "tables"])
    plots = project.results / "direction/plots"
    project.edit({"plots": {"formats": ["svg"]}})
    for moment in (".partial/*/plots/*.svg", "direction/plots/*.svg"):
        process = subprocess.Popen(project.command(), env=project.env, start_new_session=True)
        while not any(project.results.glob(moment)):
            assert process.poll() is None
            time.sleep(0.001)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    # Too large for Matplotlib.
    (project.folder / "matplotlibrc").write_text("savefig.bbox: tight\nsavefig.pad_inches: 1e6\n")
    assert "logs/plot.log" in project.edit({"plots": {"formats": []}}).refusal()
    assert [path.name for path in plots.glob("*.png")] == ["mine.png"]
    (project.folder / "matplotlibrc").unlink()
    project.run()
    assert (plots / "roc_curves.png").exists()
    assert not list(plots.glob("*.svg"))
    assert {path: (project.results / path).read_bytes() for path in added} == added


def test_a_file_with_the_name_of_a_new_figure_stops_the_run_and_is_kept(project):
    mine = project.results / "direction/plots/roc_curves.svg"
    mine.write_text("mine")
    refusal = project.edit({"plots": {"formats": ["svg"]}}).refusal()
    assert "results/direction/plots/roc_curves.svg. They are untouched" in refusal
    assert mine.read_text() == "mine"


@pytest.mark.slow
def test_the_page_follows_figures_that_were_drawn_in_an_earlier_run(project):
    # The same settings give the same key to the report, so only the pictures themselves can tell.
    (project.folder / "matplotlibrc").write_text("savefig.bbox: tight\n")
    project.run("--forcerun", "plot", "--until", "plot")
    project.run()
    picture = (project.results / "direction/plots/roc_curves.png").read_bytes()
    assert base64.b64encode(picture) in (project.results / "report.html").read_bytes()


@pytest.mark.parametrize("source", [".", "**/*.*", "../copy"])
def test_a_source_never_takes_in_our_folders(project, monkeypatch, source):
    monkeypatch.chdir(project.folder)
    shutil.copytree("results", "older/results")
    (project.folder / "snapshots/x").mkdir(parents=True)
    series().to_parquet("snapshots/x/A.parquet")
    assert [path.name for path in find_files(source)] == ["ACME.csv", "caps.csv", "panel.parquet"]
    shutil.copy("ACME.csv", "results")
    assert [path.name for path in find_files("results")] == ["ACME.csv"]


def test_a_repeated_key_is_refused_with_both_lines(tmp_path):
    project = Project(tmp_path, "run: [direction]\nstudies:\n  direction:\n    prices: a.csv\n    prices: sample\n")
    assert "'prices' is on line 4 and again on line 5" in project.refusal()
    (tmp_path / "config.yaml").write_text("a: [{b: 1, b: 2}]")
    with pytest.raises(UserError, match="'b' is on line 1"):
        read_config(tmp_path / "config.yaml")
