import hashlib
import json
import os
import signal
import subprocess
import time

import pytest
import xgboost
from harness import Project, only


def start(project):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(project.command(), env=project.env, start_new_session=True, **quiet)


def wait_for(process, folder, pattern):
    deadline = time.monotonic() + 300
    while not any(folder.glob(pattern)):
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("clean")).with_data()
    project.run(cores=1)
    return project


def assert_same_scores(project, clean):
    for name in ("market_cap/scores.csv", "direction/scores.csv"):
        assert (project.results / name).read_bytes() == (clean.results / name).read_bytes()


def test_the_same_command_finishes_after_kills_at_every_stage(tmp_path, clean):
    project = Project(tmp_path).with_data()
    for moment in ("*/logs/prices.log", "*/samples.parquet", "*/predictions/**/*.parquet", ".partial/*/*.plots/*.png"):
        process = start(project)
        try:
            wait_for(process, project.results, moment)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    project.run()
    assert_same_scores(project, clean)
    assert not (project.results / ".partial").exists()


def test_a_second_run_is_refused_and_eight_jobs_give_the_bytes_of_one(tmp_path, clean):
    project = Project(tmp_path).with_data()
    first = subprocess.Popen(project.command(cores=8), env=project.env, start_new_session=True)
    wait_for(first, project.results, "*/logs/prices.log")
    os.killpg(first.pid, signal.SIGSTOP)
    try:
        assert "Another run is using" in project.refusal()
    finally:
        os.killpg(first.pid, signal.SIGCONT)
    assert first.wait() == 0
    assert_same_scores(project, clean)


def test_a_failed_job_shows_its_cause_in_the_terminal(tmp_path):
    project = (
        Project(tmp_path).with_data().edit(only("market_cap"), {"models": {"xgboost": {"params": {"max_depth": -2}}}})
    )
    output = project.refusal()
    assert "models.xgboost: the fit failed" in output
    assert "max_depth" in output


def test_a_run_records_what_repeats_it(clean):
    record = json.loads((clean.results / "run.json").read_text())
    assert record["input_sha256"]["caps.csv"] == hashlib.sha256((clean.folder / "caps.csv").read_bytes()).hexdigest()
    assert record["versions"]["xgboost"] == xgboost.__version__
    clean.config = (clean.results / "config.resolved.yaml").read_text()
    assert "Nothing to be done" in clean.run()
