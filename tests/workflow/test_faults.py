import hashlib
import json
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import xgboost
from harness import Project, only

from learnable.workflow import handover, warm


def start(project, *options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(project.command(*options), env=project.env, start_new_session=True, **quiet)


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


@pytest.mark.slow
def test_the_same_command_finishes_after_kills_at_every_stage(tmp_path, clean):
    project = Project(tmp_path).with_data()
    for moment in ("*/logs/prices.log", "*/samples.parquet", "*/predictions/**/*.parquet", ".partial/*/plots/*.png"):
        process = start(project)
        try:
            wait_for(process, project.results, moment)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    project.run()
    assert_same_scores(project, clean)
    assert not (project.results / ".partial").exists()


@pytest.mark.slow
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
    assert "the fit failed" in last_log(project, output).read_text()


def last_log(project, output):
    return project.folder.parent / re.fullmatch(r"The log: (\S+)", output.splitlines()[-1])[1]


@pytest.mark.parametrize("switch", ["1", pytest.param("0", marks=pytest.mark.slow)], ids=["warm", "cold"])
def test_a_killed_job_is_said_to_be_stopped(tmp_path, switch):
    (tmp_path / "mine.py").write_text("import os\n\ndef dies(bars):\n    os.kill(os.getpid(), 9)\n")
    project = Project(tmp_path).with_data().edit(only("direction", features=["dies"]))
    project.env["LEARNABLE_WARM"] = switch
    output = project.edit({"features": {"dies": {"function": "mine.py:dies"}}}).refusal()
    assert "CalledProcessError" not in output
    assert "may have run out of memory" in output.splitlines()[-2]
    assert last_log(project, output) == project.results / "direction/logs/features/dies.log"


@pytest.mark.parametrize("size", [pytest.param("64k", marks=pytest.mark.slow), "600k"])
def test_a_full_disk_is_said_plainly(tmp_path, size):
    source, disk = Project(tmp_path / "source").with_data(), tmp_path / "disk"
    disk.mkdir()
    data = {"prices": str(source.folder / "panel.parquet"), "labels": str(source.folder / "caps.csv")}
    command = [*source.edit(only("market_cap", **data)).command(), "-d", str(disk)]
    # The mount is private to the command, and ends with it.
    mount = f"mount -t tmpfs -o size={size} tmpfs {shlex.quote(str(disk))}"
    if subprocess.run(f"unshare -rm {mount}", shell=True, capture_output=True).returncode:
        pytest.skip("mounting is not allowed here")
    command = ["unshare", "-rm", "sh", "-c", f"{mount} && {shlex.join(command)} 2>&1"]
    done = subprocess.run(command, env=source.env, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode != 0
    assert "Traceback" not in done.stdout
    assert re.search(r"No space left.*\nThe log: \S+\n\Z", done.stdout), done.stdout


@pytest.mark.slow
def test_jobs_in_processes_of_their_own_give_the_same_bytes(tmp_path, clean):
    project = Project(tmp_path).with_data()
    project.env["LEARNABLE_WARM"] = "0"
    project.run()
    assert_same_scores(project, clean)
    assert len(project.fits()) == 3
    for path in clean.results.glob("*/predictions/**/*.parquet"):
        assert path.read_bytes() == (project.results / path.relative_to(clean.results)).read_bytes()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the server")
@pytest.mark.parametrize("kill", [None, os.kill, os.killpg], ids=["ended", "killed", "group killed"])
def test_no_warm_server_or_socket_is_left(tmp_path, kill):
    project = Project(tmp_path).with_data().edit(only("direction"))
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as folder:
        project.env["TMPDIR"] = folder
        process = start(project, "--until", "prices")
        wait_for(process, project.results, "*/logs/prices.log")
        servers = [child for child in psutil.Process(process.pid).children() if warm.SERVER in child.cmdline()]
        assert servers and list(Path(folder).glob("learnable-*/socket"))
        if kill:
            kill(process.pid, signal.SIGKILL)
        process.wait()
        deadline = time.monotonic() + 300
        with suppress(psutil.NoSuchProcess):
            while servers[0].status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline
                time.sleep(0.02)
        while list(Path(folder).glob("learnable-*")):
            assert time.monotonic() < deadline
            time.sleep(0.02)


def test_a_socket_that_cannot_be_made_leaves_no_folder(tmp_path, monkeypatch):
    (deep := tmp_path / ("x" * 120)).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(deep))
    warm.start()
    assert warm.ADDRESS not in os.environ
    assert not list(deep.iterdir())


def test_a_run_records_what_repeats_it(clean):
    record = json.loads((clean.results / "run.json").read_text())
    assert record["input_sha256"]["caps.csv"] == hashlib.sha256((clean.folder / "caps.csv").read_bytes()).hexdigest()
    assert record["versions"]["xgboost"] == xgboost.__version__
    clean.config = (clean.results / "config.resolved.yaml").read_text()
    assert "Nothing to be done" in clean.run()


# A feature that notes the command of its process, and of each that the run has under way.
WHERE = """
import json, os, psutil

def where(bars):
    run = psutil.Process(os.getpgrp())
    commands = [process.cmdline() for process in [psutil.Process(), *run.children(recursive=True)]]
    with open("commands.json", "w") as file:
        json.dump(commands, file)
    return bars["close"].pct_change()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the server")
@pytest.mark.parametrize(
    ("options", "is_fork", "has_launcher"),
    [
        ([], True, True),
        # As in a workflow that imports ours, no hook sets the launcher.
        pytest.param(["--no-hooks"], True, False, marks=pytest.mark.slow),
        (["--set-resources", f"features:mem_mb={warm.LARGEST_JOB_MB + 1}"], False, False),
    ],
    ids=["small", "without hooks", "large"],
)
def test_only_a_small_job_runs_in_the_warm_process(tmp_path, options, is_fork, has_launcher):
    (tmp_path / "mine.py").write_text(WHERE)
    project = Project(tmp_path).with_data().edit(only("direction", features=["where"]))
    project.edit({"features": {"where": {"function": "mine.py:where"}}})
    assert start(project, "--until", "features", *options).wait() == 0
    own, *others = json.loads((tmp_path / "commands.json").read_text())
    assert (warm.SERVER in own) == is_fork
    assert any(handover.__file__ in command for command in others) == has_launcher


def test_the_launcher_hands_over_no_command_of_another_python(tmp_path):
    (tmp_path / "script.py").write_text("raise SystemExit(7)\n")
    (tmp_path / "python").symlink_to(sys.executable)
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/socket")
        listener.listen()
        env = os.environ | {handover.ADDRESS: f"{handover.installation()}{folder}/socket"}
        command = [sys.executable, "-P", handover.__file__, tmp_path / "python", tmp_path / "script.py"]
        assert subprocess.run(command, env=env, timeout=30).returncode == 7


def test_all_that_the_warm_process_preloads_exists():
    script = f"import {warm.SERVER} as server\nfor name in server._modules_to_preload(): __import__(name)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_run_leaves_no_timer_for_its_exit_to_wait_for(tmp_path):
    project = Project(tmp_path).with_data().edit(only("direction"))
    command = project.command("--until", "prices", "--max-jobs-per-timespan", "100/1h")
    subprocess.run(command, env=project.env, capture_output=True, check=True, timeout=60)
