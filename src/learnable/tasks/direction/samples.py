"""One sample for each day of each series."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.core.notes import Note
from learnable.core.panel import VALUE_FIELDS, Panel
from learnable.core.samples import Samples
from learnable.data.coverage import with_coverage
from learnable.data.extra import on_own_calendars, read_extra
from learnable.data.frames import SET_ASIDE
from learnable.data.panels import to_panel
from learnable.features.volatility import daily_volatility
from learnable.portfolio.returns import forward_return
from learnable.splits.inner import tuning_splits
from learnable.splits.series import holdout
from learnable.splits.settings import SeriesSplits
from learnable.tasks.direction.labelling import label_with_other_futures, labels_of
from learnable.tasks.direction.labels import Question
from learnable.tasks.direction.settings import Direction, Label
from learnable.tasks.direction.shuffling import shuffled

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
    samples = _samples_of(panel, study, is_placebo=False)
    reading_notes = [note for table in extra for note in table.notes]
    return replace(samples, table=with_coverage(samples.table, panel, extra), notes=[*reading_notes, *samples.notes])


def placebo_samples(real: Samples, study: Direction, rng: np.random.Generator) -> Samples:
    """Returns the study's samples, made anew from its bars in shuffled order."""
    return _samples_of(shuffled(real.panel, rng.random(len(real.panel.times))), study, is_placebo=True)


def _samples_of(panel: Panel, study: Direction, is_placebo: bool) -> Samples:
    training = Training(study.technical.lookback, study.splits) if study.fits_models else None
    return make_samples(panel, Question(study.label, study.start, study.end), training, is_placebo)


def make_samples(
    panel: Panel, question: Question, training: Training | None = None, is_placebo: bool = False
) -> Samples:
    """Returns the days that can be labelled. A series with too few of them is set aside, unless all are.

    Beside the usual columns, a sample has its `sigma`, the `previous_label`, and three log returns: that which its
    label spans (`next_return`), that of its own day (`last_move`) and that of the day after (`next_move`).
    """
    tables = []
    notes: list[Note] = []
    errors = []
    sides = []
    for column, ticker in enumerate(panel.tickers):
        try:
            table, dropped, side = _one_series(
                panel, column, question, training.lookback if training else 0, is_placebo
            )
            if training:
                _require_enough_days(table, training.splits)
        except _UnfitSeries as unfit:
            notes.append(_note(unfit.check, ticker, panel.times[panel.present[:, column]], SET_ASIDE))
            errors.append(unfit.error)
            continue
        tables.append(table)
        notes += dropped
        sides.append(side)
    if not tables:
        if not errors:
            raise UserError("no row has a price.", setting="prices")
        if len(errors) > 1:
            errors[0].problem += f" None of the {len(errors):,} series can be studied."
        raise errors[0]
    samples = pd.concat(tables, ignore_index=True)
    samples.insert(0, "sample", samples.index)
    # A label that goes with the return of any series is about returns.
    label_side = 1 if sum(sides) >= 0 else -1
    return Samples(samples, panel, notes, label_side=label_side if any(sides) else 0, is_placebo=is_placebo)


def _note(check: str, ticker: str, days: pd.DatetimeIndex, action: str) -> Note:
    return Note(check, ticker, len(days), action, days[0], days[-1])


def _require_enough_days(samples: pd.DataFrame, splits: SeriesSplits) -> None:
    try:
        (fold,) = holdout(samples, splits.test_share, splits.gap)
        tuning_splits(samples.iloc[fold.train], splits.cv_splits, splits.gap)
    except UserError as error:
        raise _UnfitSeries("too few days to train and tune on", error) from None


def _one_series(
    panel: Panel, column: int, question: Question, lookback: int, is_placebo: bool
) -> tuple[pd.DataFrame, list[Note], int]:
    """Returns one series' samples, notes of the days that were dropped, and its label's side."""
    ticker = panel.tickers[column]
    bars = panel.bars(column)
    days = bars.index
    label = question.label
    sigma = daily_volatility(bars, label.window)
    labels = labels_of(ticker, bars, sigma, label, is_placebo)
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
    moves = np.log(bars["adj_close"]).diff()
    table = {
        "ticker": ticker,
        "start": days.to_series().shift(warm_up),
        "end": days,
        "label_end": days[settled],
        "label": labels.value.fillna(0).astype(int),
        "sigma": sigma,
        "next_return": np.log1p(forward_return(bars["adj_close"].to_numpy(), today, settled)),
        "last_move": moves,
        "next_move": moves.shift(-1),
        "previous_label": previous.fillna(0).astype(int),
        "row": np.flatnonzero(panel.present[:, column]),
        "column": column,
    }
    if label.kind != "return" and not is_placebo and panel.fields.keys() - set(VALUE_FIELDS):
        table["placebo_label"] = label_with_other_futures(panel.series(column), label)
    return pd.DataFrame(table)[keep].reset_index(drop=True), notes, labels.side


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
