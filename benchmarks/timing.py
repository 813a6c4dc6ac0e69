"""Times a command in a process of its own."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]


class Timed(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process that the command waited for
    output: str


def timed(command, folder=None, **variables):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"} | variables
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0)
        if status:
            sys.exit(output.read()[-4000:])
        return Timed(seconds, usage.ru_maxrss / 1024, output.read())


def report(work, ours, peer):
    lines = f"{len(ours.output.splitlines())} lines of output"
    speed = f"{peer.seconds / ours.seconds:.2f} times as fast"
    print(f"{work}: {ours.seconds:.1f} s against {peer.seconds:.1f} s, {speed}; {lines}", flush=True)
