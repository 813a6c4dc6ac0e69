"""Gives each ticker of a charts study its class."""

from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from learnable.config.study import is_yahoo
from learnable.core.errors import UserError, blaming, listing
from learnable.core.tickers import spellings_like
from learnable.data.files.labels import read_label_files
from learnable.data.frames import Loaded, of_table
from learnable.data.simulated import simulated_labels
from learnable.data.yahoo.snapshot import Snapshot
from learnable.data.yahoo.stored import Downloaded, read_market_caps
from learnable.tasks.charts.settings import Charts

if TYPE_CHECKING:
    from learnable.data.yahoo.download import Download

# An older market cap says too little about today.
MAX_AGE = pd.Timedelta(days=550)


class Classes(NamedTuple):
    of_ticker: pd.Series
    names: list[str]  # of class 0, then class 1


def read_labels(study: Charts, downloaded: Downloaded | None, tickers: Collection[str] = ()) -> Loaded:
    """Returns the labels, with their tickers spelled like these, which are the prices'."""
    match study.labels:
        case str("simulated"):
            return simulated_labels(study.seed)
        case str("yahoo"):
            assert downloaded
            return Loaded(read_market_caps(Snapshot(downloaded["snapshot"])), [])
    with blaming("labels"):
        labels, notes = read_label_files(study.labels, column=study.label.column, **study.reader_options())
    spellings = spellings_like(labels["ticker"].unique(), tickers)
    return Loaded(labels.assign(ticker=labels["ticker"].map(spellings)), of_table("labels", notes))


def study_classes(labels: pd.DataFrame, study: Charts) -> Classes:
    """Returns the classes by a column of the labels if the study names one, and else by size."""
    if study.tickers:
        labels = labels[labels["ticker"].isin(study.tickers)]
    if study.label.column:
        return named_classes(labels, study.label.column, study.label.positive, study.label.negative)
    return Classes(size_classes(labels, study.universe.size, study.universe.groups), ["small", "large"])


def studied_tickers(labels: pd.DataFrame, study: Charts) -> list[str]:
    """Returns the tickers that have a class, or with dated labels may have one at some time."""
    if "date" not in labels:
        return list(study_classes(labels, study).of_ticker.index)
    return sorted(set(labels["ticker"]) & set(study.tickers or labels["ticker"]))


def classes_as_known(labels: pd.DataFrame, starts: pd.DatetimeIndex, study: Charts) -> tuple[pd.DataFrame, list[str]]:
    """Returns (tickers, windows) classes, each from the newest labels dated before its window, and their names."""
    labels = labels[labels["ticker"].isin(studied_tickers(labels, study))].sort_values("date")
    classes = {}
    for start in starts:
        known = labels[labels["date"] < start].drop_duplicates("ticker", keep="last")
        if not study.label.column:
            known = known[known["date"] >= start - MAX_AGE]
        # Too few labels may be known by then.
        with suppress(UserError):
            classes[start], names = study_classes(known, study)
    if not classes:
        # This raises if the labels themselves are at fault, whatever their dates.
        study_classes(labels.drop_duplicates("ticker", keep="last"), study)
        raise UserError(
            f"they are dated {labels['date'].min():%Y-%m-%d} to {labels['date'].max():%Y-%m-%d}, and give no classes "
            f"before any window's start, from {starts[0]:%Y-%m-%d} to {starts[-1]:%Y-%m-%d}.",
            setting="labels",
        )
    return pd.DataFrame(classes).reindex(columns=starts).sort_index(), names


def download_classes(download: Download, max_unknown: float, study: Charts) -> list[str]:
    """Fetches the market caps and prices that come from Yahoo, and returns the tickers to study."""
    labels = download.market_caps() if is_yahoo(study.labels) else read_labels(study, None).frame
    tickers = studied_tickers(labels, study)
    download.prices(tickers if is_yahoo(study.prices) else [], max_unknown)
    return tickers


def size_classes(labels: pd.DataFrame, size: int, groups: int) -> pd.Series:
    """Returns 1 for the largest group of tickers by market cap and 0 for the smallest, indexed by ticker."""
    ranked = labels.sort_values(["market_cap", "ticker"], ascending=[False, True]).head(size)
    count = len(ranked) // groups
    if count == 0:
        raise UserError(
            f"{len(ranked)} labelled tickers cannot fill {groups} groups, so both classes are empty.",
            "Label more tickers or lower universe.groups.",
            setting="universe.groups",
        )
    large = ranked.head(count)
    small = ranked.tail(count)
    if large["market_cap"].iloc[0] == small["market_cap"].iloc[-1]:
        raise UserError(
            "every ticker has the same market cap, so there are no classes to tell apart.", setting="labels"
        )
    return pd.Series([1] * count + [0] * count, index=[*large["ticker"], *small["ticker"]]).sort_index()


def named_classes(labels: pd.DataFrame, column: str, positive: str | None, negative: str | None) -> Classes:
    """Returns 1 for `positive`, and 0 for `negative` or else for every other value. Letter case does not matter."""
    values = labels.set_index("ticker")["label"].sort_index()
    folded = values.str.casefold()
    held = sorted(values[~folded.duplicated()], key=str.casefold)
    if len(held) < 2 or (positive is None and len(held) > 2):
        raise UserError(
            f"the column '{column}' must give two classes, and holds: {listing(held, 30)}.",
            "Choose them with label.positive and label.negative.",
            setting="label",
        )
    for key, wanted in {"positive": positive, "negative": negative}.items():
        if wanted and not (folded == wanted.casefold()).any():
            raise UserError(
                f"no ticker has '{wanted}' under '{column}'. It holds: {listing(held, 30)}.", setting=f"label.{key}"
            )
    positive = positive or next(name for name in reversed(held) if name.casefold() != (negative or "").casefold())
    if negative:
        folded = folded[folded.isin([positive.casefold(), negative.casefold()])]
    others = [name for name in held if name.casefold() != positive.casefold()]
    negative = negative or (others[0] if len(others) == 1 else "other")
    return Classes((folded == positive.casefold()).astype(int), [negative, positive])
