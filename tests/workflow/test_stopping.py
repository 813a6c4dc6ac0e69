"""However a run is stopped, it leaves no job alive, and says no more than that it was stopped."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
import yaml
from harness import Project, only

from learnable.workflow import reaper
from learnable.workflow.stopping import STOPPED

# A feature that starts a child and an orphan, and then holds the interpreter's lock for ever.
STUCK = """
import os, re, subprocess
from pathlib import Path

def stuck(bars):
    if not Path("go_on").exists():
        child = subprocess.Popen(["sleep", "1000"], env={"PATH": os.environ["PATH"]})
        command = "sleep 1000 >/dev/null 2>&1 & echo $!"
        orphan = subprocess.check_output(command, shell=True, text=True, start_new_session=True)
        os.symlink(f"{os.getpid()} {child.pid} {orphan}", "pids")
        re.match("(a+)+b", "a" * 100)
    return bars["close"].pct_change()
"""
SLOW_START = """
import pathlib, sys, time

if sys.orig_argv[-1].endswith(".prices.py"):
    pathlib.Path("begun").touch()
    time.sleep(1000)
"""


def wait_until(is_so):
    deadline = time.monotonic() + 60
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "project").with_data()
    (project.folder / "mine.py").write_text(STUCK)
    project.edit(only("direction", features=["stuck"]), {"features": {"stuck": {"function": "mine.py:stuck"}}})
    (project.folder / "config.yaml").write_text(yaml.safe_dump(project.config))
    return project


class Run:
    """A command as a terminal would start it: in a group of its own, and not deaf to Ctrl-C."""

    def __init__(self, project, command):
        self._output = project.folder.parent / "output.txt"
        with self._output.open("w") as output:
            self.process = subprocess.Popen(
                command,
                cwd=project.folder,
                env=project.env,
                stdout=output,
                stderr=output,
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        self.others = []

    def stop(self, send, number):
        """Returns what the command printed, once all its processes are gone."""
        self.others += psutil.Process(self.process.pid).children(recursive=True)
        send(self.process.pid, number)
        try:
            self.process.wait(60)
            wait_until(lambda: not any(map(is_alive, self.others)))
        finally:
            self.process.kill()
            for process in filter(is_alive, self.others):
                process.kill()
        return self._output.read_text()


def assert_says_only_stopped(output):
    assert output.splitlines()[-1] == STOPPED
    for word in ("Traceback", "KeyboardInterrupt", "memory", "Killed", "Error"):
        assert word not in output


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("program", "warm", "send", "number"),
    [
        ("learnable", "1", os.killpg, signal.SIGINT),
        ("snakemake", "0", os.kill, signal.SIGKILL),
        slow("snakemake", "1", os.killpg, signal.SIGINT),
        slow("snakemake", "0", os.killpg, signal.SIGINT),
        slow("snakemake", "1", os.kill, signal.SIGTERM),
        slow("learnable", "0", os.kill, signal.SIGTERM),
        slow("learnable", "1", os.kill, signal.SIGKILL),
        slow("learnable", "1", os.killpg, signal.SIGKILL),
    ],
)
def test_a_stopped_run_leaves_no_job_and_can_go_on(project, program, warm, send, number):
    project.env["LEARNABLE_WARM"] = warm
    run = Run(project, project.command() if program == "snakemake" else [sys.executable, "-m", "learnable", "run"])
    pids = project.folder / "pids"
    wait_until(pids.is_symlink)
    run.others += [psutil.Process(int(pid)) for pid in os.readlink(pids).split()]
    output = run.stop(send, number)
    if number != signal.SIGKILL:
        assert_says_only_stopped(output)
        assert run.process.returncode == 128 + number
    (project.folder / "go_on").touch()
    project.run("--until", "features")
    assert (project.results / "direction/work/features/stuck.pickle").exists()


def test_ctrl_c_while_the_run_is_planned(project):
    run = Run(project, project.command())
    wait_until((project.folder / ".snakemake/learnable.lock").exists)
    assert_says_only_stopped(run.stop(os.killpg, signal.SIGINT))


def test_ctrl_c_while_a_job_is_still_starting(project, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SLOW_START)
    project.env["PYTHONPATH"] = str(tmp_path)
    run = Run(project, project.command())
    wait_until((project.folder / "begun").exists)
    assert_says_only_stopped(run.stop(os.killpg, signal.SIGINT))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_another_command_says_that_it_was_stopped(project, number):
    script = "import time, pathlib, learnable.cli, learnable.cli.read as command\n"
    script += "command.read = lambda *_: (pathlib.Path('begun').touch(), time.sleep(1000))\nlearnable.cli.main()"
    run = Run(project, [sys.executable, "-c", script, "read", "ACME.csv"])
    wait_until((project.folder / "begun").exists)
    assert run.stop(os.killpg, number).strip() == "learnable: stopped."
    assert run.process.returncode == 128 + number


@pytest.mark.slow
def test_a_cluster_job_outlives_the_run_that_submitted_it(project):
    project.run("--until", "samples")
    # As a scheduler starts it: Snakemake again, with the environment of the run.
    project.env[reaper.RUN] = "submitter"
    run = Run(project, project.command("--mode", "remote", "--until", "features"))
    pids = project.folder / "pids"
    wait_until(pids.is_symlink)
    job, *its_children = (psutil.Process(int(pid)) for pid in os.readlink(pids).split())
    subprocess.run([sys.executable, "-m", reaper.__name__], input=b"", env=project.env, check=True)
    survived = is_alive(job) and job.status() != psutil.STATUS_STOPPED
    for process in filter(is_alive, its_children):
        process.kill()
    run.stop(os.killpg, signal.SIGKILL)
    assert survived


def test_what_is_no_local_job_of_the_run_is_left_alone():
    """A scheduler gives a cluster job the run's environment, and another run's jobs have a mark of their own."""
    marks = [{reaper.RUN: "this"}, {reaper.RUN: "other", reaper.JOB: "other"}, {reaper.RUN: "this", reaper.JOB: "this"}]
    cluster, other, local = (subprocess.Popen(["sleep", "1000"], env=os.environ | mark) for mark in marks)
    try:
        subprocess.run([sys.executable, "-m", reaper.__name__], input=b"", env=os.environ | marks[0], check=True)
        assert local.wait(60) == -signal.SIGKILL
        assert [psutil.Process(spared.pid).status() for spared in (cluster, other)] == [psutil.STATUS_SLEEPING] * 2
    finally:
        for process in (cluster, other, local):
            process.kill()
            process.wait()
