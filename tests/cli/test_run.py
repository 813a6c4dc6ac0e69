"""`learnable run`: its profiles, and what it prints."""

import os
import pty
import re
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from harness import ROOT, Project, only

from learnable.cli.run import snakemake_arguments

UNTIL_SAMPLES = ("--until", "samples")


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "project").with_data().edit(only("direction"))
    (project.folder / "config.yaml").write_text(yaml.safe_dump(project.config))
    project.env |= {"XDG_CONFIG_HOME": str(tmp_path / "user"), "XDG_CONFIG_DIRS": str(tmp_path / "site")}
    project.env.pop("SNAKEMAKE_PROFILE", None)
    return project


def test_run_keeps_the_folders_config_under_another(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    monkeypatch.setattr(os, "environ", project.env)
    arguments = " ".join(snakemake_arguments(["--configfile=more.yaml", "--profile", "slurm"]))
    assert "--configfile config.yaml more.yaml" in arguments
    assert f"--profile {ROOT / 'profiles/slurm'}" in arguments


@pytest.mark.parametrize(
    ("place", "options", "variable"),
    [
        ("user/snakemake/slurm", ["--profile", "slurm"], None),
        pytest.param("site/snakemake/slurm", ["--profile=slurm"], None, marks=pytest.mark.slow),
        ("user/snakemake/mine", [], "mine"),
        ("project/profiles/default", [], None),
    ],
)
def test_a_profile_keeps_its_caps_and_ours_still_applies(project, tmp_path, place, options, variable):
    (tmp_path / place).mkdir(parents=True)
    (tmp_path / place / "config.yaml").write_text("cores: 3\nresources: [mem_mb=7777]\n")
    project.env |= {"SNAKEMAKE_PROFILE": variable} if variable else {}
    # Snakemake's own lock, as a killed run leaves it, would stop a run without our profile.
    (locks := project.folder / ".snakemake/locks").mkdir(parents=True)
    (locks / "0.output.lock").write_text("results/direction/prices.parquet\n")
    done = project.learnable("run", *options, "--verbose", "--until", "prices")
    assert done.returncode == 0, done.stderr[-3000:]
    assert "Provided cores: 3" in done.stderr
    assert re.search("Provided resources: mem_mb=.*7777", done.stderr)
    # --verbose gives Snakemake's own lines in place of ours.
    assert re.search(r"1 of \d+ steps", done.stderr)
    assert "jobs done" not in done.stderr


def test_a_terminal_gets_one_bar(project):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    command = [sys.executable, "-m", "learnable", "run", "-j2", *UNTIL_SAMPLES]
    process = subprocess.Popen(command, cwd=project.folder, env=project.env, stdout=terminal, stderr=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError):
        while part := os.read(screen, 4096):
            shown += part
    os.close(screen)
    assert process.wait() == 0
    assert re.search(r"\r *\d+%\|.*\| \d+/\d+ jobs, \S+ left", shown.decode())
    assert b"jobs done" not in shown
    assert shown.count(b"\n") <= 2


@pytest.mark.skipif(sys.prefix == sys.base_prefix, reason="needs a virtual environment")
def test_an_environment_whose_path_has_a_space(project, tmp_path):
    (environment := tmp_path / "my env").symlink_to(sys.prefix)
    command = [environment / Path(sys.executable).relative_to(sys.prefix), "-m", "learnable", "run", *UNTIL_SAMPLES]
    done = subprocess.run(command, cwd=project.folder, env=project.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    assert len(project.table("direction/samples.parquet")) == 436
