"""Sets each variant's ranking against the returns that followed."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from learnable.config.sections import Statistics
from learnable.core.progress import progress_bar
from learnable.core.tables import StudyTables, Table
from learnable.stats.alpha import OF_A_RANKING
from learnable.stats.evidence import Evidence
from learnable.stats.judge import Judgement
from learnable.stats.metrics import RANK_IC, SPREAD_OF_QUANTILES
from learnable.tasks.common.findings import ALPHA_COLUMNS
from learnable.tasks.common.naming import extent
from learnable.tasks.common.summary import Story, summarise
from learnable.tasks.common.tear_sheet import luck_tables, tear_sheet
from learnable.tasks.examination import Examination, Predictions
from learnable.tasks.ranking import checks, findings
from learnable.tasks.ranking.outcomes import RankingOutcome, Scored, outcome_of
from learnable.tasks.ranking.scores import StudyScores
from learnable.tasks.ranking.settings import Backtest, Ranking
from learnable.tasks.ranking.tables import ranking_scores, ranking_tables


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
        scores = ranking_scores(self._outcomes, judgements)
        headline = findings.headline_row(scores, self._leading)
        tables |= ranking_tables(self._outcomes, scores, headline, self._statistics)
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
    """Returns the examination of a study's fits and signals."""
    samples = predictions.samples
    scores = StudyScores(samples, predictions.folds, predictions.traits, study, statistics)
    variants = [scores.of_fit(*pair) for pair in predictions.fits.items()]
    variants += [scores.of_signal(*pair) for pair in predictions.signals.items()]
    end = samples.table["end"]
    tickers = samples.table["ticker"].nunique()
    ranked = Ranked(end.min(), end.max(), tickers, len(end), samples.members, samples.survivors)
    return RankingExamination(variants, ranked, study.backtest, statistics)
