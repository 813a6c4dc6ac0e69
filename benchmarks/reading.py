"""Times a folder of plain price files against a loop over pandas.read_csv. The target is a ratio of at most 2.

python benchmarks/reading.py --files 1000 --days 750
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import pandas as pd

from learnable.data.files.prices import read_price_files


def write_folder(folder: Path, files: int, days: int) -> None:
    rng, dates = np.random.default_rng(0), pd.bdate_range("2015-01-01", periods=days).strftime("%F")
    for n in range(files):
        close = 50 * np.exp(rng.normal(0, 0.02, days).cumsum())
        bars = {"Open": close, "High": close * 1.01, "Low": close * 0.99, "Close": close, "Adj Close": close * 0.9}
        table = pd.DataFrame({"Date": dates, **bars, "Volume": rng.integers(10**4, 10**7, days)})
        table.round(6).to_csv(folder / f"T{n}.csv", index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=1000)
    parser.add_argument("--days", type=int, default=750)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        write_folder(Path(folder), options.files, options.days)
        readers = {
            "pandas loop": lambda: pd.concat([pd.read_csv(path) for path in sorted(Path(folder).iterdir())]),
            "learnable": lambda: read_price_files(folder),
        }
        best = dict.fromkeys(readers, np.inf)
        for name in [*readers] * 3:
            start = process_time()
            readers[name]()
            best[name] = min(best[name], process_time() - start)
    print(*(f"{name}: {seconds:.2f} CPU seconds" for name, seconds in best.items()), sep="\n")
    print(f"ratio: {best['learnable'] / best['pandas loop']:.2f}")


if __name__ == "__main__":
    main()
