"""Times audits of many columns of random scores. Run it on an otherwise idle machine.

git worktree add ../released 2189aa7
python benchmarks/many_columns.py ../released --spy SPY.csv

The clock starts with the package imported and the scores in memory. Each figure is the median of three processes.
"""

# The steps import what they need, so that the process that measures them stays small.
import argparse
import os
import sys
import time
from pathlib import Path

from timing import ROOT, compare, timed

RUNS = 3


def series(spy, columns):
    """Returns daily scores for SPY, and its file."""
    import numpy as np
    import pandas as pd

    days = pd.read_csv(spy, index_col=0, parse_dates=True).index
    values = np.random.default_rng(0).normal(size=(len(days), columns))
    return pd.DataFrame(values, days).add_prefix("score"), spy


def ranking(columns):
    """Returns weekly scores for 100 random walks of five years, and their closes."""
    import numpy as np
    import pandas as pd

    rng = np.random.default_rng(0)
    log_closes = rng.normal(0, 0.02, (1260, 100)).cumsum(axis=0)
    closes = pd.DataFrame(50 * np.exp(log_closes), pd.bdate_range("2015", periods=1260)).add_prefix("T")
    scored = closes.iloc[::5].stack().index
    return pd.DataFrame(rng.normal(size=(len(scored), columns)), scored).add_prefix("score"), closes


def audit(args):
    from learnable import audit

    scores, prices = series(args.spy, args.columns) if args.step == "series" else ranking(args.columns)
    started = time.perf_counter()
    audit(scores, prices)
    print(f"\n{time.perf_counter() - started}")


def median_run(checkout, step, columns):
    command = [sys.executable, __file__, *sys.argv[1:], f"--step={step}", f"--columns={columns}"]
    runs = [timed(command, PYTHONPATH=str(checkout / "src")) for _ in range(RUNS)]
    runs = [run._replace(seconds=float(run.output.splitlines()[-1])) for run in runs]
    return sorted(runs)[RUNS // 2]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("released", type=lambda path: Path(path).resolve())
    parser.add_argument("--spy", type=os.path.abspath, required=True)
    parser.add_argument("--step", help=argparse.SUPPRESS)
    parser.add_argument("--columns", type=int, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.step:
        return audit(args)
    compare("200 columns on SPY", median_run(ROOT, "series", 200), median_run(args.released, "series", 200))
    few = median_run(ROOT, "ranking", 100)
    many = median_run(ROOT, "ranking", 1000)
    cost = f"{many.seconds / few.seconds:.1f} times the time and {many.megabytes / few.megabytes:.1f} times the memory"
    print(f"a ranking of 1,000 columns: {many.seconds:.2f} s against {few.seconds:.2f} s for 100, {cost}")


if __name__ == "__main__":
    main()
