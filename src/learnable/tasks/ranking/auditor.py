"""Examines outside scores as rankings of the tickers on each date."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from learnable.config.sections import Statistics
from learnable.core.panel import DELISTING_RETURN, Panel
from learnable.core.tables import StudyTables
from learnable.core.variants import Variant, signal_variant
from learnable.data.cleaning import clean_prices
from learnable.data.frames import Loaded
from learnable.models.fits import Fit
from learnable.models.signals import follow_signal
from learnable.portfolio.fills import closing_fills
from learnable.portfolio.returns import Holdings
from learnable.splits.rankings import all_dates
from learnable.stats.dependence import Bootstrap
from learnable.tasks.auditor import Audited, Auditor, OutsideScores, Terms
from learnable.tasks.ranking.books import Books
from learnable.tasks.ranking.examination import Ranked, RankingExamination
from learnable.tasks.ranking.hindsight import is_a_market_cap
from learnable.tasks.ranking.outcomes import Scored
from learnable.tasks.ranking.prices import on_common_days, ranking_panel
from learnable.tasks.ranking.samples import CrossSections, cross_sections
from learnable.tasks.ranking.settings import Backtest, Label
from learnable.tasks.ranking.task import RankingTask
from learnable.tasks.ranking.tested_dates import TestedDates, placed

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

    def panel(self, prices: pd.DataFrame) -> Panel:
        needed = ["high", "low", "close", "adj_close", "volume", DELISTING_RETURN]
        return ranking_panel(prices, only=[*needed, *filter(is_a_market_cap, prices.columns)])

    def examine(self, scores: OutsideScores, terms: Terms) -> Audited:
        panel = scores.panel
        label = Label(horizon=terms.horizon, delay=terms.delay)
        backtest = Backtest(cost_bps=terms.cost_bps)
        statistics = Statistics()
        scored_rows = np.flatnonzero(np.bincount(scores.rows))
        sections = cross_sections(panel, scored_rows, label, terms.members)
        bootstrap = Bootstrap(statistics.block_days, statistics.resamples, terms.seed)
        dates = TestedDates(
            Holdings.of(panel), sections.rows, label, backtest.quantiles, bootstrap, statistics.confidence
        )
        books = Books(dates, closing_fills(dates.holdings), backtest.cost_bps)
        ranked = Ranked(
            first=panel.times[sections.rows[0]],
            last=panel.times[sections.rows[-1]],
            tickers=int(sections.is_sample.any(axis=0).sum()),
            samples=int(np.count_nonzero(sections.is_sample)),
            members_by_year=sections.members_by_year,
            survivors=sections.survivors,
        )
        variants = [
            Scored(signal_variant(name), dates, books, partial(_on_samples, scores, name, sections), ranked.samples)
            for name in scores.values
        ]
        examination = RankingExamination(variants, ranked, backtest, statistics, terms.leading)
        return Audited(examination, sections.notes, sections.table, partial(_fits, scores, sections))

    def drawings(self, study: StudyTables) -> "list[Drawing]":
        return RankingTask.drawings(study)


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
