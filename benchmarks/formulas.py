"""Times formulas against KunQuant and vectorbt, which give values and no verdict. Use an otherwise idle machine.

python -m venv ../peers && ../peers/bin/pip install KunQuant==0.1.12 vectorbt==1.2.3 pyarrow
python benchmarks/formulas.py ../peers/bin/python --sp500 data/sp500 --formulas formulas.txt --spy SPY.csv

Each clock starts with the imports done. That of a study includes reading and cleaning the prices. That of values alone,
and a peer's, starts with them in memory. KunQuant's includes compiling; vectorbt has compiled before its clock starts.
"""

# The steps import what they need: they run in two environments, and the process that measures them stays small.
import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

from random_formulas import random_formulas

RUNS = 3
# No work on speed has used this seed.
SEED = 2027
DAYS = range(5, 251, 5)
CROSSOVERS = {
    "formula": "mean(close, {short}) > mean(close, {long}) ? 1 : -1",
    "grid": {"short": DAYS, "long": DAYS},
    "where": "{short} < {long}",
}


def formulas_of(args, which):
    if which == "listed":
        return dict(line.split(" = ") for line in Path(args.formulas).read_text().splitlines())
    return random_formulas(int(which), SEED)


def ranking(args):
    universe = {"members": f"{args.sp500}/members.csv"}
    study = {"task": "ranking", "prices": f"{args.sp500}/prices.parquet", "universe": universe, "features": []}
    return study | {"start": "2010-01-01", "every": 5, "label": {"horizon": 5}}


def kunquant(args, which):
    import pandas as pd
    from peers.kunquant_values import compiled, values

    prices = pd.read_parquet(f"{args.sp500}/prices.parquet").pivot(index="date", columns="ticker")
    factor = prices["adj_close"] / prices["close"]
    fields = {name: (prices[name] * factor).to_numpy() for name in ("open", "high", "low", "close")}
    fields["volume"] = (prices["volume"] / factor).to_numpy()

    def work():
        started = time.perf_counter()
        module = compiled(formulas_of(args, which), fields)
        print(f"KunQuant compiles in {time.perf_counter() - started:.1f} s")
        values(module, fields)

    return work


def our_values(args, which):
    """Of every stock on every day, as KunQuant's are."""
    import numpy as np

    from learnable.features.formulas.listing import Formula
    from learnable.features.formulas.market import Market
    from learnable.study import stages
    from learnable.study.load import load_settings
    from learnable.study.recipes import Recipes

    recipes = Recipes("s", load_settings({"run": ["s"], "studies": {"s": ranking(args)}}))
    panel = recipes.task.panel(stages.prices(recipes.prices(), None).frame)
    formulas = [Formula(*pair) for pair in formulas_of(args, which).items()]
    cells = np.nonzero(panel.present)
    return lambda: list(Market(panel, lambda: panel.present).values(formulas, *cells))


def our_verdicts(args, which):
    import learnable

    learnable.evaluate("simulated", "ranking", features=[], signals=["momentum", "-returns"], every=21, tries=None)
    signals = ["momentum"] if which == "one" else formulas_of(args, which)
    return lambda: learnable.evaluate(**ranking(args), signals=signals)


def our_crossovers(args, which):
    import learnable

    learnable.evaluate("sample", features=[], signals=["-returns"], tries=None)
    return lambda: learnable.evaluate(args.spy, features=[], signals={"cross": CROSSOVERS})


def vectorbt(args, which):
    import pandas as pd
    from backtests import crossovers
    from peers.vectorbt_crossovers import sharpe_ratios

    closes = pd.read_csv(args.spy, index_col=0, parse_dates=True)["Adj Close"]
    sharpe_ratios(crossovers(closes).iloc[:, :2], closes)
    return lambda: sharpe_ratios(crossovers(closes), closes)


STEPS = {step.__name__: step for step in (kunquant, vectorbt, our_values, our_verdicts, our_crossovers)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", type=os.path.abspath, help="of an environment with KunQuant and vectorbt")
    for option in ("--sp500", "--formulas", "--spy"):
        parser.add_argument(option, type=os.path.abspath, required=True)
    parser.add_argument("--random", default="1000", help="how many random formulas. KunQuant takes 13 MB for each")
    parser.add_argument("--step", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.step:
        work = STEPS[args.step[0]](args, args.step[1])
        started = time.perf_counter()
        work()
        print(f"\n{time.perf_counter() - started}")
        return
    from timing import compare, timed

    def measured(step, which="", runs=RUNS):
        python = sys.executable if step.startswith("our") else args.python
        paths = [f"--{name}={getattr(args, name)}" for name in ("sp500", "formulas", "spy")]
        done = []
        for _ in range(runs):
            with tempfile.TemporaryDirectory() as work:
                run = timed([python, os.path.abspath(__file__), args.python, *paths, "--step", step, which], work, True)
            done.append(run._replace(seconds=float(run.output.splitlines()[-1])))
        middle = sorted(done)[runs // 2]
        if step == "kunquant":
            print(middle.output.splitlines()[0])
        return middle

    peer = measured("kunquant", "listed")
    compare("the listed formulas' values", measured("our_values", "listed"), peer)
    judged = measured("our_verdicts", "listed")
    beyond_one = judged._replace(seconds=judged.seconds - measured("our_verdicts", "one").seconds)
    compare("with their verdicts, beyond a study of one signal", beyond_one, peer)
    compare("1,225 crossovers, with verdicts", measured("our_crossovers"), measured("vectorbt"))
    many = measured("our_verdicts", args.random, runs=1)
    compare(f"{args.random} random formulas, with verdicts", many, measured("kunquant", args.random, runs=1))


if __name__ == "__main__":
    main()
