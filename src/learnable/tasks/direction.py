"""One sample a day, labelled by whether the next day's return clears a volatility threshold."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from learnable.data.frames import PRICE_FIELDS, SET_ASIDE, Note, count_by_ticker
from learnable.errors import UserError
from learnable.protocols.direction import holdout
from learnable.protocols.inner import tuning_splits
from learnable.tasks.volatility import garman_klass

MAX_SERIES = 200
# Longer than any exchange holiday: past it, the next row is not the next day.
MAX_DAYS_TO_NEXT = 12


class DirectionSamples(NamedTuple):
    samples: pd.DataFrame
    # The bars, with `log_return`, `sigma` and `in_study`.
    days: pd.DataFrame
    notes: list[Note]


class _UnfitSeries(UserError):
    """Stops a study only if it has no other series."""

    def __init__(self, check: str, message: str) -> None:
        super().__init__(message)
        self.check = check


def make_samples(
    prices: pd.DataFrame,
    k: float,
    window: int,
    lookback: int,
    start: str | None,
    end: str | None,
    splits: dict[str, Any] | None = None,
) -> DirectionSamples:
    """`lookback` is how many earlier closes the built-in features need. Each series must suffice for `splits`."""
    count = prices["ticker"].nunique()
    if count > MAX_SERIES:
        raise UserError(
            f"tickers: the prices hold {count:,} series, and a direction study takes up to {MAX_SERIES}. "
            "List the ones to study."
        )
    parts, set_aside, causes = [], [], []
    for ticker, bars in prices.reindex(columns=["date", "ticker", *PRICE_FIELDS, "volume"]).groupby("ticker"):
        try:
            part = _one_series(bars.assign(ticker=ticker).reset_index(drop=True), k, window, lookback, start, end)
            if splits:
                _require_enough_days(part.samples, splits)
            parts.append(part)
        except _UnfitSeries as unfit:
            set_aside += count_by_ticker(bars, unfit.check, SET_ASIDE)
            causes.append(str(unfit))
    if not parts:
        others = f" None of the {count:,} series can be studied." if count > 1 else ""
        raise UserError(causes[0] + others if causes else "prices: no row has a price.")
    samples = pd.concat([part.samples for part in parts], ignore_index=True)
    samples.insert(0, "sample", samples.index)
    days = pd.concat([part.days for part in parts], ignore_index=True)
    return DirectionSamples(samples, days, [note for part in parts for note in part.notes] + set_aside)


def _require_enough_days(samples: pd.DataFrame, splits: dict[str, Any]) -> None:
    try:
        train = holdout(samples, splits["test_share"], splits["gap"])[0].train
        tuning_splits(samples["label"].to_numpy()[train], splits["cv_splits"], splits["gap"])
    except UserError as error:
        raise _UnfitSeries("too few days to train and tune on", str(error)) from None


def _one_series(
    bars: pd.DataFrame, k: float, window: int, lookback: int, start: str | None, end: str | None
) -> DirectionSamples:
    ticker, date = bars["ticker"].iloc[0], bars["date"]
    if lacking := [field for field in PRICE_FIELDS if bars[field].isna().all()]:
        raise UserError(
            f"prices: {ticker} lacks {', '.join(lacking)}. The label's Garman-Klass volatility needs a daily "
            "open, high, low and close, all raw or all adjusted. Export them too."
        )
    log_return, sigma = np.log(bars["adj_close"]).diff(), garman_klass(bars, window)
    next_return = log_return.shift(-1)
    label = next_return > k * sigma
    in_study = date.between(start or date.min(), end or date.max())
    warm_up = max(lookback, window - 1)
    causes = {
        "day inside the warm-up": bars.index < warm_up,
        "day with no next day": ~(date.shift(-1) - date <= pd.Timedelta(days=MAX_DAYS_TO_NEXT)),
        "day that needs a missing or impossible price": (
            (sigma + next_return + bars["adj_close"].rolling(lookback + 1).sum()).isna()
        ),
    }
    keep, notes = in_study.copy(), []
    for check, unusable in causes.items():
        notes += count_by_ticker(bars[keep & unusable], check, "samples dropped")
        keep &= ~unusable
    samples = pd.DataFrame(
        {
            "ticker": bars["ticker"],
            "start": date.shift(warm_up),
            "end": date,
            "label": label.astype(int),
            "sigma": sigma,
            "next_return": next_return,
            "previous_label": label.shift(fill_value=False).astype(int),
        }
    )[keep]
    if samples.empty:
        dropped = "".join(f" Dropped: {note.cases:,} of kind '{note.check}'." for note in notes)
        raise _UnfitSeries(
            "no usable day after the warm-up",
            f"start, end: {ticker} has no usable day from {start or 'its start'} to {end or 'its end'}. Its "
            f"prices run from {date.min():%Y-%m-%d} to {date.max():%Y-%m-%d}, and the first {warm_up} are "
            f"warm-up.{dropped} Widen start and end, or supply more prices.",
        )
    if samples["label"].nunique() < 2:
        raise _UnfitSeries(
            "one class only",
            f"label.k: all {len(samples):,} days of {ticker} get the label {samples['label'].iloc[0]}, so one "
            "class is empty. Bring label.k nearer to 0, or widen start and end.",
        )
    return DirectionSamples(samples, bars.assign(log_return=log_return, sigma=sigma, in_study=in_study), notes)
