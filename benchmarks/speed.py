"""Times whole cold runs at -j2 against their peers. Run it on an otherwise idle machine.

python benchmarks/speed.py --spy SPY.csv --prices prices.parquet --caps market_caps.csv
"""

import argparse
import io
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import pandas as pd
import yaml

HERE = Path(__file__).resolve().parent
SNAKEMAKE = [sys.executable, "-m", "snakemake", "-j2"]


class Timed(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process
    output: str


def timed(command, folder):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0), errors.seek(0)
        if status:
            sys.exit(errors.read()[-4000:])
        return Timed(seconds, usage.ru_maxrss / 1024, output.read())


def workflow(folder, name, study):
    folder.mkdir(exist_ok=True)
    (folder / "config.yaml").write_text(yaml.safe_dump({"run": [name], "studies": {name: study}}))
    return timed([*SNAKEMAKE, "-s", HERE.parent / "Snakefile"], folder)


def report(work, ours, peer):
    print(
        f"{work}: {ours.seconds:.1f} s and {ours.megabytes:.0f} MB against {peer.seconds:.1f} s and "
        f"{peer.megabytes:.0f} MB; time ratio {ours.seconds / peer.seconds:.2f}",
        flush=True,
    )


def print_costs(folder):
    """The most that a job of each rule used, from the logs."""
    rows = [
        (Path(*path.parts[path.parts.index("logs") + 1 :]).parts[0].removesuffix(".log"), *map(float, found))
        for path in folder.glob("results/*/logs/**/*.log")
        for found in re.findall(r"([\d.]+) CPU seconds, (\d+) MB", path.read_text())
    ]
    print(pd.DataFrame(rows, columns=["rule", "seconds", "MB"]).groupby("rule").max().T.to_string(), flush=True)


def direction(args, work):
    ours = workflow(work / "spy", "direction", {"prices": args.spy, "start": "2014-10-01", "end": "2022-09-30"})
    peer = timed([sys.executable, HERE / "notebook_direction.py", args.spy], work)
    report("SPY, eight variants", ours, peer)
    print_costs(work / "spy")
    expected = pd.read_csv(io.StringIO(peer.output))
    results = work / "spy/results/direction"
    found = pd.read_csv(results / "scores.csv").assign(params=pd.read_csv(results / "tables/choices.csv")["params"])
    pd.testing.assert_frame_equal(found[expected.columns], expected, rtol=0, atol=1e-6)
    print("  the chosen parameters, CV AUC, test AUC and accuracy are the peer's")


def chart_study(args, **changes):
    return {"prices": args.prices, "labels": args.caps, "protocols": ["random"], "baselines": [], **changes}


def charts(args, work):
    ours = workflow(work / "usual", "market_cap", chart_study(args))
    peer = [sys.executable, HERE / "notebook_charts.py", args.prices, args.caps]
    report("Seven variants and the sweep", ours, timed(peer, work))
    report("  against a peer that skips repeated fits", ours, timed([*peer, "--distinct"], work))
    print_costs(work / "usual")

    (work / "Snakefile").touch()
    pairs = [(workflow(work / "usual", "market_cap", chart_study(args)), timed(SNAKEMAKE, work)) for _ in range(5)]
    report(
        "Nothing to do",
        *(Timed(median(t.seconds for t in runs), runs[0].megabytes, "") for runs in zip(*pairs, strict=True)),
    )

    if not args.skip_large:
        report(
            "shift 5 against shift 50",
            workflow(work / "large", "market_cap", chart_study(args, windows={"shift": 5})),
            ours,
        )
        print_costs(work / "large")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--spy", "--prices", "--caps"):
        parser.add_argument(name, type=os.path.abspath)
    parser.add_argument("--skip-large", action="store_true", help="leave out the run with ten times the windows")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        if args.spy:
            direction(args, Path(work))
        if args.prices:
            charts(args, Path(work))


if __name__ == "__main__":
    main()
