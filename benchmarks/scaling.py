"""Times a ranking and an audit through each interface, on simulated closes, and again on ten times the dates.

python benchmarks/scaling.py --tickers 4736
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from timing import timed

MAKE = """
import sys, numpy, markets
closes = markets.ranking_market("plain", 1, int(sys.argv[2])).round(4).rename_axis("date")
closes.to_parquet(sys.argv[1] + "/prices.parquet")
scores = closes * 0 + numpy.random.default_rng(0).normal(size=closes.shape)
for every in (50, 5):
    scores.iloc[::every].rename_axis(columns="ticker").stack().rename("score").to_csv(f"{sys.argv[1]}/{every}.csv")
"""


def commands(every, work):
    study = {"task": "ranking", "prices": str(work / "prices.parquet"), "every": every, "models": ["ridge"]}
    (project := work / str(every)).mkdir()
    (project / "config.yaml").write_text(json.dumps({"run": ["stocks"], "studies": {"stocks": study}}))
    tables = [str(work / f"{every}.csv"), study["prices"]]
    return project, {
        "learnable run -j2": ["-m", "learnable", "run", "-j2"],
        "learnable.evaluate": ["-c", f"import learnable; learnable.evaluate(**{study!r}, tries=None)"],
        "learnable audit": ["-m", "learnable", "audit", tables[0], "--prices", tables[1]],
        "learnable.audit": ["-c", f"import learnable; learnable.audit(*{tables!r})"],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tickers", default="4736")
    tickers = parser.parse_args().tickers
    with tempfile.TemporaryDirectory() as work:
        timed([sys.executable, "-c", MAKE, work, tickers], Path(__file__).parent)
        sizes = [commands(every, Path(work)) for every in (50, 5)]
        for name in sizes[0][1]:
            few, many = (timed([sys.executable, *ways[name]], project) for project, ways in sizes)
            print(
                f"{name}: {few.seconds:.1f} s and {few.megabytes:,.0f} MB; on ten times the dates, "
                f"{many.seconds / few.seconds:.2f} and {many.megabytes / few.megabytes:.2f} times that",
                flush=True,
            )


if __name__ == "__main__":
    main()
