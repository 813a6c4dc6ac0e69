"""Reads a CSV of tickers and market caps."""

import pandas as pd

from learnable.data.frames import Loaded


def read_label_files(source: str) -> Loaded:
    return Loaded(pd.read_csv(source, keep_default_na=False, na_values={"market_cap": [""]}), [])
