"""Sets each variant's predictions for each series against what its price did."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.core.variants import Variant
from learnable.data.arrays import day_numbers
from learnable.models.fits import FoldFit
from learnable.portfolio.opens import SeriesFills
from learnable.stats.dependence import Bootstrap, Days
from learnable.stats.outcomes import Placebo
from learnable.stats.ranks import has_both_classes
from learnable.tasks.direction.books import Books
from learnable.tasks.direction.calls import Calls, calls_of_fit, calls_of_signal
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
    row_ids: np.ndarray
    dependence: Days
    books: Books | None


def outcomes_of(
    predictions: Predictions, label: Label, trading: Trading | None, bootstrap: Bootstrap
) -> list[VariantOutcome]:
    """Returns one for each series of each fit and signal, in order of series and then of protocol.

    A row's `favour` is its score on a scale that all the fits share. If it is traded, it also has a book's columns.
    """
    table = predictions.samples.table
    columns = predictions.samples.columns
    known = table.filter([*_SAMPLE_COLUMNS, "placebo_label"]).assign(
        start=table["end"], period=table["end"].dt.to_period("Q")
    )
    sample_ids = day_numbers(table["end"].to_numpy())

    def test_days(samples: np.ndarray, ticker: str, is_one_of_many: bool) -> _TestDays:
        rows = known.take(samples).reset_index(drop=True)
        own_bootstrap = bootstrap.in_closed_form() if is_one_of_many else bootstrap
        dependence = Days.spaced(rows, label.horizon, own_bootstrap, KINDS[label.kind].may_drift)
        if trading is None:
            return _TestDays(rows, sample_ids[samples], dependence, None)
        books = Books.of(rows, trading.bars[ticker].index, trading.fills[ticker], label.horizon, trading.backtest)
        return _TestDays(rows.assign(**books.shared_columns()), sample_ids[samples], dependence, books)

    shared: dict[tuple[bytes, bool], _TestDays] = {}
    outcomes = []
    for variant, calls in _calls(predictions):
        ticker = predictions.samples.panel.tickers[columns[calls.sample[0]]]
        fit = predictions.fits.get(variant)
        days = (calls.sample.tobytes(), fit is None)
        if days not in shared:
            shared[days] = test_days(calls.sample, ticker, is_one_of_many=fit is None)
        rows, row_ids, dependence, books = shared[days]
        added = {name: getattr(calls, name) for name in ("fold", "score", "predicted", "favour")}
        traded = books.traded(trading.side * calls.position) if books and trading else {}
        rows = pd.concat([rows, pd.DataFrame(added | traded, copy=False)], axis=1)
        outcome = VariantOutcome(
            key={"ticker": ticker, **variant._asdict()},
            rows=rows,
            dependence=dependence,
            in_period=in_period(variant.protocol),
            folds=[fit.folds[number] if fit else FoldFit() for number in pd.unique(calls.fold)],
            is_one_of_many=fit is None,
            row_ids=row_ids,
            placebo=_placebo(predictions.placebos.get(variant), ticker, rows),
        )
        outcomes.append(outcome)
    protocols = list(predictions.folds)
    return sorted(outcomes, key=lambda outcome: (outcome.key["ticker"], protocols.index(outcome.key["protocol"])))


def _calls(predictions: Predictions) -> Iterator[tuple[Variant, Calls]]:
    """Yields those of each series of each fit and signal. One signal among many may have none."""
    columns = predictions.samples.columns
    for variant, fit in predictions.fits.items():
        if fit.predictions.empty:
            raise UserError(f"{variant.features} has no value on any test day.", setting="signals")
        yield from ((variant, calls) for calls in calls_of_fit(fit, columns))
    for variant, signal in predictions.signals.items():
        by_series = signal.measures
        if by_series is None:
            folds = {variant.protocol: predictions.folds[variant.protocol]}
            by_series = calls_of_signal(columns, folds, signal.values())[variant.protocol]
        assert isinstance(by_series, list)
        yield from ((variant, calls) for calls in by_series)


def _placebo(shuffled: pd.DataFrame | None, ticker: str, rows: pd.DataFrame) -> Placebo | None:
    """Returns a variant's mean score on one series' `shuffled` bars, if the study has placebos.

    If its real calls, in `rows`, score more against labels whose future was drawn anew, that is its placebo.
    """
    if shuffled is None:
        return None
    scores = shuffled.loc[shuffled["ticker"] == ticker, "score"].tolist()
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
