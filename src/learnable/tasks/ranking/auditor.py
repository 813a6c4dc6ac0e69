"""Examines outside scores as rankings of the tickers on each date."""

from collections.abc import Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from learnable.config.books import Book
from learnable.config.sections import Statistics
from learnable.core.checks import Check
from learnable.core.panel import DELISTING_RETURN, Panel
from learnable.core.tables import StudyTables
from learnable.core.variants import Variant, signal_variant
from learnable.data.cleaning import clean_prices
from learnable.data.files.vocabulary import is_a_market_cap
from learnable.data.frames import Loaded
from learnable.models.fits import Fit
from learnable.models.signals import follow_signal
from learnable.portfolio.fills import closing_fills
from learnable.portfolio.returns import Holdings
from learnable.splits.rankings import all_dates
from learnable.stats.dependence import Bootstrap
from learnable.tasks.auditor import Audited, Auditor, OutsideScores, Terms, Universe
from learnable.tasks.common.book_rules import BookRules
from learnable.tasks.ranking.books import Books
from learnable.tasks.ranking.checks import hindsight_check
from learnable.tasks.ranking.examination import Ranked, RankingExamination
from learnable.tasks.ranking.neutral import Traits
from learnable.tasks.ranking.outcomes import Scored
from learnable.tasks.ranking.prices import on_common_days, ranking_panel
from learnable.tasks.ranking.samples import CrossSections, cross_sections
from learnable.tasks.ranking.settings import MIN_TICKERS, Backtest, Label
from learnable.tasks.ranking.steps import Steps
from learnable.tasks.ranking.task import RankingTask
from learnable.tasks.ranking.tested_dates import TestedDates, placed
from learnable.tasks.ranking.universe import eligible_on

if TYPE_CHECKING:
    from learnable.report.figures.gallery import Drawing


class RankingAuditor(Auditor):
    task = "ranking"
    across_tickers = True
    judged = "the tickers are ranked against each other"
    reading = "higher means up"

    def clean(self, prices: pd.DataFrame) -> Loaded:
        prices, faults = clean_prices(prices)
        prices, off_calendar = on_common_days(prices)
        return Loaded(prices, faults + off_calendar)

    def panel(self, prices: pd.DataFrame, fields: Sequence[str] = ()) -> Panel:
        needed = ["high", "low", "close", "adj_close", "volume", DELISTING_RETURN]
        return ranking_panel(prices, only=[*needed, *fields, *filter(is_a_market_cap, prices.columns)])

    def examine(self, scores: OutsideScores, terms: Terms) -> Audited:
        panel = scores.panel
        label = Label(horizon=terms.horizon, delay=terms.delay)
        backtest = Backtest(cost_bps=terms.cost_bps, **terms.rules.book.model_dump())
        statistics = Statistics()
        scored_rows = np.flatnonzero(np.bincount(scores.rows))
        sections = cross_sections(panel, scored_rows, label, terms.members)
        dates, books = _dates_and_books(Holdings.of(panel), sections, backtest, terms.rules, terms.seed)
        steps = Steps(dates, books)
        ranked = Ranked(
            first=panel.times[sections.rows[0]],
            last=panel.times[sections.rows[-1]],
            tickers=int(sections.is_sample.any(axis=0).sum()),
            samples=int(np.count_nonzero(sections.is_sample)),
            members_by_year=sections.members_by_year,
            survivors=sections.survivors,
        )
        variants = [
            Scored(
                signal_variant(name),
                dates,
                books,
                steps,
                partial(books.prepared, partial(_on_samples, scores, name, sections)),
                ranked.samples,
            )
            for name in scores.values
        ]
        examination = RankingExamination(variants, ranked, backtest, statistics, terms.leading)
        return Audited(examination, sections.notes, sections.table, partial(_fits, scores, sections))

    def universe(self, holdings: Holdings, members: Loaded | None) -> Universe:
        panel = holdings.panel
        all_rows = np.arange(len(panel.times))
        counts = eligible_on(panel, all_rows, members, most_liquid=None).cells
        label = Label()
        if not (counts[: -label.horizon - label.delay : label.horizon].sum(axis=1) >= MIN_TICKERS).any():
            return Universe(counts)
        sections = cross_sections(panel, all_rows[:: label.horizon], label, members)
        tested = cache(partial(_dates_and_books, holdings, sections, Backtest(), BookRules(Book()), 0))

        def hindsight(weights: np.ndarray) -> Check:
            scores = np.where(sections.is_sample, weights[sections.rows], np.nan)
            return hindsight_check(scores, *tested(), sections.survivors)

        return Universe(counts, sections.survivors, hindsight)

    def drawings(self, study: StudyTables) -> list[Drawing]:
        return RankingTask.drawings(study)


def _dates_and_books(
    holdings: Holdings, sections: CrossSections, backtest: Backtest, rules: BookRules, seed: int
) -> tuple[TestedDates, Books]:
    statistics = Statistics()
    bootstrap = Bootstrap(statistics.block_days, statistics.resamples, seed)
    dates = TestedDates(holdings, sections.rows, sections.label, backtest.quantiles, bootstrap, statistics.confidence)
    traits = Traits(holdings, dates.rows, rules, signals={})
    return dates, Books(dates, closing_fills(holdings), backtest.cost_bps, rules, traits)


def _on_samples(scores: OutsideScores, name: str, sections: CrossSections) -> np.ndarray:
    """Returns one column of the scores as (dates, tickers), with NaN for a ticker that is not ranked on a date."""
    values = placed(scores.values[name].to_numpy(), scores.rows, scores.columns, sections.rows, scores.panel)
    np.copyto(values, np.nan, where=~sections.is_sample | np.isinf(values))
    return values


def _fits(scores: OutsideScores, sections: CrossSections) -> dict[Variant, Fit]:
    """Returns each column's scores as the predictions of the samples."""
    samples = sections.table()
    labels = samples["label"].to_numpy()
    folds = all_dates(samples)
    fits = {}
    for name in scores.values:
        values = _on_samples(scores, name, sections)[sections.is_sample]
        fits[signal_variant(name)] = follow_signal(values, labels, folds, has_classes=False)
    return fits
