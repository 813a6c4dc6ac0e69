"""Times whole runs at -j2 against a checkout of an earlier release. Run it on an otherwise idle machine.

git worktree add ../released 2189aa7
python benchmarks/speed.py ../released --spy SPY.csv --prices prices.parquet --caps market_caps.csv
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import pandas as pd
import yaml
from timing import ROOT, report, timed

import learnable

IDEA = """\
def idea(bars):
    place = (bars["close"] - bars["low"]) / (bars["high"] - bars["low"])
    return place.rolling({days}).mean().to_frame("place")
"""
EDITS = 3


def run(checkout, folder, config):
    folder.mkdir(exist_ok=True)
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    return timed([sys.executable, "-m", "learnable", "run", "-j2"], folder, PYTHONPATH=str(checkout / "src"))


def only(name, **study):
    return {"run": [name], "studies": {name: study}}


def cold(work, args, name, config):
    ours, theirs = run(ROOT, work / name, config), run(args.released, work / f"{name}-released", config)
    report(name, ours, theirs)
    # Each job's log ends with its own use.
    usage = [
        (log.relative_to(folder).parts[0].removesuffix(".log"), float(words[1]), int(words[4]))
        for folder in (work / name).glob("results/*/logs")
        for log in folder.rglob("*.log")
        for words in [log.read_text().splitlines()[-1].split()]
    ]
    rules = pd.DataFrame(usage, columns=["rule", "seconds", "MB"]).groupby("rule", sort=False)
    print(rules.agg(jobs=("MB", "size"), seconds=("seconds", "sum"), MB=("MB", "max")).T.to_string(), flush=True)


def edit(work, args, spy):
    study = spy | {"features": ["idea"], "selectors": ["all"], "models": ["logistic"]}
    config = only("direction", **study) | {"features": {"idea": {"function": "mine.py:idea"}}}
    runs, seconds = {ROOT: [], args.released: []}, []
    for days in range(2, EDITS + 3):
        for number, checkout in enumerate(runs):
            (folder := work / f"edit-{number}").mkdir(exist_ok=True)
            (folder / "mine.py").write_text(IDEA.format(days=days))
            runs[checkout].append(run(checkout, folder, config))
        exec(IDEA.format(days=days), names := {})
        started = time.perf_counter()
        learnable.evaluate(**study | {"features": [names["idea"]]})
        seconds.append(time.perf_counter() - started)
    # The first of each is a cold run, or pays for the imports.
    ours, theirs = (sorted(some[1:])[EDITS // 2] for some in runs.values())
    report("edit", ours, theirs)
    print(f"evaluate: {median(seconds[1:]):.2f} s, {median(seconds[1:]) / theirs.seconds:.2f} of the released edit")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("released", type=lambda path: Path(path).resolve())
    for name in ("--spy", "--prices", "--caps"):
        parser.add_argument(name, type=os.path.abspath)
    parser.add_argument("--only", nargs="+", choices=["default", "spy", "us2017", "edit"])
    args = parser.parse_args()
    spy = {"prices": args.spy, "start": "2014-10-01", "end": "2022-09-30"}
    charts = {"prices": args.prices, "labels": args.caps, "protocols": ["random"], "baselines": []}
    studies = {"default": {}, "spy": only("direction", **spy), "us2017": only("market_cap", **charts)}
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        for name in args.only or [*studies, "edit"]:
            edit(Path(work), args, spy) if name == "edit" else cold(Path(work), args, name, studies[name])


if __name__ == "__main__":
    main()
