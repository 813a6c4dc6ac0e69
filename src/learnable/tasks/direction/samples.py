"""One sample a day, labelled by whether the next day's return clears a volatility threshold."""

import numpy as np
import pandas as pd

from learnable.data.frames import COLUMNS, PRICE_FIELDS, SET_ASIDE, Samples, count_by_ticker
from learnable.errors import UserError
from learnable.features.volatility import garman_klass
from learnable.splits.days import holdout
from learnable.splits.inner import tuning_splits
from learnable.splits.settings import SeriesSplits
from learnable.tasks.direction.fills import fill_prices, relative_ticks
from learnable.tasks.direction.settings import Direction

MAX_SERIES = 200
# Longer than any exchange holiday: past it, the next row is not the next day.
MAX_DAYS_TO_NEXT = 12


class _UnfitSeries(UserError):
    """Stops a study only if it has no other series."""

    def __init__(self, check: str, message: str) -> None:
        super().__init__(message)
        self.check = check


def make_samples(prices: pd.DataFrame, receipt: object, study: Direction) -> Samples:
    """The history is the bars, with `log_return`, `sigma` and `in_study`."""
    count = prices["ticker"].nunique()
    if count > MAX_SERIES:
        raise UserError(
            f"tickers: the prices hold {count:,} series, and a direction study takes up to {MAX_SERIES}. "
            "List the ones to study."
        )
    parts, set_aside, causes = [], [], []
    for ticker, bars in prices.reindex(columns=COLUMNS).astype({"ticker": str}).groupby("ticker"):
        try:
            part = _one_series(bars.assign(ticker=ticker).reset_index(drop=True), study)
            _require_enough_days(part.table, study.splits)
            parts.append(part)
        except _UnfitSeries as unfit:
            set_aside += count_by_ticker(bars, unfit.check, SET_ASIDE)
            causes.append(str(unfit))
    if not parts:
        others = f" None of the {count:,} series can be studied." if count > 1 else ""
        raise UserError(causes[0] + others if causes else "prices: no row has a price.")
    samples = pd.concat([part.table for part in parts], ignore_index=True)
    samples.insert(0, "sample", samples.index)
    days = pd.concat([part.history for part in parts], ignore_index=True)
    return Samples(samples, days, [note for part in parts for note in part.notes] + set_aside)


def _require_enough_days(samples: pd.DataFrame, splits: SeriesSplits) -> None:
    try:
        train = holdout(samples, splits.test_share, splits.gap)[0].train
        tuning_splits(samples.iloc[train], splits.cv_splits, splits.gap)
    except UserError as error:
        raise _UnfitSeries("too few days to train and tune on", str(error)) from None


def _one_series(bars: pd.DataFrame, study: Direction) -> Samples:
    k, window, lookback = study.label.k, study.label.window, study.technical.lookback
    start, end = (day and day.isoformat() for day in (study.start, study.end))
    ticker, date = bars["ticker"].iloc[0], bars["date"]
    if lacking := [field for field in PRICE_FIELDS if bars[field].isna().all()]:
        raise UserError(
            f"prices: {ticker} lacks {', '.join(lacking)}. The label's Garman-Klass volatility needs a daily "
            "open, high, low and close, all raw or all adjusted. Export them too."
        )
    log_return, sigma = np.log(bars["adj_close"]).diff(), garman_klass(bars, window)
    next_return = log_return.shift(-1)
    label = next_return > k * sigma
    price, tick = fill_prices(bars, "next_open"), relative_ticks(bars)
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
            "label_end": date.shift(-1),
            "label": label.astype(int),
            "sigma": sigma,
            "next_return": next_return,
            "earned": price.shift(-1) / price - 1,
            "tick": tick,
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
    return Samples(samples, bars.assign(log_return=log_return, sigma=sigma, tick=tick, in_study=in_study), notes)
