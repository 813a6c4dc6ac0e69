"""One sample for each day of each series."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.data.coverage import coverage_columns
from learnable.data.extra import Table, read_extra
from learnable.data.frames import SET_ASIDE, Samples, all_columns, count_by_ticker
from learnable.features.own import OwnFunction
from learnable.features.volatility import daily_volatility
from learnable.splits.days import holdout
from learnable.splits.inner import tuning_splits
from learnable.splits.settings import SeriesSplits
from learnable.tasks.direction.fills import fill_prices, relative_ticks
from learnable.tasks.direction.labels import KINDS, own_labels
from learnable.tasks.direction.settings import Direction
from learnable.usercode.loading import Code

MAX_SERIES = 200
# Longer than any exchange holiday: past it, the next row is not the next day.
MAX_DAYS_TO_NEXT = 12


class Series(NamedTuple):
    """Both by date. A study's history has one for each ticker."""

    # What features see: the prices, the file's further columns, and the tables under `extra`.
    bars: pd.DataFrame
    # log_return, sigma, tick and in_study
    derived: pd.DataFrame | None = None


class _UnfitSeries(Exception):
    """Its error stops a study only if that has no other series."""

    def __init__(self, check: str, error: UserError) -> None:
        self.check = check
        self.error = error


def each_series(prices: pd.DataFrame, extra: list[Table]) -> Iterator[tuple[str, pd.DataFrame]]:
    columns = all_columns(prices)
    for ticker, rows in prices.groupby("ticker", observed=True):
        bars = rows.reindex(columns=columns).drop(columns="ticker").set_index("date")
        joined = (column for table in extra for column in table.as_of(bars.index, pd.Index([ticker])))
        yield str(ticker), bars.join(pd.DataFrame({name: values[:, 0] for name, values in joined}, bars.index))


def make_samples(
    prices: pd.DataFrame, receipt: object, study: Direction, is_fitted: bool, own: Mapping[str, Code]
) -> Samples:
    count = prices["ticker"].nunique()
    if count > MAX_SERIES:
        raise UserError(
            f"the prices hold {count:,} series, and a direction study takes up to {MAX_SERIES}.",
            "List the ones to study.",
            setting="tickers",
        )
    labeller = OwnFunction("label", own["label.function"]) if own else None
    extra = read_extra(study, prices)
    notes = [note for table in extra for note in table.notes]
    tables, history = [], {}
    causes: list[UserError] = []
    for ticker, bars in each_series(prices, extra):
        try:
            part = _one_series(ticker, bars, study, labeller, study.technical.lookback * is_fitted)
            if is_fitted:
                _require_enough_days(part.table, study.splits)
        except _UnfitSeries as unfit:
            notes += count_by_ticker(pd.DataFrame({"ticker": ticker, "date": bars.index}), unfit.check, SET_ASIDE)
            causes.append(unfit.error)
            continue
        tables.append(part.table)
        history[ticker] = part.history
        notes += part.notes
    if not tables:
        if not causes:
            raise UserError("no row has a price.", setting="prices")
        if count > 1:
            causes[0].problem += f" None of the {count:,} series can be studied."
        raise causes[0]
    samples = pd.concat(tables, ignore_index=True)
    samples.insert(0, "sample", samples.index)

    def has_value(column: str) -> np.ndarray:
        by_series = (
            series.bars[column].loc[rows["end"]] for series, rows in zip(history.values(), tables, strict=True)
        )
        return ~np.isnan(np.concatenate(list(by_series)))

    return Samples(pd.concat([samples, coverage_columns(extra, has_value)], axis=1), history, notes)


def _require_enough_days(samples: pd.DataFrame, splits: SeriesSplits) -> None:
    try:
        train = holdout(samples, splits.test_share, splits.gap)[0].train
        tuning_splits(samples.iloc[train], splits.cv_splits, splits.gap)
    except UserError as error:
        raise _UnfitSeries("too few days to train and tune on", error) from None


def _one_series(
    ticker: str, by_date: pd.DataFrame, study: Direction, own: OwnFunction | None, lookback: int
) -> Samples:
    """`lookback` is how many earlier closes the built-in features need."""
    bars, horizon = by_date.reset_index(), study.label.horizon
    date = bars["date"]
    log_price = np.log(bars["adj_close"])
    sigma = daily_volatility(bars, study.label.window)
    if make := KINDS[study.label.kind].make:
        labels = make(log_price, sigma, study.label)
    else:
        assert own
        own.subject = ticker
        labels = own_labels(own, by_date, horizon)
    start, end = (day and day.isoformat() for day in (study.start, study.end))
    in_study = date.between(start or date.min(), end or date.max())
    needs_sigma = lookback > 0 or study.label.k != 0
    warm_up = max(lookback, (study.label.window - 1) * needs_sigma, labels.warm_up)
    # The whole horizon must be there, even if a barrier comes sooner: else the move would decide which days are kept.
    longest_gap = date.diff().dt.days.rolling(horizon).max().shift(-horizon)
    prices_needed = (sigma if needs_sigma else 0) + log_price.rolling(lookback + 1 + horizon).sum().shift(-horizon)
    causes = {
        "day inside the warm-up": bars.index < warm_up,
        f"day with no next {'day' if horizon == 1 else f'{horizon} days'}": ~(longest_gap <= MAX_DAYS_TO_NEXT),
        "day that needs a missing or impossible price": prices_needed.isna(),
        "day with no label": labels.value.isna(),
    }
    keep = in_study.copy()
    notes = []
    days = pd.DataFrame({"ticker": ticker, "date": date})
    for check, unusable in causes.items():
        notes += count_by_ticker(days[keep & unusable], check, "samples dropped") if (keep & unusable).any() else []
        keep &= ~unusable
    if not keep.any():
        dropped = "".join(f" Dropped: {note.cases:,} of kind '{note.check}'." for note in notes)
        raise _UnfitSeries(
            "no usable day after the warm-up",
            UserError(
                f"{ticker} has no usable day from {start or 'its start'} to {end or 'its end'}. Its prices run from "
                f"{date.min():%Y-%m-%d} to {date.max():%Y-%m-%d}, and the first {warm_up} are warm-up.{dropped}",
                "Widen start and end, or supply more prices.",
                setting="start, end",
            ),
        )
    if labels.value[keep].nunique() < 2:
        raise _UnfitSeries(
            "one class only",
            UserError(
                f"all {keep.sum():,} days of {ticker} get the label {labels.value[keep].iloc[0]:g}, so one class is "
                "empty.",
                "Change the label, or widen start and end.",
                setting="label.k" if study.label.kind == "return" else "label",
            ),
        )
    last = np.minimum(bars.index + labels.days, len(bars) - 1)
    price, tick = fill_prices(bars, "next_open"), relative_ticks(bars)
    now = labels.value.shift(horizon) if labels.now is None else labels.now
    samples = {
        "ticker": ticker,
        "start": date.shift(warm_up),
        "end": date,
        "label_end": date.to_numpy()[last],
        "label": labels.value.fillna(0).astype(int),
        "sigma": sigma,
        "next_return": log_price.to_numpy()[last] - log_price,
        "earned": price.to_numpy()[last] / price - 1,
        "tick": tick,
        "previous_label": now.fillna(0).astype(int),
    }
    derived = pd.DataFrame({"log_return": log_price.diff(), "sigma": sigma, "tick": tick, "in_study": in_study})
    return Samples(pd.DataFrame(samples)[keep], Series(by_date, derived.set_axis(by_date.index)), notes)
