"""A run needs nothing that Windows or macOS lacks. This is Linux without those parts, and no test of either system."""

import pytest
import yaml
from harness import Project

# Libraries have code of their own for each system, so they may keep the modules. The functions go for everyone.
WITHOUT_UNIX = """
import builtins, functools, os, signal, socket, sys, warnings

# Its code for Linux, which no other system loads, reads AF_UNIX.
import psutil

MODULES = {"resource", "fcntl", "pwd", "grp", "termios", "tty", "pty", "posix", "syslog"}
real_import = builtins.__import__

def guarded_import(name, globals=None, *args, **kwargs):
    importer = (globals or {}).get("__name__") or ""
    if name in MODULES and importer.partition(".")[0] in ("learnable", "__main__"):
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)
    return real_import(name, globals, *args, **kwargs)

builtins.__import__ = guarded_import
for name in ("fork", "forkpty", "execv", "setpgid", "getpgrp", "killpg", "setsid"):
    delattr(os, name)
# On Linux, asyncio has no other way to wake itself.
socket.socketpair = functools.partial(socket.socketpair, socket.AF_UNIX)
del socket.AF_UNIX, socket.send_fds, socket.recv_fds, signal.SIGCHLD
# Windows has another default encoding.
warnings.filterwarnings("error", category=EncodingWarning, module="learnable")
"""


@pytest.mark.slow
def test_a_whole_run_without_what_only_unix_has(tmp_path):
    project = Project(tmp_path / "project").with_data()
    (tmp_path / "sitecustomize.py").write_text(WITHOUT_UNIX)
    project.env["PYTHONPATH"] = f"{tmp_path}:{project.env.get('PYTHONPATH', '')}"
    project.env["PYTHONWARNDEFAULTENCODING"] = "1"
    (project.folder / "config.yaml").write_text(yaml.safe_dump(project.config))
    for command in (["run", "-j2"], ["predict", "direction"]):
        done = project.learnable(*command)
        assert done.returncode == 0, done.stderr[-3000:]
    assert len(project.fits()) == 3
    assert (project.results / "direction/plots/roc_curves.png").exists()
    assert (project.results / "direction/logs/plot.log").read_text().endswith("CPU seconds.\n")
