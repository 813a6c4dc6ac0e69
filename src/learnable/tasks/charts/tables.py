"""The tables of a charts study."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.config.sections import Statistics
from learnable.features.dft import reconstruct, scale
from learnable.features.windows import Windows
from learnable.splits.folds import Fold
from learnable.stats.comparisons import compare, highest
from learnable.stats.dependence import Dependence, TickersAndDates
from learnable.stats.metrics import BALANCED_ACCURACY
from learnable.stats.outcomes import Outcome, importance_table, timing_table, with_sample_columns
from learnable.stats.overfitting import overfitting_table
from learnable.stats.scoring import INTERVALS, METRICS, period_table, score_row, score_table
from learnable.stats.verdicts import Criteria
from learnable.tables import Evidence, Facts, StudyTables
from learnable.tasks.charts.findings import chart_findings, overview
from learnable.tasks.charts.settings import Charts
from learnable.wording import extent

SWEEP_COLUMNS = ["encoding", "terms", "model", "protocol", *METRICS, *INTERVALS, "distinct_terms"]
RECONSTRUCTION_TERMS = (5, 15, 30)
EXAMPLES_A_CLASS = 4
MAPPED_TICKERS = 24


class ChartFacts(NamedTuple):
    length: int
    class_names: list[str]


def chart_outcomes(evidence: Evidence, windows_a_block: int) -> list[Outcome]:
    columns = evidence.samples[["ticker", "period", "start", "end"]].rename(columns={"start": "first_day"})
    columns = columns.astype({"ticker": "category"})
    dependence: dict[str, Dependence] = {}
    outcomes = []
    for variant, fit in evidence.fits:
        # Sweep points are many and need no more than their own predictions.
        rows = with_sample_columns(fit.predictions, columns[[]] if variant.role == "sweep" else columns)
        if variant.protocol not in dependence:
            dependence[variant.protocol] = TickersAndDates(rows, windows_a_block)
        outcomes.append(Outcome(variant._asdict(), rows, fit.folds, dependence[variant.protocol]))
    return outcomes


def chart_tables(evidence: Evidence, study: Charts, statistics: Statistics) -> StudyTables:
    samples, (windows, names, is_dated), shape = evidence.samples, evidence.history, study.windows
    outcomes = chart_outcomes(evidence, math.ceil(shape.length / shape.shift))
    listed = [outcome for outcome in outcomes if outcome.key["role"] != "sweep"]
    scores = score_table(outcomes, Criteria(BALANCED_ACCURACY), statistics, evidence.absent)
    comparisons = []
    for protocol in evidence.folds:
        peers = [outcome for outcome in listed if outcome.key["protocol"] == protocol]
        best = highest([outcome for outcome in peers if outcome.key["role"] != "baseline"], BALANCED_ACCURACY)
        comparisons.append(compare(peers, best, BALANCED_ACCURACY, statistics))
    tables = {
        "scores": scores,
        "baselines": scores[scores["role"] == "baseline"],
        "comparisons": pd.concat(comparisons, ignore_index=True),
        "sweep": _sweep_table(outcomes, study.sweep_points(), statistics.confidence),
        "timings": timing_table(outcomes),
        "periods": period_table(listed),
        "importance": importance_table(listed),
        "overfitting": overfitting_table(listed, BALANCED_ACCURACY),
        "classes": _class_table(samples),
        "examples": _examples(samples, windows, study.seed),
        "protocol_map": _protocol_map(samples, evidence.folds, study.seed),
    }
    about = {
        "data": f"Each sample is {shape.length} days of one ticker's adjusted close, and a new one starts every "
        f"{shape.shift} days. Class 1 is “{names[1]}” and class 0 is “{names[0]}”. "
        + (
            "Each window has the class that was known before it starts."
            if is_dated
            else "A ticker has one label for all its windows. No test here can tell whether the list left out "
            "companies that failed, or whether its labels were already true when each window ended."
        ),
        "protocols": "Stocks move together, so a model can score well just by recalling the dates that it trained on.",
    }
    conclusion, findings = chart_findings(tables, statistics.confidence)
    facts = Facts(
        question=f"Does a {shape.length}-day chart tell {names[1]} companies from {names[0]} ones?",
        conclusion=conclusion,
        findings=findings,
        metric=BALANCED_ACCURACY,
        extent=extent(samples, "start", "window"),
        tickers=samples["ticker"].nunique(),
        alpha=statistics.alpha,
        confidence=statistics.confidence,
        about=about,
        overview=overview(scores),
        own=ChartFacts(shape.length, names),
    )
    return StudyTables(facts, tables)


def _sweep_table(results: list[Outcome], points: list[tuple[str, int, str]], confidence: float) -> pd.DataFrame:
    swept = {features for _, _, features in points}
    scored = [score_row(r, confidence) for r in results if r.key["features"] in swept and r.key["selector"] == "all"]
    rows = [
        row | {"encoding": encoding, "terms": terms, "distinct_terms": int(features.rpartition("_")[2])}
        for encoding, terms, features in points
        for row in scored
        if row["features"] == features
    ]
    return pd.DataFrame(rows, columns=SWEEP_COLUMNS)


def _class_table(samples: pd.DataFrame) -> pd.DataFrame:
    groups = samples.groupby("label")
    table = groups.agg(tickers=("ticker", "nunique"), windows=("sample", "size"), median_price=("price", "median"))
    return table.reset_index(names="class")


def _examples(samples: pd.DataFrame, windows: Windows, seed: int) -> pd.DataFrame:
    """A few windows of each class drawn at random, scaled, each with its reconstructions."""
    drawn = samples.sample(frac=1, random_state=seed).groupby("label").head(EXAMPLES_A_CLASS)
    scaled = scale(windows.prices[drawn["sample"]])
    length = scaled.shape[1]
    table = drawn.loc[drawn.index.repeat(length), ["sample", "ticker", "label", "start"]].reset_index(drop=True)
    rebuilt = {f"terms_{count}": reconstruct(scaled, count).ravel() for count in RECONSTRUCTION_TERMS}
    return table.assign(day=np.tile(np.arange(length), len(drawn)), scaled=scaled.ravel(), **rebuilt)


def _protocol_map(samples: pd.DataFrame, folds: dict[str, list[Fold]], seed: int) -> pd.DataFrame:
    """The role of a few tickers' windows in each protocol's last fold."""
    tickers = samples["ticker"].drop_duplicates().sample(frac=1, random_state=seed).head(MAPPED_TICKERS)
    shown = samples.loc[samples["ticker"].isin(tickers), ["sample", "ticker", "period"]]
    maps = []
    for protocol, protocol_folds in folds.items():
        fold = protocol_folds[-1] if protocol_folds else Fold(np.empty(0), np.empty(0))
        role = np.select([shown["sample"].isin(rows) for rows in fold], Fold._fields, "unused")
        maps.append(shown.assign(protocol=protocol, role=role, folds=len(protocol_folds)))
    return pd.concat(maps, ignore_index=True)
