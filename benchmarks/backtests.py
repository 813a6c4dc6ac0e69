"""Times the verdict on many crossovers against vectorbt, which only runs them. Use an otherwise idle machine.

python -m venv ../vectorbt && ../vectorbt/bin/pip install vectorbt==1.2.2 pyarrow
python benchmarks/backtests.py ../vectorbt/bin/python --prices SPY.csv

The clock starts with the imports done, the positions in memory, and a first call on two columns made, which compiles
vectorbt. The peak memory is the whole process's. Each figure is from the middle one of five runs.
"""

# The steps import what they need: they run in two environments, and the process that measures them stays small.
import argparse
import os
import sys
import tempfile
import time

RUNS = 5


def crossovers(closes, step=5, longest=250):
    """Returns a column for each pair of means: 1 where the shorter is above the longer, and else -1."""
    import numpy as np
    import pandas as pd

    means = {days: closes.rolling(days).mean().to_numpy()[longest - 1 :] for days in range(step, longest + 1, step)}
    pairs = [(short, long) for short in means for long in means if short < long]
    positions = np.empty((len(pairs), len(closes) - longest + 1))
    for row, (short, long) in zip(positions, pairs, strict=True):
        row[:] = np.where(means[short] > means[long], 1, -1)
    names = [f"ma_{short}_{long}" for short, long in pairs]
    return pd.DataFrame(positions.T, closes.index[longest - 1 :], names, copy=False)


def run(side, path, columns):
    import pandas as pd

    prices = pd.read_csv(path, index_col=0, parse_dates=True)
    closes = prices["Adj Close"]
    positions = crossovers(closes, step=5) if columns <= 1225 else crossovers(closes, step=1, longest=158)
    positions = positions.iloc[:, :columns]
    if side == "peer":
        from peers.vectorbt_crossovers import sharpe_ratios

        def best(some):
            return sharpe_ratios(some, closes).max()
    else:
        import learnable

        def best(some):
            return learnable.audit(some, prices, delay=0, cost_bps=0).scores["sharpe"].max()

    best(positions.iloc[:, :2])
    started = time.perf_counter()
    sharpe = best(positions)
    print(f"\n{positions.shape[1]:,} columns, best Sharpe ratio {sharpe:.2f}\n{time.perf_counter() - started}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", type=os.path.abspath, help="of an environment with vectorbt")
    parser.add_argument("--prices", type=os.path.abspath, required=True, help="a CSV file as Yahoo's")
    parser.add_argument("--step", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.step:
        return run(args.step[0], args.prices, int(args.step[1]))
    from timing import compare, timed

    def measured(side, columns):
        python = args.python if side == "peer" else sys.executable
        command = [python, os.path.abspath(__file__), args.python, f"--prices={args.prices}"]
        runs = []
        for _ in range(RUNS):
            with tempfile.TemporaryDirectory() as work:
                done = timed([*command, "--step", side, str(columns)], work, is_one_process=True)
            *_, summary, seconds = done.output.splitlines()
            runs.append(done._replace(seconds=float(seconds)))
        print(f"{side}: {summary}", flush=True)
        return sorted(runs)[RUNS // 2]

    ours = measured("ours", 1225)
    compare("1,225 crossovers", ours, measured("peer", 1225))
    compare("100 crossovers", measured("ours", 100), measured("peer", 100))
    tenfold = measured("ours", 12_250)
    growth = f"{tenfold.seconds / ours.seconds:.1f} times the time, {tenfold.megabytes / ours.megabytes:.1f} the memory"
    print(f"Ten times the columns: {tenfold.seconds:.1f} s, {tenfold.megabytes:,.0f} MB; {growth}")


if __name__ == "__main__":
    main()
