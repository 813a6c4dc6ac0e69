"""Sets a charts study's predictions against the classes."""

import math
from zlib import crc32

import numpy as np
import pandas as pd

from learnable.config.sections import Statistics
from learnable.core.tables import StudyTables, Table, rows_where
from learnable.data.arrays import day_numbers
from learnable.stats.dependence import Dependence, TickersAndDates
from learnable.stats.evidence import Evidence
from learnable.stats.judge import Judgement
from learnable.stats.metrics import BALANCED_ACCURACY
from learnable.tasks.charts import findings
from learnable.tasks.charts.checks import edge_checks
from learnable.tasks.charts.exploration import class_table, example_table, protocol_map
from learnable.tasks.charts.settings import Charts
from learnable.tasks.common.class_findings import POSITIVE_SHARE_NOTE
from learnable.tasks.common.classes import (
    BASELINES_NOTE,
    INTERVALS,
    METRICS,
    class_score_table,
    importance_table,
    metric_rows,
    period_table,
)
from learnable.tasks.common.comparisons import compare, comparisons_table, highest
from learnable.tasks.common.naming import extent
from learnable.tasks.common.summary import Story, summarise
from learnable.tasks.common.tables import overfitting_table, scores_table, timing_table
from learnable.tasks.examination import Examination, Predictions, VariantOutcome, in_period

SWEEP_COLUMNS = ["encoding", "terms", "model", "protocol", *METRICS, *INTERVALS, "distinct_terms"]


class ChartsExamination(Examination):
    def __init__(self, predictions: Predictions, study: Charts, statistics: Statistics) -> None:
        self._samples = predictions.samples
        self._folds = predictions.folds
        self._study = study
        self._statistics = statistics
        # A block of dates spans at least one window's length.
        self._outcomes = _outcomes(predictions, math.ceil(study.windows.length / study.windows.shift))

    def evidence(self) -> Evidence:
        return Evidence(
            self._outcomes,
            score=BALANCED_ACCURACY,
            edge_checks=edge_checks(self._samples, self._study.windows.length),
            alpha=self._statistics.alpha,
            confidence=self._statistics.confidence,
        )

    def report(self, judgements: list[Judgement]) -> StudyTables:
        # The sweep's points count as tries, and get no row of the scores.
        listed = [outcome for outcome in self._outcomes if outcome.key["role"] != "sweep"]
        judgements = [one for one in judgements if one.candidate.outcome.key["role"] != "sweep"]
        scores = class_score_table(listed, judgements)
        length = self._study.windows.length
        tables = {
            "classes": class_table(self._samples.table),
            "baselines": Table(
                rows_where(scores, role="baseline"), "results", "Trivial baselines", BASELINES_NOTE, is_main=True
            ),
            "comparisons": comparisons_table([self._compared(listed, protocol) for protocol in self._folds]),
            "sweep": self._sweep(),
            "periods": period_table(listed),
            "importance": importance_table(listed),
            "overfitting": overfitting_table(listed, BALANCED_ACCURACY),
            "timings": timing_table(self._outcomes),
            "scores": scores_table(scores),
            "examples": example_table(self._samples, length, self._study.seed),
            "protocol_map": protocol_map(self._samples.table, self._folds, self._study.seed),
        }
        headline = findings.headline_row(scores)
        samples = self._samples.table
        tickers = samples["ticker"].nunique()
        class_0, class_1 = self._samples.class_names
        story = Story(
            question=f"Does a {length}-day chart tell {class_1} companies from {class_0} ones?",
            answer=findings.answer(scores, headline),
            findings=findings.chart_findings(tables, headline, self._statistics.confidence),
            extent=extent(samples["start"].min(), samples["end"].max(), tickers, len(samples), "window"),
            tickers=tickers,
            about=findings.about(self._study, self._samples),
            overview=findings.overview(scores, headline),
            compared=["p_adjusted", "auc", "accuracy", "positive_share"],
            compared_note=POSITIVE_SHARE_NOTE,
        )
        return summarise(story, tables, judgements, headline)

    def _compared(self, outcomes: list[VariantOutcome], protocol: str) -> pd.DataFrame:
        peers = [outcome for outcome in outcomes if outcome.key["protocol"] == protocol]
        best = highest([peer for peer in peers if peer.key["role"] != "baseline"], BALANCED_ACCURACY)
        return compare(peers, best, BALANCED_ACCURACY, self._statistics)

    def _sweep(self) -> Table:
        points = pd.DataFrame(self._study.sweep_points(), columns=["encoding", "terms", "features"])
        swept = set(points["features"])
        outcomes = [one for one in self._outcomes if one.key["features"] in swept and one.key["selector"] == "all"]
        table = pd.DataFrame(columns=SWEEP_COLUMNS)
        if outcomes:
            table = points.merge(metric_rows(outcomes, self._statistics.confidence))
            table["distinct_terms"] = table["features"].str.rpartition("_")[2].astype(int)
        note = "These points have no verdict: the best of many is partly luck."
        return Table(table[SWEEP_COLUMNS], "results", "The term sweep", note, is_main=True)


def _outcomes(predictions: Predictions, windows_a_block: int) -> list[VariantOutcome]:
    """Returns one for each fit. All the fits under one protocol have the same test rows."""
    columns = predictions.samples.table[["ticker", "period", "start", "end"]].astype({"ticker": "category"})
    dependence: dict[str, Dependence] = {}
    ticker_ids = np.array([crc32(ticker.encode()) for ticker in columns["ticker"].cat.categories])
    sample_ids = ticker_ids[columns["ticker"].cat.codes] + day_numbers(columns["end"].to_numpy())
    outcomes = []
    for variant, fit in predictions.fits.items():
        rows = fit.predictions.sort_values("sample", kind="stable", ignore_index=True)
        is_first = variant.protocol not in dependence
        # Sweep points are many, and need no more than their own predictions.
        if is_first or variant.role != "sweep":
            rows = rows.join(columns, on="sample")
        if is_first:
            dependence[variant.protocol] = TickersAndDates(rows, windows_a_block)
        outcome = VariantOutcome(
            key=variant._asdict(),
            rows=rows,
            dependence=dependence[variant.protocol],
            in_period=in_period(variant.protocol),
            folds=fit.folds,
            row_ids=sample_ids[rows["sample"]],
        )
        outcomes.append(outcome)
    return outcomes
