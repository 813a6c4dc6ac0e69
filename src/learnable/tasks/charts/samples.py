"""Cuts many tickers' prices into windows, each labelled with its ticker's class."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from learnable.core.errors import UserError, listing
from learnable.data.calendar import on_calendar, trading_days
from learnable.data.cleaning import clean_prices
from learnable.data.frames import Loaded, Note, Samples, count_by_ticker
from learnable.data.sources import read_source
from learnable.data.yahoo.stored import Receipt
from learnable.features.windows import Windows
from learnable.tasks.charts.classes import classes_as_known, read_labels, studied_tickers, study_classes
from learnable.tasks.charts.settings import Charts

MAX_WINDOW_PRICES = 500_000_000


class History(NamedTuple):
    windows: Windows
    class_names: list[str]
    is_dated: bool = False


def calendar_prices(receipt: Receipt | None, study: Charts) -> Loaded:
    """Cleaned, on the last `windows.history` days that the labelled tickers trade on."""
    prices, notes = read_source(study, receipt, all_required=False)
    prices = prices[prices["date"] <= pd.Timestamp(study.end)] if study.end else prices
    studied = studied_tickers(read_labels(study, receipt, prices["ticker"].unique()).frame, study)
    days = study.windows.history or 0
    # Only those days are cleaned, unless some of them turn out to be filled in.
    for first in [*trading_days(prices[prices["ticker"].isin(studied)])[-days:][:1], prices["date"].min()]:
        cleaned, faults = clean_prices(prices[prices["date"] >= first])
        kept, off_calendar = on_calendar(cleaned, studied, days)
        if kept["date"].nunique() >= (days or study.windows.length):
            return Loaded(kept, notes + faults + off_calendar)
    raise UserError(
        f"windows.history is {days or study.windows.length} days, but the prices hold "
        f"{kept['date'].nunique()}{f' up to {study.end}' if study.end else ''} on which most of the studied tickers "
        "trade.",
        "Lower windows.history, or supply more prices.",
    )


def study_samples(prices: pd.DataFrame, receipt: Receipt | None, study: Charts) -> Samples:
    labels, notes = read_labels(study, receipt, prices["ticker"].unique())
    shape, is_dated = study.windows, "date" in labels
    starts = pd.DatetimeIndex(prices["date"].unique()).sort_values()[: 1 - shape.length : shape.shift]
    classes, names = classes_as_known(labels, starts, study) if is_dated else study_classes(labels, study)
    unlabelled = set(study.tickers) - {*labels["ticker"], *(note.ticker for note in notes)}
    notes += [Note("listed ticker with no label", ticker, 1, "ticker left out") for ticker in sorted(unlabelled)]
    samples, windows, dropped = make_samples(prices, classes, study.windows.length, study.windows.shift)
    return Samples(samples, History(windows, names, is_dated), notes + dropped, {} if is_dated else classes.to_dict())


def to_panel(prices: pd.DataFrame) -> tuple[np.ndarray, pd.Index, pd.DatetimeIndex]:
    """Adjusted closes as (tickers, days), with those tickers and days."""
    day, calendar = pd.factorize(prices["date"], sort=True)
    row, tickers = pd.factorize(prices["ticker"])
    panel = np.full((len(tickers), len(calendar)), np.nan)
    panel[row, day] = prices["adj_close"]
    return panel, pd.Index(tickers.astype(str)), calendar


def make_samples(
    prices: pd.DataFrame, classes: pd.Series | pd.DataFrame, length: int, shift: int
) -> tuple[pd.DataFrame, Windows, list[Note]]:
    """`prices` come from `calendar_prices`; `classes` is indexed by ticker, and may have a column for each window."""
    panel, tickers, calendar = to_panel(prices)
    unpriced = classes.index.difference(tickers)
    notes = [Note("labelled ticker with no prices", ticker, 1, "ticker left out") for ticker in unpriced]
    priced = classes.drop(unpriced)
    starts = np.arange(0, len(calendar) - length + 1, shift)
    if len(priced) * len(starts) * length > MAX_WINDOW_PRICES:
        raise UserError(
            f"{len(priced) * len(starts):,} windows of {length} days pass the limit of {MAX_WINDOW_PRICES:,} prices.",
            "Raise windows.shift or lower universe.size.",
            setting="windows.shift",
        )
    cuts = sliding_window_view(panel[tickers.get_indexer(priced.index)], length, axis=1)[:, ::shift]
    low, high = cuts.min(axis=2), cuts.max(axis=2)
    labels = np.broadcast_to(pd.DataFrame(priced).to_numpy(float), low.shape)
    for check, dropped in {"missing or impossible price": np.isnan(low), "no movement": low == high}.items():
        rows, period = np.nonzero(dropped & ~np.isnan(labels))
        lost = pd.DataFrame({"ticker": priced.index[rows], "date": calendar[starts[period]]})
        notes += count_by_ticker(lost, f"window with {check}", "windows dropped")

    rows, period = np.nonzero((low < high) & ~np.isnan(labels))
    samples = pd.DataFrame(
        {
            "sample": np.arange(len(rows)),
            "ticker": priced.index[rows],
            "start": calendar[starts[period]],
            "end": calendar[starts[period] + length - 1],
            "label_end": calendar[starts[period] + length - 1],
            "label": labels[rows, period].astype(int),
            "period": period,
            "price": cuts[rows, period, -1],
        }
    )
    _require_both_classes(samples, pd.DataFrame(classes), pd.DataFrame(priced), tickers)
    return samples, Windows(cuts[rows, period], starts[period], panel), notes


def _require_both_classes(samples: pd.DataFrame, classes: pd.DataFrame, priced: pd.DataFrame, held: pd.Index) -> None:
    for label in (1, 0):
        if (samples["label"] == label).any():
            continue
        wanted = classes.index[(classes == label).any(axis=1)]
        if not (priced == label).any(axis=None):
            raise UserError(
                f"class {label} is empty, since none of its tickers ({listing(wanted, 5)}) is in the prices "
                f"({listing(held, 5)}).",
                "Use labels and prices of the same tickers.",
                setting="labels",
            )
        raise UserError(
            f"class {label} is empty, since every window of its {len(wanted)} tickers lacks a price or never moves.",
            "Lower windows.length, or list `tickers` that trade on the same days.",
            setting="windows",
        )
