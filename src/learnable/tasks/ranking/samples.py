"""A ticker on a date on which it has a price and is in the universe, labelled by the return that follows."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.core.panel import Panel
from learnable.data.calendar import numbered, on_calendar
from learnable.data.cleaning import clean_prices
from learnable.data.coverage import coverage_columns
from learnable.data.extra import Table, read_extra
from learnable.data.frames import DELISTING_RETURN, Loaded, Note, Samples
from learnable.data.sources import read_source
from learnable.data.yahoo.stored import Receipt
from learnable.tasks.ranking.settings import Ranking
from learnable.tasks.ranking.universe import members_of, membership, most_traded

MAX_CELLS, MAX_SAMPLES = 200_000_000, 50_000_000
MIN_TICKERS = 5
# A ticker has left if it has no price on this many last days.
GONE_DAYS = 21
# Markets lose a few in a hundred each year. A share this small over a whole study is of stocks that seldom trade.
FEW_LEAVE = 0.01


class History(NamedTuple):
    panel: Panel
    # (days, tickers): what a holder has. It is the last price known, and after a delisting what that left.
    worth: np.ndarray
    # For each year, the members and how many of them have prices.
    coverage: pd.DataFrame
    # Why the tickers are survivors, if they are.
    survivors: str

    def returns(self, days: np.ndarray, delay: int, horizon: int) -> np.ndarray:
        """(days, tickers). NaN with no price on the day of entry, or past either end of the calendar."""
        entry, last = days + delay, len(self.worth) - 1
        earned = self.worth[np.clip(entry + horizon, 0, last)] / self.panel.fields["adj_close"][entry.clip(0, last)] - 1
        earned[(entry < 0) | (entry + horizon > last)] = np.nan
        return earned


def calendar_prices(receipt: Receipt | None, study: Ranking) -> Loaded:
    prices, notes = read_source(study, receipt, all_required=False)
    prices, faults = clean_prices(prices)
    prices, off_calendar = on_calendar(prices, prices["ticker"].cat.categories, 0)
    return Loaded(prices, notes + faults + off_calendar)


def to_panel(prices: pd.DataFrame, extra: list[Table]) -> Panel:
    day, dates = numbered(prices["date"])
    calendar = pd.DatetimeIndex(dates, name="date")
    place = prices["ticker"].cat.codes.to_numpy()
    tickers = pd.Index(prices["ticker"].cat.categories.astype(str))
    if len(calendar) * len(tickers) > MAX_CELLS:
        raise UserError(
            f"{len(tickers):,} tickers by {len(calendar):,} days pass a ranking's limit of {MAX_CELLS:,} prices.",
            "Keep fewer tickers or years.",
            setting="prices",
        )
    fields = {}
    for name in prices.columns.drop(["date", "ticker"]):
        fields[name] = np.full((len(calendar), len(tickers)), np.nan)
        fields[name][day, place] = prices[name].to_numpy()
    del day
    for table in extra:
        fields |= table.as_of(calendar, tickers)
    return Panel(calendar, tickers, fields)


def in_universe(
    panel: Panel, days: np.ndarray, members: Loaded | None, study: Ranking
) -> tuple[np.ndarray, pd.DataFrame, bool]:
    """(days, tickers); the members' coverage; and whether they are one day's list."""
    eligible = ~np.isnan(panel.fields["adj_close"][days])
    coverage = pd.DataFrame()
    if members is not None:
        member, listed = membership(members.frame, panel)
        eligible &= member[days]
        counts = pd.DataFrame({"members": listed[days], "with_prices": eligible.sum(axis=1)})
        coverage = counts.groupby(panel.calendar[days].year.astype(str).rename("year")).mean().round().astype(int)
    if study.universe.most_liquid:
        eligible = most_traded(panel, days, eligible, study.universe.most_liquid)
    return eligible, coverage.reset_index(), members is not None and bool(members.frame["end"].isna().all())


def rows_of(panel: Panel, days: np.ndarray, eligible: np.ndarray, days_to_label_end: int) -> pd.DataFrame:
    """`day` and `place` are positions in the panel."""
    counts, dates = eligible.sum(axis=1), panel.calendar.to_numpy()
    place = np.broadcast_to(np.arange(eligible.shape[1], dtype=np.int32), eligible.shape)[eligible]
    end = dates[days].repeat(counts)
    rows = {"sample": np.arange(len(place)), "ticker": pd.Categorical.from_codes(place, panel.tickers), "start": end}
    rows |= {"end": end, "label_end": dates[days + days_to_label_end].repeat(counts), "label": np.nan}
    return pd.DataFrame(rows | {"day": days.astype(np.int32).repeat(counts), "place": place}, copy=False)


def make_samples(prices: pd.DataFrame, receipt: object, study: Ranking) -> Samples:
    extra = read_extra(study, prices)
    panel = to_panel(prices, extra)
    members = members_of(study, panel.tickers)
    horizon, delay = study.label.horizon, study.label.delay
    calendar, close = panel.calendar, panel.fields["adj_close"]
    first = calendar.searchsorted(pd.Timestamp(study.start)) if study.start else 0
    stop = calendar.searchsorted(pd.Timestamp(study.end), "right") if study.end else len(calendar)
    days = np.arange(first, stop, study.every)
    if study.dates:
        days = np.intersect1d(calendar.searchsorted(pd.DatetimeIndex(study.dates)), np.arange(first, stop))
    eligible, coverage, is_one_list = in_universe(panel, days, members, study)
    if eligible.sum() > MAX_SAMPLES:
        raise UserError(
            f"{eligible.sum():,} samples pass the limit of {MAX_SAMPLES:,}.", "Raise `every`.", setting="every"
        )
    notes = [note for table in extra for note in table.notes]
    notes += members.notes if members else []
    for check, dropped in {
        "date too near the end for its label": days + delay + horizon >= len(calendar),
        f"date with under {MIN_TICKERS} tickers": eligible.sum(axis=1) < MIN_TICKERS,
    }.items():
        notes += _count(check, "samples dropped", eligible & dropped[:, None], calendar[days])
        eligible[dropped] = False
    days, eligible = days[eligible.any(axis=1)], eligible[eligible.any(axis=1)]
    if not len(days):
        raise UserError(
            f"no date has {MIN_TICKERS} tickers in the universe and {delay + horizon} days after it. The prices hold "
            f"{len(panel.tickers):,} tickers on {len(calendar):,} days.",
            setting="start, end",
        )
    worth = close.copy()
    for before, row in pairwise(worth):
        np.copyto(row, before, where=np.isnan(row))
    if DELISTING_RETURN in panel.fields:
        worth[1:] *= np.where(
            np.isnan(close[1:]), (1 + np.nan_to_num(panel.fields[DELISTING_RETURN][:-1])).cumprod(axis=0), 1
        )
    survivors = "the universe is one day's list" if is_one_list else _never_leave(close, eligible)
    history = History(panel, worth, coverage, survivors)
    labels = history.returns(days, delay, horizon)
    unpriced = np.isnan(close[days + delay + horizon]) & ~np.isnan(labels)
    notes += _count(
        "no price on the day of entry", "ranked, but not bought", eligible & np.isnan(labels), calendar[days]
    )
    notes += _count("no price on the day of exit", "sold at the last one known", eligible & unpriced, calendar[days])
    samples = rows_of(panel, days, eligible, delay + horizon).assign(label=labels[eligible])
    covered = coverage_columns(extra, lambda column: ~np.isnan(panel.fields[column][days][eligible]))
    return Samples(pd.concat([samples, covered], axis=1) if len(covered.columns) else samples, history, notes)


def _never_leave(close: np.ndarray, eligible: np.ndarray) -> str:
    gone = np.isnan(close[-GONE_DAYS:, eligible.any(axis=0)]).all(axis=0)
    return f"{'hardly any' if gone.any() else 'no'} ticker ever leaves the data" * bool(gone.mean() < FEW_LEAVE)


def _count(check: str, action: str, cases: np.ndarray, dates: pd.DatetimeIndex) -> list[Note]:
    held = dates[cases.any(axis=1)]
    return [Note(check, "", int(cases.sum()), action, held[0], held[-1])] if len(held) else []
