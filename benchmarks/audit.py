"""Times an audit of momentum scores against alphalens. Run it on an otherwise idle machine.

python -m venv ../alphalens && ../alphalens/bin/pip install alphalens-reloaded==0.5.1 pyarrow
python benchmarks/audit.py ../alphalens/bin/python --prices prices.parquet

The clock starts with the imports done and the data in memory. The peak memory is the whole process's.
"""

# The steps import what they need: they run in two environments, and the process that measures them stays small.
import argparse
import os
import sys
import tempfile
import time


def prepare(args):
    import pandas as pd

    prices = pd.read_parquet(args.prices).pivot(index="date", columns="ticker", values="adj_close")
    prices = prices.set_axis(pd.DatetimeIndex(prices.index).as_unit("ns")).iloc[:, : args.tickers or None]
    carried = prices.ffill()
    prices.to_parquet("closes.parquet")
    (carried.shift(21) / carried.shift(252) - 1).where(prices.notna()).loc["2012":].to_parquet("scores.parquet")


def audit(side):
    import pandas as pd

    if side == "peer":
        from peers.alphalens_audit import audit
    else:
        import learnable

        audit = learnable.audit
    prices, scores = pd.read_parquet("closes.parquet"), pd.read_parquet("scores.parquet").stack().dropna()
    started = time.perf_counter()
    result = audit(scores, prices, horizon=21, delay=1)
    rank_ic = result if side == "peer" else pd.Series(result.scores["rank_ic"]).iloc[0]
    print(f"\n{len(scores):,} scores, rank IC {rank_ic:.4f}\n{time.perf_counter() - started}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", type=os.path.abspath, help="of an environment with alphalens")
    parser.add_argument("--prices", type=os.path.abspath, required=True)
    parser.add_argument("--tickers", type=int, default=0, help="keep only the first so many")
    parser.add_argument("--step", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.step:
        return prepare(args) if args.step == "prepare" else audit(args.step)
    from timing import compare, timed

    command = [os.path.abspath(__file__), args.python, f"--prices={args.prices}", f"--tickers={args.tickers}", "--step"]
    with tempfile.TemporaryDirectory() as work:
        timed([sys.executable, *command, "prepare"], work)
        runs = {}
        for side, python in {"peer": args.python, "ours": sys.executable}.items():
            run = timed([python, *command, side], work)
            *_, summary, seconds = run.output.splitlines()
            runs[side] = run._replace(seconds=float(seconds))
            print(f"{side}: {summary}", flush=True)
        compare("audit", **runs)


if __name__ == "__main__":
    main()
