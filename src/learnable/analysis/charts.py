"""The tables of a charts study."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from learnable.analysis.chart_findings import chart_findings
from learnable.analysis.stored import Fit, data_facts, importance_table, timing_table, with_sample_columns
from learnable.features.dft import reconstruct, scale
from learnable.protocols.folds import Fold
from learnable.stats.comparisons import compare, highest
from learnable.stats.dependence import Dependence, TickersAndDates
from learnable.stats.scoring import INTERVALS, METRICS, Result, period_table, score_row, score_table
from learnable.tables import StudyTables
from learnable.tasks.windows import Windows

SWEEP_COLUMNS = ["encoding", "terms", "model", "protocol", *METRICS, *INTERVALS, "distinct_terms"]
RECONSTRUCTION_TERMS = (5, 15, 30)
EXAMPLES_A_CLASS = 4
MAPPED_TICKERS = 24


def chart_results(fits: Iterable[Fit], samples: pd.DataFrame, length: int, shift: int) -> list[Result]:
    columns = samples[["ticker", "period", "start", "end"]].rename(columns={"start": "first_day"})
    columns = columns.astype({"ticker": "category"})
    dependence: dict[str, Dependence] = {}
    results = []
    for variant, predictions, details in fits:
        # Sweep points are many and need no more than their own predictions.
        rows = with_sample_columns(predictions, columns[[]] if variant["role"] == "sweep" else columns)
        if variant["protocol"] not in dependence:
            dependence[variant["protocol"]] = TickersAndDates(rows, math.ceil(length / shift))
        results.append(Result(variant, rows, details, dependence[variant["protocol"]]))
    return results


def chart_tables(
    fits: Iterable[Fit],
    samples: pd.DataFrame,
    windows: Windows,
    folds: dict[str, list[Fold]],
    class_names: list[str],
    settings: dict[str, Any],
) -> StudyTables:
    alpha, confidence = settings["statistics"]["alpha"], settings["statistics"]["confidence"]
    results = chart_results(fits, samples, settings["windows"]["length"], settings["windows"]["shift"])
    listed = [result for result in results if result.key["role"] != "sweep"]
    scores = score_table(listed, alpha, confidence)
    comparisons = []
    for protocol in folds:
        peers = [result for result in listed if result.key["protocol"] == protocol]
        best = highest([result for result in peers if result.key["role"] != "baseline"])
        comparisons.append(compare(peers, best, alpha, confidence))
    tables = {
        "scores": scores,
        "baselines": scores[scores["role"] == "baseline"],
        "comparisons": pd.concat(comparisons, ignore_index=True),
        "sweep": _sweep_table(results, settings["sweep"], confidence),
        "timings": timing_table(results),
        "periods": period_table(listed),
        "importance": importance_table(listed),
        "classes": _class_table(samples),
        "examples": _examples(samples, windows, settings["seed"]),
        "protocol_map": _protocol_map(samples, folds, settings["seed"]),
    }
    facts = data_facts(samples, settings, "start") | {"task": "charts", **settings["windows"]}
    facts |= {"labels": settings["labels"], "class_names": class_names}
    facts["question"] = (
        f"Does a {facts['length']}-day chart tell {class_names[1]} companies from {class_names[0]} ones?"
    )
    return StudyTables(facts | chart_findings(tables, confidence), tables)


def _sweep_table(results: list[Result], points: list[list[Any]], confidence: float) -> pd.DataFrame:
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
