"""After an edit, only what it affects is refitted, and the results equal a clean run's."""

import json
import os
import re
import shutil

import pytest
import yaml
from harness import Project, copy_checkout, market, series, study

DFT, VOLATILITY = "market_cap/complex_5/all/xgboost/unseen", "market_cap/volatility/all/xgboost/unseen"
SVM = "direction/technical/kbest_4/linear_svm/holdout"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("base")).with_data()
    (project.folder / "series").mkdir()
    shutil.move(project.folder / "ACME.csv", project.folder / "series")
    project.edit(study("direction", prices="series")).run()
    return project


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy(tmp_path / "edited")


def published(project):
    """Every result that does not hold a fit time."""
    files = [path for path in project.results.glob("[!.]*/**/*") if path.is_file()]
    return {
        str(path.relative_to(project.results)): path.read_bytes()
        for path in files
        if not {"work", "logs"} & set(path.parts) and path.stem not in ("timings", "accuracy_by_fit_time")
    }


def assert_equals_a_clean_run(project):
    ignore = shutil.ignore_patterns("results", ".snakemake")
    folder = shutil.copytree(project.folder, project.folder.with_name("clean"), ignore=ignore)
    clean = Project(folder, project.config, project.workflow)
    clean.run(cores=8)
    edited, expected = published(project), published(clean)
    assert sorted(edited) == sorted(expected)
    assert [name for name in expected if edited[name] != expected[name]] == []


def test_respellings_and_touched_inputs_refit_nothing(project):
    assert "Nothing to be done" in project.run()
    project.edit({"models": {"linear_svm": {"grid": {"C": [1.0, 0.1]}}, "xgboost": {"params": {"max_depth": 3.0}}}})
    project.edit(study("market_cap", windows={"shift": 20.0}))
    project.config = "# a comment\n" + yaml.safe_dump(project.config, sort_keys=True)
    for path in ("panel.parquet", "caps.csv", "series/ACME.csv"):
        (project.folder / path).touch()
    # The page shows the config as it is now spelled.
    assert re.findall(r"^localrule (\w+)", project.run("--verbose"), re.MULTILINE) == ["report", "all"]


def reasons(project):
    """The keys that a dry run gives as updated."""
    updated = re.findall(r"Updated input files: ([^;\n]*)", project.run("-n"))
    return set(re.findall(r"keys/(?!report)(\S+\.key)", " ".join(updated)))


def test_a_dry_run_names_the_true_reason_and_an_undone_edit_reruns_nothing(project):
    config, prices = project.config, project.folder / "series/ACME.csv"
    record = project.results / ".records/market_cap/logs/features/volatility.json"
    held, bars = record.read_text(), prices.read_text()
    project.edit({"models": {"linear_svm": {"grid": {"C": [0.001]}}}})
    record.write_text(json.dumps(json.loads(held) | {"libraries": {"numpy": "1.0"}}))
    assert reasons(project) == {
        "direction/fit/technical/kbest_4/linear_svm/holdout/settings.key",
        "market_cap/features/volatility/code.key",
    }
    project.config = config
    record.write_text(held)
    prices.write_text("".join(bars.splitlines(keepends=True)[:-1]))
    assert reasons(project) == {"direction/prices/data.key"}
    prices.write_text(bars)
    assert "Nothing to be done" in project.run()


@pytest.mark.slow
def test_additions_and_removals(project):
    project.edit(study("market_cap", features=["raw", "complex_5"], sweep={"encodings": ["complex"], "terms": [5, 7]}))
    project.edit(study("direction", selectors=["kbest_4", "pca_2"]))
    assert project.refits() == {
        DFT.replace("complex_5", "raw"),
        DFT.replace("complex_5", "complex_7"),
        SVM.replace("kbest_4", "pca_2"),
    }
    # complex_5 stays on as a sweep point.
    project.edit(study("market_cap", features=["raw"], sweep={"terms": [5]}), study("direction", selectors=["pca_2"]))
    assert project.refits() == set()
    assert list(project.table("market_cap/scores.csv")["features"]) == ["raw", "volatility"]
    project.edit(study("market_cap", protocols=["unseen", "random"]))
    assert project.refits() == {f"market_cap/{name}/all/xgboost/random" for name in ("raw", "complex_5", "volatility")}
    assert_equals_a_clean_run(project)


@pytest.mark.slow
def test_model_settings(project):
    project.edit({"models": {"xgboost": {"params": {"n_estimators": 3, "max_depth": 5}}}})
    assert project.refits() == {DFT, VOLATILITY}
    project.edit({"models": {"linear_svm": {"grid": {"C": [0.001]}}, "rbf_svm": {"grid": {"C": [7]}}}})
    assert project.refits() == {SVM}
    project.edit(
        {"statistics": {"confidence": 0.8}, "plots": {"dpi": 60}}, study("direction", backtest={"cost_bps": 1})
    )
    assert project.refits() == set()
    assert_equals_a_clean_run(project)


@pytest.mark.slow
def test_windows_labels_and_data(project):
    assert project.edit(study("market_cap", windows={"shift": 30})).refits() == {DFT, VOLATILITY}
    assert project.edit(study("direction", label={"k": 0})).refits() == {SVM}
    market(seed=1)[0].to_parquet(project.folder / "panel.parquet")
    os.utime(project.folder / "panel.parquet", (0, 0))
    assert project.refits() == {DFT, VOLATILITY}
    series(seed=2).drop(columns="ticker").to_csv(project.folder / "series/MORE.csv", index=False)
    assert project.refits() == {SVM}
    assert_equals_a_clean_run(project)


@pytest.mark.slow
def test_code(project, tmp_path):
    project.workflow = copy_checkout(tmp_path / "checkout")

    def change(module, old, new):
        path = project.workflow / "src/learnable" / module
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    change("features/dft.py", "def scale(", "# a comment\ndef scale(")
    change("report/figures/style.py", "\nSTYLE", "\nUNUSED = 1\nSTYLE")
    assert project.refits() == set()
    change("features/dft.py", "(prices - low) / (high - low)", "prices / high")
    assert project.refits() == {DFT}
    change("models/estimators.py", 'LinearSVC(class_weight="balanced"', "LinearSVC(fit_intercept=False")
    assert project.refits() == {DFT, VOLATILITY, SVM}
    assert_equals_a_clean_run(project)


def test_an_edit_is_seen_without_snakemakes_own_records(project):
    shutil.rmtree(project.folder / ".snakemake")
    assert project.refits() == set()
    assert project.edit(study("direction", label={"k": 0})).refits("--rerun-triggers", "mtime") == {SVM}
