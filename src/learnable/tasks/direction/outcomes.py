"""Sets each variant's predictions for each series against what its price did."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.data.arrays import day_numbers
from learnable.portfolio.opens import SeriesFills
from learnable.stats.dependence import Bootstrap, Days
from learnable.stats.outcomes import Placebo
from learnable.stats.ranks import balanced_accuracy, has_both_classes
from learnable.tasks.direction.books import Books
from learnable.tasks.direction.labels import KINDS
from learnable.tasks.direction.settings import Backtest, Label
from learnable.tasks.examination import Predictions, VariantOutcome, in_period

_SAMPLE_COLUMNS = [
    "sample",
    "label",
    "end",
    "label_end",
    "next_return",
    "sigma",
    "previous_label",
    "last_move",
    "next_move",
]


class Trading(NamedTuple):
    """How a forecast of returns is traded."""

    backtest: Backtest
    # 1 if class 1 goes with a rise, and -1 if with a fall.
    side: int
    # By ticker.
    fills: dict[str, SeriesFills]
    bars: dict[str, pd.DataFrame]


class _TestDays(NamedTuple):
    """What the variants with the same test days share."""

    rows: pd.DataFrame
    dependence: Days
    books: Books | None


def outcomes_of(
    predictions: Predictions, label: Label, trading: Trading | None, bootstrap: Bootstrap
) -> list[VariantOutcome]:
    """Returns one for each series of each fit, in order of series and then as the fits are.

    A row's `favour` is its score on a scale that all the fits share. If it is traded, it also has a book's columns.
    """
    table = predictions.samples.table
    columns = predictions.samples.columns
    known = table.filter([*_SAMPLE_COLUMNS, "placebo_label"]).assign(
        start=table["end"], period=table["end"].dt.to_period("Q")
    )
    sample_ids = day_numbers(table["end"].to_numpy())

    def test_days(samples: np.ndarray, ticker: str) -> _TestDays:
        rows = known.take(samples).reset_index(drop=True)
        dependence = Days.spaced(rows, label.horizon, bootstrap, KINDS[label.kind].may_drift)
        if trading is None:
            return _TestDays(rows, dependence, None)
        books = Books.of(rows, trading.bars[ticker].index, trading.fills[ticker], label.horizon, trading.backtest)
        return _TestDays(rows.assign(**books.shared_columns()), dependence, books)

    shared: dict[bytes, _TestDays] = {}
    outcomes = []
    for variant, fit in predictions.fits.items():
        if fit.predictions.empty:
            raise UserError(f"{variant.features} has no value on any test day.", setting="signals")
        made = {name: fit.predictions[name].to_numpy() for name in ("sample", "fold", "score", "predicted")}
        made["favour"] = fit.predictions.get("percentile", fit.predictions["score"]).to_numpy()
        # The samples are in order of series, and then of date.
        order = made["sample"].argsort(kind="stable")
        series_starts = np.flatnonzero(np.diff(columns[made["sample"][order]])) + 1
        for own in np.split(order, series_starts):
            samples = made["sample"][own]
            ticker = predictions.samples.panel.tickers[columns[samples[0]]]
            if samples.tobytes() not in shared:
                shared[samples.tobytes()] = test_days(samples, ticker)
            rows, dependence, books = shared[samples.tobytes()]
            added = {name: made[name][own] for name in ("fold", "score", "predicted", "favour")}
            traded = books.traded(trading.side * added["favour"]) if books and trading else {}
            rows = pd.concat([rows, pd.DataFrame(added | traded, copy=False)], axis=1)
            outcome = VariantOutcome(
                key={"ticker": ticker, **variant._asdict()},
                rows=rows,
                dependence=dependence,
                in_period=in_period(variant.protocol),
                folds=[fit.folds[number] for number in pd.unique(made["fold"][own])],
                row_ids=sample_ids[samples],
                placebo=_placebo(predictions.placebos.get(variant), ticker, rows),
            )
            outcomes.append(outcome)
    return sorted(outcomes, key=lambda outcome: outcome.key["ticker"])


def _placebo(shuffled: pd.DataFrame | None, ticker: str, rows: pd.DataFrame) -> Placebo | None:
    """Returns a variant's mean score on one series' `shuffled` bars, if the study has placebos.

    If its real calls, in `rows`, score more against labels whose future was drawn anew, that is its placebo.
    """
    if shuffled is None:
        return None
    scores = [
        balanced_accuracy(own["label"].to_numpy(), own["predicted"].to_numpy())
        for _, own in shuffled[shuffled["ticker"] == ticker].groupby("shuffle")
        if has_both_classes(own["label"].to_numpy())
    ]
    if not scores:
        return Placebo(np.nan, 0)
    return Placebo(float(np.fmax(np.mean(scores), _score_with_other_futures(rows))), len(scores))


def _score_with_other_futures(rows: pd.DataFrame) -> float:
    """Returns the balanced accuracy of the calls, where a row is of class 1 as often as its `placebo_label` says."""
    if "placebo_label" not in rows:
        return np.nan
    ones, calls = rows[["placebo_label", "predicted"]].dropna().to_numpy().T
    if not has_both_classes(ones):
        return np.nan
    return float(np.average(calls, weights=ones) + np.average(1 - calls, weights=1 - ones)) / 2
