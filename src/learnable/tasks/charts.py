"""Cuts many tickers' prices into windows, each labelled with its ticker's class."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from learnable.data.frames import Note, count_by_ticker
from learnable.errors import UserError, listing
from learnable.tasks.windows import Windows

MAX_WINDOW_PRICES = 500_000_000


class ChartSamples(NamedTuple):
    samples: pd.DataFrame
    windows: Windows
    notes: list[Note]


def to_panel(prices: pd.DataFrame) -> tuple[np.ndarray, pd.Index, pd.DatetimeIndex]:
    """Adjusted closes as (tickers, days), with those tickers and days."""
    day, calendar = pd.factorize(prices["date"], sort=True)
    row, tickers = pd.factorize(prices["ticker"])
    panel = np.full((len(tickers), len(calendar)), np.nan)
    panel[row, day] = prices["adj_close"]
    return panel, pd.Index(tickers.astype(str)), calendar


def make_samples(prices: pd.DataFrame, classes: pd.Series, length: int, shift: int) -> ChartSamples:
    """`prices` has been through `clean_prices` and `keep_calendar`; `classes` is indexed by ticker."""
    panel, tickers, calendar = to_panel(prices)
    unpriced = classes.index.difference(tickers)
    notes = [Note("labelled ticker with no prices", ticker, 1, "ticker left out") for ticker in unpriced]
    priced = classes.drop(unpriced)
    starts = np.arange(0, len(calendar) - length + 1, shift)
    if len(priced) * len(starts) * length > MAX_WINDOW_PRICES:
        raise UserError(
            f"windows.shift: {len(priced) * len(starts):,} windows of {length} days pass the limit of "
            f"{MAX_WINDOW_PRICES:,} prices. Raise windows.shift or lower universe.size."
        )
    cuts = sliding_window_view(panel[tickers.get_indexer(priced.index)], length, axis=1)[:, ::shift]
    low, high = cuts.min(axis=2), cuts.max(axis=2)
    for check, dropped in {"missing or impossible price": np.isnan(low), "no movement": low == high}.items():
        rows, period = np.nonzero(dropped)
        lost = pd.DataFrame({"ticker": priced.index[rows], "date": calendar[starts[period]]})
        notes += count_by_ticker(lost, f"window with {check}", "windows dropped")

    rows, period = np.nonzero(low < high)
    samples = pd.DataFrame(
        {
            "sample": np.arange(len(rows)),
            "ticker": priced.index[rows],
            "start": calendar[starts[period]],
            "end": calendar[starts[period] + length - 1],
            "label": priced.to_numpy()[rows],
            "period": period,
            "price": cuts[rows, period, -1],
        }
    )
    _require_both_classes(samples, classes, priced, tickers)
    return ChartSamples(samples, Windows(cuts[rows, period], starts[period], panel), notes)


def _require_both_classes(samples: pd.DataFrame, classes: pd.Series, priced: pd.Series, held: pd.Index) -> None:
    for label in (1, 0):
        if (samples["label"] == label).any():
            continue
        wanted = classes.index[classes == label]
        if not (priced == label).any():
            raise UserError(
                f"labels: class {label} is empty, since none of its tickers ({listing(wanted, 5)}) is in the "
                f"prices ({listing(held, 5)}). Use labels and prices of the same tickers."
            )
        raise UserError(
            f"windows: class {label} is empty, since every window of its {len(wanted)} tickers lacks a price "
            "or never moves. Lower windows.length, or list `tickers` that trade on the same days."
        )
