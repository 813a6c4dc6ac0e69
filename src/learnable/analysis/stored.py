"""Reads what the fits left behind."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from learnable.stats.scoring import Result

Fit = tuple[dict[str, str], pd.DataFrame, list[dict[str, Any]]]


def read_fits(variants: list[dict[str, str]], predictions: list[str], details: list[str]) -> Iterator[Fit]:
    for variant, predictions_path, details_path in zip(variants, predictions, details, strict=True):
        yield variant, pd.read_parquet(predictions_path), json.loads(Path(details_path).read_bytes())


def with_sample_columns(predictions: pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame:
    return predictions.sort_values("sample").join(samples, on="sample").reset_index(drop=True)


def timing_table(results: list[Result]) -> pd.DataFrame:
    """CPU seconds for one fold, tuning included. The selector's share is apart, since models share it."""
    return pd.DataFrame(
        result.key
        | {
            "folds": len(result.details),
            "fit_seconds": result.mean_detail("fit_seconds"),
            "select_seconds": result.mean_detail("select_seconds"),
        }
        for result in results
    )


def importance_table(results: list[Result]) -> pd.DataFrame:
    """The mean over the folds. A feature that a fold screened out counts as 0 there."""
    rows = []
    for result in results:
        drops = pd.DataFrame([fold["importance"] for fold in result.details if fold["importance"]])
        rows += [result.key | {"feature": name, "auc_drop": drop} for name, drop in drops.fillna(0).mean().items()]
    return pd.DataFrame(rows, columns=[*results[0].key, "feature", "auc_drop"])


def quality_summary(quality: pd.DataFrame) -> pd.DataFrame:
    groups = quality.groupby(["check", "action", "class"], dropna=False)
    return groups.agg(tickers=("ticker", "nunique"), cases=("cases", "sum")).reset_index()


def data_facts(samples: pd.DataFrame, settings: dict[str, Any], first: str) -> dict[str, Any]:
    """`first` is the column that holds a sample's first day."""
    names = {"simulated": "a SIMULATED market", "sample": "the NASDAQ Composite (sample data)"}
    names["yahoo"] = f"Yahoo Finance (snapshot {settings['snapshot']})"
    return {
        "source": names.get(settings["prices"], "/".join(Path(settings["prices"]).parts[-2:])),
        "simulated": settings["prices"] == "simulated",
        "first": f"{samples[first].min():%Y-%m-%d}",
        "last": f"{samples['end'].max():%Y-%m-%d}",
        "tickers": samples["ticker"].nunique(),
        "samples": len(samples),
        "positives": int(samples["label"].sum()),
        **settings["statistics"],
    }
