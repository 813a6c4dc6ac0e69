"""Reads long Parquet or CSV, and Yahoo's CSV."""

import pandas as pd

from learnable.data.frames import COLUMNS, Loaded
from learnable.data.paths import find_files
from learnable.errors import UserError


def read_price_files(source: str) -> Loaded:
    frames = []
    for path in find_files(source):
        if path.suffix == ".parquet":
            frame = pd.read_parquet(path)
        else:
            frame = pd.read_csv(path, keep_default_na=False, na_values=["", "null"])
        frame.columns = frame.columns.str.lower().str.replace(" ", "_")
        if not {"date", "adj_close"} <= set(frame):
            raise UserError(f"{path} needs the columns date and adj_close.")
        frame = frame.assign(date=pd.to_datetime(frame["date"]), ticker=frame.get("ticker", path.stem))
        frames.append(frame[frame.columns.intersection(COLUMNS)])
    return Loaded(pd.concat(frames, ignore_index=True), [])
