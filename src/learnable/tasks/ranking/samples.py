"""A ticker on a date on which it has a price and is in the universe, labelled by the return that follows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.core.notes import Note
from learnable.core.panel import Panel, bars_a_year
from learnable.core.samples import Samples
from learnable.data.coverage import with_coverage
from learnable.data.extra import on_one_calendar, read_extra
from learnable.data.frames import Loaded
from learnable.portfolio.returns import Holdings
from learnable.tasks.ranking.settings import MIN_TICKERS, Label, Ranking
from learnable.tasks.ranking.universe import eligible_on, members_of

MAX_SAMPLES = 50_000_000
# A ticker has left if it has no price on this many last days.
GONE_DAYS = 21
# A real market loses at least this share of its stocks a year. A list that loses fewer was made later.
LEAVE_A_YEAR = 0.03
# With dated members, the prices are of survivors if this share of the members lack them, and hardly any ticker leaves.
MANY_UNPRICED = 0.05
FEW_LEAVE = 0.01


@dataclass(frozen=True)
class CrossSections:
    """The dates that can be ranked, and who is ranked on each."""

    panel: Panel
    label: Label
    # Of the panel.
    rows: np.ndarray
    # (dates, tickers)
    is_sample: np.ndarray
    notes: list[Note]
    members_by_year: pd.DataFrame
    # Why the tickers are survivors, if they are.
    survivors: str

    def table(self) -> pd.DataFrame:
        """Returns the samples, in order of date."""
        table = sample_table(self.panel, self.rows, self.is_sample, self.label.delay + self.label.horizon)
        returns = Holdings.of(self.panel).returns(self.rows, self.label.delay, self.label.horizon)
        return table.assign(label=returns[self.is_sample])


def study_samples(panel: Panel, study: Ranking) -> Samples:
    """Returns the samples, in a panel that also has the tables under `extra`."""
    extra = read_extra(study, panel)
    panel = on_one_calendar(panel, extra)
    members = members_of(study, panel.tickers)
    sections = cross_sections(
        panel, _rows_to_rank(panel.times, study), study.label, members, study.universe.most_liquid
    )
    notes = [note for table in extra for note in table.notes] + sections.notes
    table = with_coverage(sections.table(), panel, extra)
    return Samples(table, panel, notes, members=sections.members_by_year, survivors=sections.survivors)


def _rows_to_rank(times: pd.DatetimeIndex, study: Ranking) -> np.ndarray:
    first = times.searchsorted(pd.Timestamp(study.start)) if study.start else 0
    stop = times.searchsorted(pd.Timestamp(study.end), "right") if study.end else len(times)
    if study.dates:
        return np.intersect1d(times.searchsorted(pd.DatetimeIndex(study.dates)), np.arange(first, stop))
    return np.arange(first, stop, study.every)


def cross_sections(
    panel: Panel, rows: np.ndarray, label: Label, members: Loaded | None, most_liquid: int | None = None
) -> CrossSections:
    """Returns those of these rows of the panel that have enough tickers to rank, and enough later days for a label."""
    is_sample, members_by_year = eligible_on(panel, rows, members, most_liquid)
    counts = np.count_nonzero(is_sample, axis=1)
    if counts.sum() > MAX_SAMPLES:
        problem = f"{counts.sum():,} samples pass the limit of {MAX_SAMPLES:,}."
        raise UserError(problem, "Raise `every`.", setting="every")
    notes = list(members.notes) if members else []
    days_ahead = label.delay + label.horizon
    unusable = {
        "date too near the end for its label": rows + days_ahead >= len(panel.times),
        f"date with under {MIN_TICKERS} tickers": counts < MIN_TICKERS,
    }
    for check, is_dropped in unusable.items():
        notes += _notes(check, "samples dropped", np.where(is_dropped, counts, 0), panel.times[rows])
        counts[is_dropped] = 0
    rows = rows[counts > 0]
    is_sample = is_sample[counts > 0]
    if not len(rows):
        raise UserError(
            f"no date has {MIN_TICKERS} tickers in the universe and {days_ahead} days after it. The prices hold "
            f"{len(panel.tickers):,} tickers on {len(panel.times):,} days.",
            setting="start, end",
        )
    lacks_price = np.isnan(panel.closes)
    is_not_bought = is_sample & lacks_price[rows + label.delay]
    is_sold_late = is_sample & ~is_not_bought & lacks_price[rows + days_ahead]
    dates = panel.times[rows]
    notes += _notes("no price on the day of entry", "ranked, but not bought", is_not_bought.sum(axis=1), dates)
    notes += _notes("no price on the day of exit", "sold at the last one known", is_sold_late.sum(axis=1), dates)
    of_the_ranked = lacks_price.compress(is_sample.any(axis=0), axis=1)
    survivors = _why_survivors(of_the_ranked, 1 / bars_a_year(panel.times), members, members_by_year)
    return CrossSections(panel, label, rows, is_sample, notes, members_by_year, survivors)


def sample_table(panel: Panel, rows: np.ndarray, is_sample: np.ndarray, days_to_label_end: int) -> pd.DataFrame:
    """Returns a row for each of these cells, with no label yet."""
    counts = is_sample.sum(axis=1)
    times = panel.times.to_numpy()
    columns = np.broadcast_to(np.arange(len(panel.tickers), dtype=np.int32), is_sample.shape)[is_sample]
    end = times[rows].repeat(counts)
    table = {
        "sample": np.arange(len(columns)),
        "ticker": pd.Categorical.from_codes(columns, panel.tickers),
        "start": end,
        "end": end,
        "label_end": times[rows + days_to_label_end].repeat(counts),
        "label": np.nan,
        "row": rows.astype(np.int32).repeat(counts),
        "column": columns,
    }
    return pd.DataFrame(table, copy=False)


def _why_survivors(lacks_price: np.ndarray, years: float, members: Loaded | None, members_by_year: pd.DataFrame) -> str:
    """Returns why the tickers seem to be a list that was made later, or nothing.

    `lacks_price` is (times, tickers). Each of its rows is so many `years`.
    """
    has_left = lacks_price[-GONE_DAYS:].all(axis=0)
    if members is not None:
        if members.frame["end"].isna().all():
            return "the universe is one day's list"
        unpriced = 1 - members_by_year["with_prices"].sum() / members_by_year["members"].sum()
        if has_left.mean() >= FEW_LEAVE or unpriced < MANY_UNPRICED:
            return ""
    if not has_left.any():
        return "no ticker ever leaves the data"
    rate = has_left.sum() / (np.count_nonzero(~lacks_price) * years)
    if rate >= LEAVE_A_YEAR:
        return ""
    return f"tickers leave the data at {rate:.1%} a year, where a real market loses {LEAVE_A_YEAR:.0%} or more"


def _notes(check: str, action: str, cases_by_date: np.ndarray, dates: pd.DatetimeIndex) -> list[Note]:
    """Returns one note for all the cases, if there are any."""
    affected = dates[cases_by_date > 0]
    if not len(affected):
        return []
    return [Note(check, "", int(cases_by_date.sum()), action, affected[0], affected[-1])]
