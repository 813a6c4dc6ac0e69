"""The evidence of a direction study, and its tables."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np
import pandas as pd

from learnable.config.sections import Statistics
from learnable.core.progress import progress_bar
from learnable.core.tables import StudyTables, Table, rows_where
from learnable.portfolio.opens import series_fills
from learnable.portfolio.track_record import trading_columns
from learnable.stats.alpha import OF_A_SERIES, timing
from learnable.stats.dependence import Bootstrap
from learnable.stats.evidence import Checker, Evidence
from learnable.stats.judge import Judgement
from learnable.stats.metrics import BALANCED_ACCURACY, LEAD_OVER_NO_CHANGE, SPREAD_OF_CALLS
from learnable.stats.outcomes import against_chance
from learnable.tasks.common.class_findings import POSITIVE_SHARE_NOTE
from learnable.tasks.common.classes import (
    BASELINES_NOTE,
    METRICS,
    class_score_table,
    importance_table,
    metric_rows,
    period_table,
)
from learnable.tasks.common.comparisons import compare, comparisons_table
from learnable.tasks.common.findings import ALPHA_NOTE
from learnable.tasks.common.naming import extent, in_detail
from learnable.tasks.common.summary import Story, summarise
from learnable.tasks.common.tables import overfitting_table, scores_table, timing_table
from learnable.tasks.common.tear_sheet import luck_tables, tear_sheet
from learnable.tasks.direction import checks, findings, wording
from learnable.tasks.direction.diagnostics import error_tables, fit_tables, pesaran_timmermann_p
from learnable.tasks.direction.exploration import class_balance, daily_tables, protocol_map
from learnable.tasks.direction.labels import KINDS, Question
from learnable.tasks.direction.outcomes import Trading, outcomes_of
from learnable.tasks.direction.series import each_series
from learnable.tasks.direction.settings import Backtest
from learnable.tasks.direction.trading import deciding_books, trading_tables
from learnable.tasks.examination import Examination, Predictions, VariantOutcome, in_period

_BASELINE_COLUMNS = [
    *("ticker", "features", "protocol", *METRICS),
    *("balanced_accuracy_low", "balanced_accuracy_high", "p_value"),
]


def _groups(outcomes: list[VariantOutcome]) -> list[list[VariantOutcome]]:
    """Returns the outcomes of each series under each protocol."""
    return [list(peers) for _, peers in groupby(outcomes, lambda one: (one.key["ticker"], one.key["protocol"]))]


class DirectionExamination(Examination):
    def __init__(
        self,
        predictions: Predictions,
        question: Question,
        backtest: Backtest,
        statistics: Statistics,
        seed: int,
        leading: Sequence[str] = (),
    ) -> None:
        """`leading` lists the features that may take the headline. If it is empty, any may."""
        self._samples = predictions.samples
        self._folds = predictions.folds
        self._question = question
        self._kind = KINDS[question.label.kind]
        self._backtest = backtest
        self._statistics = statistics
        self._bootstrap = Bootstrap(statistics.block_days, statistics.resamples, seed)
        self._leading = leading
        self._bars = {series.ticker: series.bars for series in each_series(self._samples)}
        self._trading = None
        if side := 1 if self._kind.is_return else self._samples.label_side:
            panel = self._samples.panel
            fills = {ticker: series_fills(panel.series(panel.tickers.get_loc(ticker))) for ticker in self._bars}
            self._trading = Trading(backtest, side, fills, self._bars)
        self._outcomes = outcomes_of(predictions, question.label, self._trading, self._bootstrap)

    def evidence(self) -> Evidence:
        evidence = Evidence(
            self._outcomes,
            score=BALANCED_ACCURACY,
            leak_checks=self._leak_checks(),
            alpha=self._statistics.alpha,
            confidence=self._statistics.confidence,
        )
        if self._trading is None:
            return replace(evidence, further=[LEAD_OVER_NO_CHANGE], edge_checks=[checks.beats_no_change])
        return replace(
            evidence,
            returns=OF_A_SERIES,
            further=[SPREAD_OF_CALLS] if self._kind.is_return else [],
            edge_checks=checks.EDGE_CHECKS,
        )

    def _leak_checks(self) -> list[Checker]:
        horizon = self._question.label.horizon
        if not self._kind.is_return:
            return [partial(checks.return_unknown, {"next_move": 1, "next_return": horizon})]
        if horizon == 1:
            return [checks.is_believable]
        return [checks.is_believable, partial(checks.return_unknown, {"next_move": 1})]

    def report(self, judgements: list[Judgement]) -> StudyTables:
        bars = self._bars
        # The verdict is under the last protocol that tests later dates, if any does.
        protocol = max(reversed(self._folds), key=lambda name: not in_period(name))
        chosen = [self._best_of(peers) for peers in _groups(self._outcomes)]
        scores = self._scores(judgements, chosen)
        headline = findings.headline_row(scores, protocol, self._leading)
        tables = self._tables(scores, headline, chosen)
        if self._trading:
            tables |= self._tear_sheet(self._outcomes[headline], self._trading) | luck_tables(judgements)
        samples = self._samples.table
        story = Story(
            question=wording.question(self._question.label, bars),
            answer=findings.answer(scores, headline, self._leading),
            findings=findings.direction_findings(tables, headline, judgements[headline], bars, self._trading),
            extent=extent(samples["end"].min(), samples["end"].max(), len(bars), len(samples), "day"),
            tickers=len(bars),
            about=wording.about(self._question.label, self._backtest),
            overview=wording.overview(scores, headline),
            compared=[*wording.compared(self._trading is not None), "auc", "cv_auc", "accuracy", "positive_share"],
            compared_note=(ALPHA_NOTE if self._trading else "") + POSITIVE_SHARE_NOTE,
        )
        return summarise(story, tables, judgements, headline)

    def _tear_sheet(self, outcome: VariantOutcome, trading: Trading) -> dict[str, Table]:
        ((record, held),) = deciding_books([outcome], trading, self._question.label.horizon)
        what = f"The position that decides: from short to long in {outcome.key['ticker']}, by the rank of the score."
        return tear_sheet(record, f"{what} The benchmark holds it.", self._statistics.confidence, held)

    def _tables(self, scores: pd.DataFrame, headline: int, chosen: list[VariantOutcome]) -> dict[str, Table]:
        bars = self._bars
        protocol = scores["protocol"][headline]
        headlines = [headline, *rows_where(scores, protocol=protocol, best=True).index]
        is_in_detail = {*in_detail(self._outcomes, scores, headlines, BALANCED_ACCURACY.name), *chosen}
        outcomes = [outcome for outcome in self._outcomes if outcome in is_in_detail]
        samples = self._samples.table
        groups = _groups(outcomes)
        tested = np.concatenate([fold.test for fold in self._folds[protocol]])
        tables = {"classes": class_balance(samples, tested)}
        with progress_bar(3, "Making the tables", "step") as bar:
            tables |= self._against_baselines(groups, chosen)
            bar.update()
            if self._trading and self._kind.is_return:
                tries = int(scores["tries"].max())
                horizon = self._question.label.horizon
                confidence = self._statistics.confidence
                tables |= trading_tables(groups, self._trading, horizon, self._bootstrap, confidence, tries)
            bar.update()
            tables |= daily_tables(bars, self._question) | fit_tables(outcomes) | error_tables(outcomes)
        return tables | {
            "periods": period_table(outcomes),
            "importance": importance_table(outcomes),
            "overfitting": overfitting_table(self._outcomes, BALANCED_ACCURACY),
            "timings": timing_table(outcomes),
            "scores": scores_table(scores),
            "protocol_map": protocol_map(samples, self._folds),
        }

    def _best_of(self, peers: list[VariantOutcome]) -> VariantOutcome:
        """Returns the variant that the first fit's search prefers, or among signals the one with the lowest p-value.

        Later fits have no say, since they train on days of the test period.
        """
        peers = [peer for peer in peers if peer.key["features"] in self._leading] or peers
        fitted = [peer for peer in peers if peer.folds[0].grid]
        if not fitted:
            tests = against_chance(
                peers, OF_A_SERIES.before_costs if self._trading else BALANCED_ACCURACY, self._statistics.confidence
            )
            return peers[np.nan_to_num([test.p_value for test in tests], nan=2).argmin()]
        with_an_auc = [peer for peer in fitted if not np.isnan(peer.folds[0].best.score("cv_auc"))]
        return max(with_an_auc or fitted, key=lambda peer: peer.folds[0].best.merit)

    def _scores(self, judgements: list[Judgement], chosen: list[VariantOutcome]) -> pd.DataFrame:
        outcomes = self._outcomes
        table = class_score_table(outcomes, judgements)
        if self._trading:
            betas = [timing(outcome.rows).beta for outcome in outcomes]
            table.insert(table.columns.get_loc("detectable_alpha"), "beta", betas)
            records = (record for record, _ in deciding_books(outcomes, self._trading, self._question.label.horizon))
            table = table.join(trading_columns(records, self._statistics.confidence))
        return table.assign(
            cv_auc=[outcome.folds[0].best.score("cv_auc") for outcome in outcomes],
            cv_accuracy=[outcome.folds[0].best.score("cv_accuracy") for outcome in outcomes],
            best=[outcome in chosen for outcome in outcomes],
            pesaran_timmermann_p=[pesaran_timmermann_p(outcome.rows) for outcome in outcomes],
        )

    def _against_baselines(self, groups: list[list[VariantOutcome]], chosen: list[VariantOutcome]) -> dict[str, Table]:
        """Returns the trivial rules' scores on the chosen variants' days, and the comparisons with them."""
        baselines = []
        comparisons = []
        for peers, best in zip(groups, chosen, strict=True):
            rules = [
                best.trivial_rule("always_up", np.ones(len(best.rows), int)),
                best.trivial_rule("same_as_today", best.rows["previous_label"].to_numpy()),
            ]
            baselines += rules
            paired = compare(peers + rules, best, BALANCED_ACCURACY, self._statistics)
            paired.insert(0, "ticker", best.key["ticker"])
            comparisons.append(paired)
        rows = metric_rows(baselines, self._statistics.confidence)[_BASELINE_COLUMNS]
        return {
            "baselines": Table(rows, "results", "Trivial baselines", BASELINES_NOTE, is_main=True),
            "comparisons": comparisons_table(comparisons),
        }
