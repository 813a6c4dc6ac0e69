"""The tables of a direction study."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from learnable.analysis.diagnostics import diagnostic_tables, pesaran_timmermann_p
from learnable.analysis.direction_findings import direction_findings
from learnable.analysis.exploration import class_balance, return_statistics
from learnable.analysis.stored import Fit, data_facts, importance_table, timing_table, with_sample_columns
from learnable.analysis.trading import trading_tables
from learnable.protocols.folds import Fold
from learnable.stats.comparisons import compare
from learnable.stats.dependence import Days
from learnable.stats.scoring import INTERVALS, METRICS, Result, keyed, period_table, score_row, score_table
from learnable.tables import StudyTables


def direction_results(
    fits: Iterable[Fit], samples: pd.DataFrame, statistics: dict[str, Any], seed: int
) -> list[Result]:
    """One result for each series of each fit, ordered by series and then as the fits are."""
    columns = samples[["ticker", "end", "next_return", "previous_label"]]
    columns = columns.assign(first_day=samples["end"], period=samples["end"].dt.to_period("Q"))
    dependence: dict[tuple[str, str], Days] = {}
    results = []
    for variant, predictions, details in fits:
        for ticker, rows in with_sample_columns(predictions, columns).groupby("ticker"):
            peers = (ticker, variant["protocol"])
            if peers not in dependence:
                dependence[peers] = Days(
                    rows["label"].to_numpy(), statistics["block_days"], statistics["resamples"], seed
                )
            own = [details[fold] for fold in rows["fold"].unique()]
            results.append(Result({"ticker": ticker, **variant}, rows, own, dependence[peers]))
    return sorted(results, key=lambda result: result.key["ticker"])


def best_by_cv(peers: list[Result]) -> Result:
    """Only the first fold's search counts: later ones train on days of the test period."""
    return max(peers, key=lambda result: round(result.details[0]["cv_auc"], 12))


def direction_tables(
    fits: Iterable[Fit],
    samples: pd.DataFrame,
    days: pd.DataFrame,
    folds: dict[str, list[Fold]],
    screened: list[str],
    settings: dict[str, Any],
) -> StudyTables:
    statistics = settings["statistics"]
    alpha, confidence = statistics["alpha"], statistics["confidence"]
    results = direction_results(fits, samples, statistics, settings["seed"])
    baselines, comparisons, chosen = [], [], []
    for (ticker, _), group in groupby(results, lambda result: (result.key["ticker"], result.key["protocol"])):
        peers = list(group)
        trivial, best = _trivial_baselines(peers[0]), best_by_cv(peers)
        baselines += trivial
        chosen.append(best.key)
        comparisons.append(keyed({"ticker": ticker}, compare(peers + trivial, best, alpha, confidence)))
    scores = score_table(results, alpha, confidence).assign(
        cv_auc=[result.details[0]["cv_auc"] for result in results],
        cv_accuracy=[result.details[0]["cv_accuracy"] for result in results],
        best=[result.key in chosen for result in results],
        pesaran_timmermann_p=[pesaran_timmermann_p(result.predictions) for result in results],
    )
    baseline_rows = pd.DataFrame(score_row(result, confidence) for result in baselines)
    studied = days[days["in_study"]]
    tested = np.concatenate([fold.test for protocol_folds in folds.values() for fold in protocol_folds])
    tables = {
        "scores": scores,
        "baselines": baseline_rows[["ticker", "features", "protocol", *METRICS, *INTERVALS[:2], "p_value"]],
        "comparisons": pd.concat(comparisons, ignore_index=True),
        "sweep": pd.DataFrame(columns=["encoding", "terms", "model", "protocol", *METRICS]),
        "timings": timing_table(results),
        "periods": period_table(results),
        "classes": class_balance(samples, tested),
        "return_statistics": return_statistics(studied),
        "daily": studied[["ticker", "date", "adj_close", "log_return", "sigma"]],
        "protocol_map": pd.DataFrame(_spans(samples, folds)),
        "importance": importance_table(results),
        **trading_tables(results, settings["backtest"]["cost_bps"], confidence),
        **diagnostic_tables(results),
        **_screening_tables(settings["variants"], screened, samples, folds),
    }
    facts = data_facts(samples, settings, "end") | {"task": "direction", **settings["label"], **settings["backtest"]}
    facts["question"] = "Does price history tell whether the next day will be up?"
    return StudyTables(facts | direction_findings(tables, confidence, settings["backtest"]["cost_bps"]), tables)


def _trivial_baselines(like: Result) -> list[Result]:
    return [like.trivial_rule("always_up", 1), like.trivial_rule("same_as_today", like.predictions["previous_label"])]


def _spans(samples: pd.DataFrame, folds: dict[str, list[Fold]]) -> Iterator[dict[str, Any]]:
    for protocol, protocol_folds in folds.items():
        for number, fold in enumerate(protocol_folds):
            for role, rows in fold._asdict().items():
                first, last = samples.iloc[rows[0]], samples.iloc[rows[-1]]
                span = {"role": role, "start": first["end"], "end": last["end"], "days": len(rows)}
                yield {"ticker": first["ticker"], "protocol": protocol, "fold": number, **span}


def _screening_tables(
    variants: list[dict[str, str]], screened: list[str], samples: pd.DataFrame, folds: dict[str, list[Fold]]
) -> dict[str, pd.DataFrame]:
    folders = {(v["features"], v["protocol"]): folder for v, folder in zip(variants, screened, strict=True)}
    tables: dict[str, list[pd.DataFrame]] = {"adf": [], "vif": [], "scree": []}
    for (features, protocol), folder in folders.items():
        tickers = samples["ticker"].to_numpy()[[fold.test[0] for fold in folds[protocol]]]
        for name, parts in tables.items():
            table = pd.read_parquet(Path(folder, f"{name}.parquet"))
            table = keyed({"features": features, "protocol": protocol}, table)
            table.insert(0, "ticker", tickers[table["fold"].to_numpy(int)])
            parts.append(table)
    return {name: pd.concat(parts, ignore_index=True) for name, parts in tables.items()}
