"""What a run prints, with the logger plugin and without it."""

import logging
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import ROOT, Project, copy_checkout, only
from snakemake_interface_logger_plugins.common import LogEvent

from learnable.workflow.console import Console

UNTIL_PRICES = ("--until", "prices")
PLUGIN = "snakemake_logger_plugin_learnable"
HIDE_THE_PLUGIN = f"""
import pkgutil

every_module = pkgutil.iter_modules
pkgutil.iter_modules = lambda *args: (module for module in every_module(*args) if module.name != "{PLUGIN}")
"""
FAILS = "def idea(bars):\n    raise ValueError('no such idea')\n"
DIES_ONCE = """
import os

def idea(bars):
    if not os.path.exists("tried"):
        os.mkdir("tried")
        os.kill(os.getpid(), 9)
    return bars["close"].pct_change()
"""


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project").with_data().edit(only("direction"))


def with_feature(project, source):
    (project.folder / "mine.py").write_text(source)
    return project.edit(only("direction", features=["idea"]), {"features": {"idea": {"function": "mine.py:idea"}}})


def lines_of(output):
    """Returns the lines after Snakemake's note of its profiles, which it prints before it has a logger."""
    first, *rest = output.splitlines()
    assert first.startswith("Using")
    return rest


def test_the_terminal_gets_progress_and_the_log_file_gets_every_line(project):
    assert lines_of(project.run(*UNTIL_PRICES)) == ["1 of 1 jobs done"]
    (log,) = (project.folder / ".snakemake/log").iterdir()
    for line in ("Building DAG", "Job stats", "localrule prices:", "Finished jobid", "Complete log"):
        assert line in log.read_text()
    (answer,) = lines_of(project.run("results/direction/prices.parquet"))
    assert answer.startswith("Nothing to be done")


@pytest.mark.parametrize("quiet", [["--quiet"], pytest.param(["--quiet", "all"], marks=pytest.mark.slow)])
def test_quiet_hides_progress_but_not_the_cause_of_a_failure(project, quiet):
    blank, cause, log = lines_of(with_feature(project, FAILS).refusal(*quiet))
    assert blank == ""
    assert "no such idea" in cause
    assert log == "The log: project/results/direction/logs/features/idea.log"


@pytest.mark.slow
def test_a_job_that_succeeds_when_tried_again_is_no_failure(project):
    output = with_feature(project, DIES_ONCE).run("--retries", "1", "--until", "features")
    assert (project.folder / "tried").exists()
    assert output.splitlines()[-1].endswith("jobs done")


@pytest.mark.parametrize("option", ["-n", pytest.param("--verbose", marks=pytest.mark.slow)])
def test_snakemakes_own_output_comes_once_where_it_is_asked_for(project, option):
    output = project.run(option, *UNTIL_PRICES)
    assert output.count("rule prices:") == 1
    assert "jobs done" not in output


def test_a_dry_run_leaves_the_drafts_of_a_killed_run(project):
    (draft := project.results / ".partial/job-killed").mkdir(parents=True)
    project.run("-n")
    assert draft.exists()


def test_a_command_that_runs_no_job_keeps_its_answer(project):
    assert "Congratulations" in project.run("--lint")


def test_a_mistake_in_the_config_is_said_once(project):
    assert project.edit(only("direction", prices="absent.csv")).refusal().count("studies.direction.prices") == 1


def test_a_run_needs_no_plugin(project, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(HIDE_THE_PLUGIN)
    project.env["PYTHONPATH"] = str(tmp_path)
    output = with_feature(project, FAILS).attempt().stdout
    assert "localrule prices:" in output
    assert "no such idea" in output


def test_a_checkout_has_its_own_console_whichever_plugin_is_installed(project, tmp_path):
    project.workflow = copy_checkout(tmp_path / "checkout")
    console = project.workflow / "src/learnable/workflow/console.py"
    console.write_text(console.read_text().replace("jobs done", "jobs over"))
    assert "jobs over" in project.run(*UNTIL_PRICES)


def test_another_workflow_keeps_its_lines_under_our_profile(tmp_path):
    (tmp_path / "Snakefile").write_text("rule greet:\n    shell: 'true'\n")
    shutil.copytree(ROOT / "profiles", tmp_path / "profiles")
    done = subprocess.run([sys.executable, "-m", "snakemake", "-j1"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("localrule greet:") == 1
    assert "None" not in done.stderr.splitlines()


def hear(console, text, level=logging.INFO, source="workflow.py", **fields):
    record = logging.LogRecord("snakemake", level, source, 1, text, None, None)
    vars(record).update(fields)
    console.watch(record)
    console.show(record)


def test_the_wording_of_a_line_does_not_decide_whether_it_is_shown(capsys):
    console = Console(logging.LogRecord.getMessage)
    hear(console, "eins")
    hear(console, "zwei", event=LogEvent.WORKFLOW_STARTED)
    hear(console, "drei")
    hear(console, "Umgebung", source="conda.py")
    hear(console, "vier", event=LogEvent.RUN_INFO, stats={"total": 3})
    hear(console, "sechs")
    hear(console, "Warnung", logging.WARNING)
    console.end()
    assert capsys.readouterr().err.split() == ["Umgebung", "Warnung"]


def test_a_failed_group_gives_the_cause_of_the_job_that_failed(capsys):
    Path("fine.log").write_text("learnable job\nDone: 1 CPU second.\n")
    Path("failed.log").write_text("learnable job\nFailed: Too few days.\n")
    console = Console(logging.LogRecord.getMessage)
    hear(console, "", event=LogEvent.RUN_INFO, stats={"total": 3})
    hear(console, "Error in group", logging.ERROR, event=LogEvent.GROUP_ERROR, job_error_info=[{"rule_msg": None}])
    for log in ("fine.log", "never_begun.log", "failed.log (in storage)"):
        hear(console, "Error in rule", logging.ERROR, event=LogEvent.JOB_ERROR, log=[log], rule_msg=None)
    console.end()
    assert capsys.readouterr().err == "\nToo few days.\nThe log: failed.log\n"
