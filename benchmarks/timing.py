"""Times a command in a process of its own."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

ROOT = Path(__file__).resolve().parents[1]


class Timed(NamedTuple):
    seconds: float
    megabytes: float  # at the peak, of the command and all its descendants
    output: str


def watch(pid, done, sizes):
    """Samples the summed PSS of a process tree, in which a page that several processes share counts once."""
    pause = 0.05
    while not done.wait(pause):
        started, size = time.thread_time(), 0
        with suppress(psutil.Error):
            for process in [root := psutil.Process(pid), *root.children(recursive=True)]:
                with suppress(psutil.Error):
                    size += process.memory_full_info().pss
        sizes.append(size)
        # At most 3% of a core, so as not to slow what is timed.
        pause = max(0.05, 33 * (time.thread_time() - started))


def timed(command, folder=None, is_one_process=False, **variables):
    """For its memory to be right, call it from a small process: a child inherits the peak and shares the libraries."""
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"} | variables
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=output)
        done, sizes = threading.Event(), []
        # Sampling slows a process that is taking more memory, and one process's peak is known without it.
        if not is_one_process:
            threading.Thread(target=watch, args=(process.pid, done, sizes), daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        done.set()
        output.seek(0)
        if status:
            sys.exit(output.read()[-4000:])
        # Samples can miss a short peak. The kernel knows that of the largest process.
        return Timed(seconds, max([usage.ru_maxrss * 1024, *sizes]) / 2**20, output.read())


def report(work, ours, peer):
    lines = f"{len(ours.output.splitlines())} lines of output"
    speed = f"{peer.seconds / ours.seconds:.2f} times as fast"
    print(f"{work}: {ours.seconds:.1f} s against {peer.seconds:.1f} s, {speed}; {lines}", flush=True)


def compare(work, ours, peer):
    speed = f"{ours.seconds:.2f} s against {peer.seconds:.2f} s, {peer.seconds / ours.seconds:.2f} times as fast"
    memory = f"{ours.megabytes:,.0f} MB against {peer.megabytes:,.0f} MB, {ours.megabytes / peer.megabytes:.2f} of it"
    print(f"{work}: {speed}; {memory}", flush=True)
