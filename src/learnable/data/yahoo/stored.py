"""Reads a snapshot. Nothing here uses the network."""

from typing import TypedDict

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.core.notes import Note
from learnable.core.tickers import normal_ticker
from learnable.data.frames import Loaded, stack
from learnable.data.yahoo.snapshot import Snapshot


class Downloaded(TypedDict):
    """What a download leaves for the stages after it."""

    snapshot: str
    id: str | None
    tickers: list[str]


def snapshot_prices(downloaded: Downloaded) -> Loaded:
    """Returns the prices of the tickers that were downloaded for the study. The snapshot may hold more."""
    snapshot = Snapshot(downloaded["snapshot"])
    snapshot.identity()  # refuses a format from a later release
    frames = []
    notes = []
    for ticker in dict.fromkeys(map(normal_ticker, downloaded["tickers"])):
        if snapshot.prices_path(ticker).exists():
            bars = pd.read_parquet(snapshot.prices_path(ticker))
            bars["ticker"] = pd.Categorical.from_codes(np.zeros(len(bars), np.int8), [ticker])
            frames.append(bars)
        elif snapshot.unknown_path(ticker).exists():
            notes.append(Note("unknown to Yahoo", ticker, 1, "ticker left out"))
        else:
            raise UserError(f"{snapshot.prices_path(ticker)} is gone.", "Restore it, or run `learnable refresh`.")
    return Loaded(stack(frames), notes)


def read_market_caps(snapshot: Snapshot) -> pd.DataFrame:
    """Returns `ticker` and `market_cap`, with each ticker once."""
    caps = pd.read_csv(snapshot.market_caps, dtype={"ticker": str, "market_cap": float}, keep_default_na=False)
    # An earlier release may have spelled them otherwise.
    return caps.assign(ticker=caps["ticker"].map(normal_ticker)).drop_duplicates("ticker", ignore_index=True)
