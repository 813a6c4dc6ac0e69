"""One sample for each day of each series."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.core.notes import Note
from learnable.core.panel import Panel
from learnable.core.samples import Samples
from learnable.data.coverage import with_coverage
from learnable.data.extra import on_own_calendars, read_extra
from learnable.data.frames import SET_ASIDE
from learnable.data.panels import to_panel
from learnable.features.volatility import daily_volatility
from learnable.portfolio.fills import fill_prices, relative_ticks
from learnable.portfolio.returns import forward_return
from learnable.splits.inner import tuning_splits
from learnable.splits.series import holdout
from learnable.splits.settings import SeriesSplits
from learnable.tasks.direction.labels import KINDS, Labels, Question
from learnable.tasks.direction.settings import Direction, Label

MAX_SERIES = 200
# Longer than any exchange holiday: past it, the next row is not the next day.
MAX_DAYS_TO_NEXT = 12


class Training(NamedTuple):
    """What a series must allow for, if models are fitted to it."""

    # How many earlier closes the built-in features need.
    lookback: int
    splits: SeriesSplits


class _UnfitSeries(Exception):
    """Its error stops a study only if that has no other series."""

    def __init__(self, check: str, error: UserError) -> None:
        self.check = check
        self.error = error


def series_panel(prices: pd.DataFrame) -> Panel:
    """Returns the prices as a panel, and refuses more series than can each be studied."""
    count = prices["ticker"].nunique()
    if count > MAX_SERIES:
        raise UserError(
            f"the prices hold {count:,} series, and a direction study takes up to {MAX_SERIES}.",
            "List the ones to study.",
            setting="tickers",
        )
    return to_panel(prices)


def study_samples(panel: Panel, study: Direction) -> Samples:
    """Returns the samples, in a panel that also has the tables under `extra`."""
    extra = read_extra(study, panel)
    panel = on_own_calendars(panel, extra)
    training = Training(study.technical.lookback, study.splits) if study.fits_models else None
    samples = make_samples(panel, Question(study.label, study.start, study.end), training)
    reading_notes = [note for table in extra for note in table.notes]
    return replace(samples, table=with_coverage(samples.table, panel, extra), notes=[*reading_notes, *samples.notes])


def make_samples(panel: Panel, question: Question, training: Training | None = None) -> Samples:
    """Returns the days that can be labelled. A series with too few of them is set aside, unless all are.

    Beside the usual columns, a sample has its `sigma` and `tick`, the `previous_label`, the log return that its label
    spans (`next_return`), and what a trade at the next open would have `earned` over as many days.
    """
    tables = []
    notes: list[Note] = []
    errors = []
    for column, ticker in enumerate(panel.tickers):
        try:
            table, dropped = _one_series(panel, column, question, training.lookback if training else 0)
            if training:
                _require_enough_days(table, training.splits)
        except _UnfitSeries as unfit:
            notes.append(_note(unfit.check, ticker, panel.times[panel.present[:, column]], SET_ASIDE))
            errors.append(unfit.error)
            continue
        tables.append(table)
        notes += dropped
    if not tables:
        if not errors:
            raise UserError("no row has a price.", setting="prices")
        if len(errors) > 1:
            errors[0].problem += f" None of the {len(errors):,} series can be studied."
        raise errors[0]
    samples = pd.concat(tables, ignore_index=True)
    samples.insert(0, "sample", samples.index)
    return Samples(samples, panel, notes)


def _note(check: str, ticker: str, days: pd.DatetimeIndex, action: str) -> Note:
    return Note(check, ticker, len(days), action, days[0], days[-1])


def _require_enough_days(samples: pd.DataFrame, splits: SeriesSplits) -> None:
    try:
        (fold,) = holdout(samples, splits.test_share, splits.gap)
        tuning_splits(samples.iloc[fold.train], splits.cv_splits, splits.gap)
    except UserError as error:
        raise _UnfitSeries("too few days to train and tune on", error) from None


def _one_series(panel: Panel, column: int, question: Question, lookback: int) -> tuple[pd.DataFrame, list[Note]]:
    """Returns one series' samples, and notes of the days that were dropped."""
    ticker = panel.tickers[column]
    bars = panel.bars(column)
    days = bars.index
    label = question.label
    sigma = daily_volatility(bars, label.window)
    labels = _labels(ticker, bars, sigma, label)
    needs_sigma = lookback > 0 or label.k != 0
    warm_up = max(lookback, label.window - 1 if needs_sigma else 0, labels.warm_up)

    # The whole horizon must be there, even if a barrier comes sooner: else the move would decide which days are kept.
    longest_gap = days.to_series().diff().dt.days.rolling(label.horizon).max().shift(-label.horizon)
    lacks_a_price = bars["adj_close"].rolling(lookback + 1 + label.horizon).sum().shift(-label.horizon).isna()
    if needs_sigma:
        lacks_a_price |= sigma.isna()
    horizon = "day" if label.horizon == 1 else f"{label.horizon} days"
    unusable = {
        "day inside the warm-up": np.arange(len(days)) < warm_up,
        f"day with no next {horizon}": ~(longest_gap <= MAX_DAYS_TO_NEXT).to_numpy(),
        "day that needs a missing or impossible price": lacks_a_price.to_numpy(),
        "day with no label": labels.value.isna().to_numpy(),
    }
    keep = question.covers(days)
    notes = []
    for check, is_unusable in unusable.items():
        if (keep & is_unusable).any():
            notes.append(_note(check, ticker, days[keep & is_unusable], "samples dropped"))
        keep &= ~is_unusable
    if not keep.any():
        raise _no_usable_day(ticker, days, question, warm_up, notes)
    if labels.value[keep].nunique() < 2:
        raise _one_class(ticker, labels.value[keep], label)

    today = np.arange(len(days))
    settled = np.minimum(today + labels.days, len(days) - 1)
    previous = labels.value.shift(label.horizon) if labels.now is None else labels.now
    table = {
        "ticker": ticker,
        "start": days.to_series().shift(warm_up),
        "end": days,
        "label_end": days[settled],
        "label": labels.value.fillna(0).astype(int),
        "sigma": sigma,
        "next_return": np.log1p(forward_return(bars["adj_close"].to_numpy(), today, settled)),
        "earned": forward_return(fill_prices(bars, "next_open"), today, settled),
        "tick": relative_ticks(bars),
        "previous_label": previous.fillna(0).astype(int),
        "row": np.flatnonzero(panel.present[:, column]),
        "column": column,
    }
    return pd.DataFrame(table)[keep].reset_index(drop=True), notes


