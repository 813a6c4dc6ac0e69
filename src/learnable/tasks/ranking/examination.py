"""Sets each variant's ranking against the returns that followed."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.config.sections import Statistics
from learnable.core.progress import progress_bar
from learnable.core.samples import Samples
from learnable.core.tables import StudyTables, Table
from learnable.core.variants import NO_MODEL
from learnable.portfolio.fills import closing_fills
from learnable.portfolio.returns import Holdings
from learnable.stats.alpha import OF_A_RANKING
from learnable.stats.dependence import Bootstrap
from learnable.stats.evidence import Evidence
from learnable.stats.judge import Judgement
from learnable.stats.metrics import RANK_IC, SPREAD_OF_QUANTILES
from learnable.tasks.common.book_rules import BookRules, read_book_rules
from learnable.tasks.common.findings import ALPHA_COLUMNS
from learnable.tasks.common.naming import extent
from learnable.tasks.common.summary import Story, summarise
from learnable.tasks.common.tear_sheet import luck_tables, tear_sheet
from learnable.tasks.examination import Examination, Predictions
from learnable.tasks.ranking import checks, findings
from learnable.tasks.ranking.books import Books
from learnable.tasks.ranking.neutral import Traits
from learnable.tasks.ranking.outcomes import RankingOutcome, Scored, outcome_of
from learnable.tasks.ranking.settings import Backtest, Ranking
from learnable.tasks.ranking.steps import Steps
from learnable.tasks.ranking.tables import ranking_tables
from learnable.tasks.ranking.tested_dates import TestedDates, placed


class Ranked(NamedTuple):
    """Who was ranked, and when."""

    first: pd.Timestamp
    last: pd.Timestamp
    tickers: int
    samples: int
    members_by_year: pd.DataFrame
    # Why the tickers are survivors, if they are.
    survivors: str


class RankingExamination(Examination):
    def __init__(
        self,
        variants: Sequence[Scored],
        ranked: Ranked,
        backtest: Backtest,
        statistics: Statistics,
        leading: Sequence[str] = (),
    ) -> None:
        """`leading` lists the features that may take the headline. If it is empty, any may."""
        self._ranked = ranked
        self._backtest = backtest
        self._statistics = statistics
        self._leading = leading
        self._outcomes = []
        with progress_bar(len(variants), "Testing the rankings", "ranking") as bar:
            for scored in variants:
                self._outcomes.append(outcome_of(scored, ranked.survivors))
                bar.update()

    def evidence(self) -> Evidence:
        return Evidence(
            self._outcomes,
            score=RANK_IC,
            returns=OF_A_RANKING,
            further=[SPREAD_OF_QUANTILES],
            leak_checks=checks.LEAK_CHECKS,
            edge_checks=checks.EDGE_CHECKS,
            alpha=self._statistics.alpha,
            confidence=self._statistics.confidence,
        )

    def report(self, judgements: list[Judgement]) -> StudyTables:
        ranked = self._ranked
        tables = {
            "members": Table(ranked.members_by_year, "data", "Members with prices", "The mean over each year's dates.")
        }
        tables |= ranking_tables(self._outcomes, judgements, self._statistics)
        scores = tables["scores"].frame
        headline = findings.headline_row(scores, self._leading)
        dates = self._outcomes[headline].scored.dates
        tables |= _tear_sheet(self._outcomes[headline], self._backtest, self._statistics) | luck_tables(judgements)
        story = Story(
            question=findings.question(dates.label),
            answer=findings.answer(scores, headline, self._leading),
            findings=findings.ranking_findings(tables, headline, judgements[headline], self._backtest),
            extent=extent(ranked.first, ranked.last, ranked.tickers, ranked.samples, "sample"),
            tickers=ranked.tickers,
            about=findings.about(self._backtest, dates.every),
            overview=findings.overview(scores, headline),
            compared=[*ALPHA_COLUMNS, "beta", "sharpe", "spread", "turnover"],
            compared_note=findings.alpha_note(self._backtest) + findings.SPREAD_NOTE,
            marks=["SURVIVORS"] if ranked.survivors else [],
        )
        return summarise(story, tables, judgements, headline)


def _tear_sheet(outcome: RankingOutcome, backtest: Backtest, statistics: Statistics) -> dict[str, Table]:
    """Returns the tear sheet of the book that decides."""
    if outcome.rows.empty:
        return {}
    scored = outcome.scored
    scores = scored.scores()
    ranked = scored.dates.rows.searchsorted(outcome.rows["sample"])
    record = scored.steps.with_benchmark(outcome.record, scores, ranked)
    held = scored.steps.held(scores, ranked)
    what = f"The book that decides: {findings.book_in_words(backtest)}. The benchmark is the market of its stocks."
    return tear_sheet(record, what, statistics.confidence, held)


def examine_predictions(predictions: Predictions, study: Ranking, statistics: Statistics) -> RankingExamination:
    """Returns the examination of a study's fits."""
    samples = predictions.samples
    holdings = Holdings.of(samples.panel)
    bootstrap = Bootstrap(statistics.block_days, statistics.resamples, study.seed)
    fills = closing_fills(holdings)
    tested = {}
    for protocol, folds in predictions.folds.items():
        rows = np.unique(np.concatenate([pd.unique(samples.rows[fold.test]) for fold in folds]))
        tested[protocol] = TestedDates(
            holdings, rows, study.label, study.backtest.quantiles, bootstrap, statistics.confidence
        )
    rules = rules_of(study, samples.panel.tickers)
    books = {}
    for protocol, dates in tested.items():
        signals = {
            variant.features: partial(_by_date_and_ticker, fit.predictions, samples, dates)
            for variant, fit in predictions.fits.items()
            if variant.model == NO_MODEL and variant.protocol == protocol
        }
        books[protocol] = Books(
            dates, fills, study.backtest.cost_bps, rules, Traits(holdings, dates.rows, rules, signals)
        )
    steps = {protocol: Steps(dates, books[protocol]) for protocol, dates in tested.items()}
    end = samples.table["end"]
    variants = []
    for variant, fit in predictions.fits.items():
        dates = tested[variant.protocol]
        folds = predictions.folds[variant.protocol]
        own_books = books[variant.protocol]
        scores = partial(own_books.prepared, partial(_by_date_and_ticker, fit.predictions, samples, dates))
        test_starts = [end.iloc[fold.test[0]] for fold in folds]
        to_score = sum(len(fold.test) for fold in folds)
        variants.append(
            Scored(variant, dates, own_books, steps[variant.protocol], scores, to_score, fit.folds, test_starts)
        )
    tickers = samples.table["ticker"].nunique()
    ranked = Ranked(end.min(), end.max(), tickers, len(end), samples.members, samples.survivors)
    return RankingExamination(variants, ranked, study.backtest, statistics)


def rules_of(study: Ranking, tickers: pd.Index) -> BookRules:
    """Returns how the study's scores become a portfolio."""
    return read_book_rules(study.backtest, study.neutral_to, study.groups, study.factors, study, tickers)


def _by_date_and_ticker(predictions: pd.DataFrame, samples: Samples, dates: TestedDates) -> np.ndarray:
    predicted = predictions["sample"].to_numpy()
    scores = predictions["score"].to_numpy()
    return placed(scores, samples.rows[predicted], samples.columns[predicted], dates.rows, samples.panel)
