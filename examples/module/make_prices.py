# ruff: noqa: F821
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from scipy.signal import lfilter

recipe, rng = yaml.safe_load(Path(snakemake.input[0]).read_text()), np.random.default_rng(0)
returns = lfilter([1], [1, -recipe["momentum"]], rng.normal(0, 0.01, recipe["days"]))
close = pd.Series(100 * np.exp(returns.cumsum()), pd.bdate_range("2020-01-01", periods=len(returns), name="date"))
bars = pd.DataFrame({"open": close.shift(fill_value=100), "close": close})
bars = bars.assign(high=bars.max(axis=1) * 1.002, low=bars.min(axis=1) * 0.998)
bars.assign(volume=rng.integers(1000, 2000, len(bars))).to_csv(snakemake.output[0])