def _labels(ticker: str, bars: pd.DataFrame, sigma: pd.Series, label: Label) -> Labels:
    if make := KINDS[label.kind].make:
        return make(bars["adj_close"], sigma, label)
    from learnable.tasks.direction.own_labels import own_labels

    return own_labels(ticker, bars, label)


def _no_usable_day(
    ticker: str, days: pd.DatetimeIndex, question: Question, warm_up: int, notes: list[Note]
) -> _UnfitSeries:
    dropped = "".join(f" Dropped: {note.cases:,} of kind '{note.check}'." for note in notes)
    error = UserError(
        f"{ticker} has no usable day from {question.start or 'its start'} to {question.end or 'its end'}. Its prices "
        f"run from {days[0]:%Y-%m-%d} to {days[-1]:%Y-%m-%d}, and the first {warm_up} are warm-up.{dropped}",
        "Widen start and end, or supply more prices.",
        setting="start, end",
    )
    return _UnfitSeries("no usable day after the warm-up", error)


def _one_class(ticker: str, labels: pd.Series, label: Label) -> _UnfitSeries:
    error = UserError(
        f"all {len(labels):,} days of {ticker} get the label {labels.iloc[0]:g}, so one class is empty.",
        "Change the label, or widen start and end.",
        setting="label.k" if label.kind == "return" else "label",
    )
    return _UnfitSeries("one class only", error)
