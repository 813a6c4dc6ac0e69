"""Cuts many tickers' prices into windows, each labelled with its ticker's class."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from learnable.core.errors import UserError, listing
from learnable.core.notes import Note
from learnable.core.panel import Panel
from learnable.core.samples import Samples
from learnable.data.frames import count_by_ticker
from learnable.data.yahoo.stored import Downloaded
from learnable.tasks.charts.classes import classes_as_known, read_labels, study_classes
from learnable.tasks.charts.settings import Charts

MAX_WINDOW_PRICES = 500_000_000


def study_samples(panel: Panel, downloaded: Downloaded | None, study: Charts) -> Samples:
    """Returns the windows, with the classes that the study's labels give."""
    labels, notes = read_labels(study, downloaded, panel.tickers)
    shape = study.windows
    unlabelled = set(study.tickers) - set(labels["ticker"]) - {note.ticker for note in notes}
    notes += [Note("listed ticker with no label", ticker, 1, "ticker left out") for ticker in sorted(unlabelled)]
    if "date" in labels:
        starts = panel.times[: 1 - shape.length : shape.shift]
        classes, names = classes_as_known(labels, starts, study)
        ticker_classes = {}
    else:
        classes, names = study_classes(labels, study)
        ticker_classes = classes.to_dict()
    samples = make_samples(panel, classes, shape.length, shape.shift)
    return replace(samples, notes=[*notes, *samples.notes], class_names=names, ticker_classes=ticker_classes)


def make_samples(panel: Panel, classes: pd.Series | pd.DataFrame, length: int, shift: int) -> Samples:
    """Returns a window of `length` rows every `shift`. `classes` is by ticker, and may have a column for each window.

    Beside the usual columns, a sample has its `period`, which counts the windows, and its last `price`.
    """
    unpriced = classes.index.difference(panel.tickers)
    notes = [Note("labelled ticker with no prices", ticker, 1, "ticker left out") for ticker in unpriced]
    priced = pd.DataFrame(classes.drop(unpriced))
    first_rows = np.arange(0, len(panel.times) - length + 1, shift)
    _require_size(len(priced) * len(first_rows), length)
    panel_columns = panel.tickers.get_indexer(priced.index)
    # (tickers, periods, days)
    windows = sliding_window_view(panel.closes.T[panel_columns], length, axis=1)[:, ::shift]
    low = windows.min(axis=2)
    high = windows.max(axis=2)
    labels = np.broadcast_to(priced.to_numpy(float), low.shape)
    is_labelled = ~np.isnan(labels)
    for check, is_dropped in {"missing or impossible price": np.isnan(low), "no movement": low == high}.items():
        tickers, periods = np.nonzero(is_dropped & is_labelled)
        dropped = pd.DataFrame({"ticker": priced.index[tickers], "date": panel.times[first_rows[periods]]})
        notes += count_by_ticker(dropped, f"window with {check}", "windows dropped")
    tickers, periods = np.nonzero((low < high) & is_labelled)
    last_rows = first_rows[periods] + length - 1
    table = pd.DataFrame(
        {
            "sample": np.arange(len(tickers)),
            "ticker": priced.index[tickers],
            "start": panel.times[first_rows[periods]],
            "end": panel.times[last_rows],
            "label_end": panel.times[last_rows],
            "label": labels[tickers, periods].astype(int),
            "period": periods,
            "price": windows[tickers, periods, -1],
            "row": last_rows,
            "column": panel_columns[tickers],
        }
    )
    _require_both_classes(table, pd.DataFrame(classes), priced, panel.tickers)
    return Samples(table, panel, notes)


def _require_size(windows: int, length: int) -> None:
    if windows * length > MAX_WINDOW_PRICES:
        raise UserError(
            f"{windows:,} windows of {length} days pass the limit of {MAX_WINDOW_PRICES:,} prices.",
            "Raise windows.shift or lower universe.size.",
            setting="windows.shift",
        )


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
