"""Reads a snapshot. Nothing here uses the network."""

import json
from pathlib import Path

import pandas as pd

from learnable.data.frames import Loaded, Note, stack
from learnable.data.tickers import normal_ticker
from learnable.data.yahoo.download import read_market_caps
from learnable.data.yahoo.snapshot import Snapshot
from learnable.errors import UserError


def snapshot_prices(receipt: str) -> Loaded:
    """The tickers that the download's receipt lists; the snapshot may hold more."""
    listed = json.loads(Path(receipt).read_bytes())
    snapshot, frames, notes = Snapshot(listed["snapshot"]), [], []
    snapshot.identity()  # refuses a format from a later release
    for ticker in dict.fromkeys(map(normal_ticker, listed["tickers"])):
        if snapshot.prices_path(ticker).exists():
            bars = pd.read_parquet(snapshot.prices_path(ticker))
            frames.append(bars.assign(ticker=pd.Categorical.from_codes([0] * len(bars), [ticker])))
        elif snapshot.unknown_path(ticker).exists():
            notes.append(Note("unknown to Yahoo", ticker, 1, "ticker left out"))
        else:
            raise UserError(f"{snapshot.prices_path(ticker)} is gone. Restore it, or run `learnable refresh`.")
    return Loaded(stack(frames), notes)


def snapshot_labels(receipt: str) -> Loaded:
    return Loaded(read_market_caps(Snapshot(json.loads(Path(receipt).read_bytes())["snapshot"])), [])
