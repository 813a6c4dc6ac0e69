"""Times Alpha158 and a whole ranking study against qlib. Run it on an otherwise idle machine.

python -m venv ../qlib && ../qlib/bin/pip install pyqlib==0.9.7 lightgbm
python benchmarks/ranking.py ../qlib/bin/python --prices prices.parquet --members members.csv
"""

# The steps import what they need, so that the process that measures them stays small.
import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from timing import ROOT, compare, timed

STUDY = {
    "task": "ranking",
    "start": "2006-01-05",
    "label": {"horizon": 5},
    "features": ["alpha158"],
    "models": ["xgboost_regressor"],
    "splits": {"test_start": "2012-01-01"},
}


def study_of(args):
    prices = "some.parquet" if args.tickers else args.prices
    return STUDY | {"prices": prices, "universe": {"members": args.members}, "every": args.every}


def samples_of(args):
    from learnable.study import stages
    from learnable.study.load import load_settings
    from learnable.study.recipes import Recipes

    recipes = Recipes("ranking", load_settings({"run": ["ranking"], "studies": {"ranking": study_of(args)}}))
    samples = stages.samples(recipes.samples(), stages.prices(recipes.prices(), None), None).samples
    return samples.table, samples.panel


def keep_some(args):
    """In turn: the most missing days, the most days without volume, the latest listing, and the next by name."""
    import pandas as pd

    prices = pd.read_parquet(args.prices)
    days = pd.Series(pd.factorize(prices["date"], sort=True)[0]).groupby(prices["ticker"])
    oddities = [days.max() - days.min() - days.size(), (prices["volume"] == 0).groupby(prices["ticker"]).sum()]
    orders = [oddity.sort_values(ascending=False, kind="stable").index for oddity in [*oddities, days.min()]]
    tickers = dict.fromkeys(ticker for turn in zip(*orders, days.size().index, strict=True) for ticker in turn)
    prices[prices["ticker"].isin(list(tickers)[: args.tickers])].to_parquet("some.parquet")


def store(args):
    """qlib's store, of the prices as they are once cleaned, so that both sides have the same inputs."""
    import numpy as np
    import pandas as pd

    def write(name, content):
        (path := Path("store", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    if args.tickers:
        keep_some(args)
    panel = samples_of(args)[1]
    days, factor, spans = panel.times.strftime("%Y-%m-%d"), panel.fields["adj_close"] / panel.fields["close"], []
    fields = {name: panel.fields[name] * factor for name in ("open", "high", "low", "close")}
    fields["volume"] = panel.fields["volume"] / factor
    for place, ticker in enumerate(panel.tickers):
        first, last = np.flatnonzero(~np.isnan(factor[:, place]))[[0, -1]]
        spans.append(f"{ticker}\t{days[first]}\t{days[last]}")
        for name, values in fields.items():
            numbers = np.r_[first, values[first : last + 1, place]].astype("<f4")
            write(f"features/{ticker.lower()}/{name}.day.bin", numbers.tobytes())
    members = pd.read_csv(args.members, parse_dates=["start_date", "end_date"])
    # qlib's end date is the last day in, and the file's is the first day out.
    members["end_date"] = (members["end_date"] - pd.Timedelta(days=1)).fillna(panel.times[-1])
    members = members[members["ticker"].isin(panel.tickers)]
    write("calendars/day.txt", "\n".join(days))
    write("instruments/all.txt", "\n".join(spans))
    write("instruments/members.txt", members.to_csv(sep="\t", header=False, index=False))


def features(args):
    from learnable.features.alpha158 import alpha158

    samples, panel = samples_of(args)
    print(f"{len(alpha158(panel, samples['row'].to_numpy(), samples['column'].to_numpy())):,} rows")


def evaluate(args):
    import learnable

    result = learnable.evaluate(**study_of(args), tries=None)
    result.report("report.html")
    print(result.scores.head().to_string())


def agreement(args):
    """On the sampled days of every ticker, member or not, from its first price on."""
    import numpy as np
    import pandas as pd

    from learnable.features.alpha158 import alpha158

    panel, theirs = samples_of(args)[1], pd.read_parquet("qlib.parquet")
    day = panel.times.get_indexer(theirs.index.get_level_values("datetime"))
    place = panel.tickers.get_indexer(theirs.index.get_level_values("instrument"))
    priced = pd.DataFrame(panel.fields["adj_close"]).notna()
    kept = priced.to_numpy()[day, place]
    theirs, day, place = theirs[kept], day[kept], place[kept]
    ours, whole = alpha158(panel, day, place), (priced.rolling(61).sum() == 61).to_numpy()[day, place]
    assert set(ours) == set(theirs)
    shares = {}
    for name in ours:
        # 1e-6 is eight steps of a float32 near 1. Both missing counts as agreement.
        near, rough = (np.isclose(ours[name], theirs[name], limit, limit, equal_nan=True) for limit in (1e-6, 1e-3))
        shares[name] = [near.mean(), rough.mean(), near[whole].mean(), rough[whole].mean()]
    shares = 100 * pd.DataFrame(shares, ["% within 1e-6", "1e-3", "with no day missing: 1e-6", "1e-3"]).T
    families = shares.groupby(shares.index.str.replace(r"(5|[1236]0)$", "", regex=True), sort=False).mean()
    print(f"{len(ours):,} rows of {ours.shape[1]} columns; {whole.sum():,} have a price on each of the last 61 days")
    print(pd.concat([families, shares.mean().to_frame("all").T]).to_string(float_format="{:.3f}".format))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", type=os.path.abspath, help="of an environment with qlib")
    for name in ("--prices", "--members"):
        parser.add_argument(name, type=os.path.abspath, required=True)
    parser.add_argument("--tickers", type=int, default=0, help="keep only so many, the awkward ones first")
    parser.add_argument("--every", type=int, default=5)
    parser.add_argument("--agreement", action="store_true", help="compare the features' values, and time nothing")
    parser.add_argument("--step", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.step:
        return {step.__name__: step for step in (store, features, evaluate, agreement)}[args.step](args)

    def ours(step):
        options = [f"--{name}={getattr(args, name)}" for name in ("prices", "members", "tickers", "every")]
        return timed([sys.executable, ROOT / "benchmarks/ranking.py", args.python, *options, f"--step={step}"], work)

    def peer(step):
        return timed([args.python, ROOT / "benchmarks/peers/qlib_study.py", step, str(args.every)], work)

    with tempfile.TemporaryDirectory() as work:
        ours("store")
        if args.agreement:
            peer("values")
            return print(ours("agreement").output, end="")
        compare("features", mine := ours("features"), theirs := peer("features"))
        print(f"ours: {mine.output.splitlines()[-1]}; qlib: {theirs.output.splitlines()[-1]}", flush=True)
        theirs = peer("study")
        Path(work, "config.yaml").write_text(json.dumps({"run": ["ranking"], "studies": {"ranking": study_of(args)}}))
        compare("learnable run -j2", timed([sys.executable, "-m", "learnable", "run", "-j2"], work), theirs)
        compare("learnable.evaluate", mine := ours("evaluate"), theirs)
        print(f"qlib: {theirs.output.splitlines()[-1]}\n{mine.output}", end="")


if __name__ == "__main__":
    main()
