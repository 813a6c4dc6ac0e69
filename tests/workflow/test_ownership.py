"""A run removes or replaces only what the product wrote."""

import json
import shutil

import pytest
from harness import Project, only, series, study

from learnable.config.load import read_config
from learnable.data.files.paths import find_files
from learnable.errors import UserError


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
    for options in ([], ["--forceall"], ["--delete-all-output"]):
        assert f"and {sum(p.name != '.snakemake_timestamp' for p in places) - 12} more" in project.refusal(*options)
    assert contents(tmp_path) == before


def test_an_edited_or_added_file_stops_the_run_by_name_and_one_out_of_the_way_stays(project):
    in_the_way = ["direction/scores.csv", "direction/plots/mine.png", "direction/tables/mine.csv"]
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
    folders = [str(path.parent.relative_to(project.folder)) for path in project.results.rglob(".snakemake_timestamp")]
    for record in (project.results / ".records").rglob("*.json"):
        files = json.loads(record.read_text())["files"]
        listed = {next((folder for folder in folders if name.startswith(folder + "/")), name) for name in files}
        listed |= {"results/direction/work/tables"} if record.stem == "score" else set()
        record.write_text(json.dumps({"key": "old", "files": sorted(listed)}))
    (project.results / "direction/plots/mine.png").write_text("mine")
    assert "plots/mine.png. Nothing" in project.refusal()
    (project.results / "direction/plots/mine.png").unlink()
    assert len(project.refits()) == 2
    assert set(contents(project.results)) == expected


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
