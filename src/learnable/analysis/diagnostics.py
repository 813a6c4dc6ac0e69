"""For each direction variant: what tuning chose, and where its predictions go wrong."""

import json
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve
from statsmodels.stats.diagnostic import pesaran_timmermann

from learnable.protocols.folds import has_both_classes
from learnable.stats.metrics import class_metrics
from learnable.stats.scoring import Result, keyed

_FALSE_POSITIVE_RATES = np.linspace(0, 1, 201)


def diagnostic_tables(results: list[Result]) -> dict[str, pd.DataFrame]:
    makers = {
        "choices": _choices,
        "grid": _grid,
        "roc": _roc,
        "confusion": _confusion,
        "classification_report": _classification_report,
    }
    return {
        name: pd.concat([keyed(result.key, make(result)) for result in results], ignore_index=True)
        for name, make in makers.items()
    }


def pesaran_timmermann_p(predictions: pd.DataFrame) -> float:
    """One-sided. Undefined for constant predictions, and it assumes independent days, so it sets no verdict."""
    labels, predicted = predictions["label"].to_numpy(), predictions["predicted"].to_numpy()
    if not (has_both_classes(labels) and has_both_classes(predicted)):
        return np.nan
    return float(pesaran_timmermann(labels - 0.5, predicted - 0.5, alternative="larger").pvalue)


def _choices(result: Result) -> pd.DataFrame:
    starts = result.predictions.groupby("fold")["end"].min()
    return pd.DataFrame(
        {
            "test_start": start,
            "n_train": fold["n_train"],
            "params": json.dumps(fold["params"], sort_keys=True),
            "chosen_features": ", ".join(fold["chosen"]),
            **{name: fold[name] for name in ("train_accuracy", "cv_accuracy", "cv_auc")},
        }
        for start, fold in zip(starts, result.details, strict=True)
    )


def _grid(result: Result) -> pd.DataFrame:
    """The search before the first test day."""
    first = result.details[0]
    return pd.DataFrame(
        point
        | {
            "params": json.dumps(point["params"], sort_keys=True),
            "chosen": point["params"] == first["params"],
        }
        for point in first["grid"]
    )


def _roc(result: Result) -> pd.DataFrame:
    """Averaged over the folds, whose scores are not on one scale."""
    folds = [rows for _, rows in result.predictions.groupby("fold") if has_both_classes(rows["label"].to_numpy())]
    curves = [np.interp(_FALSE_POSITIVE_RATES, *roc_curve(rows["label"], rows["score"])[:2]) for rows in folds]
    mean = np.average(curves, axis=0, weights=[len(rows) for rows in folds]) if folds else np.nan
    return pd.DataFrame({"false_positive_rate": _FALSE_POSITIVE_RATES, "true_positive_rate": mean})


def _confusion(result: Result) -> pd.DataFrame:
    cells = 2 * result.predictions["label"] + result.predictions["predicted"]
    return pd.DataFrame({"label": [0, 0, 1, 1], "predicted": [0, 1, 0, 1], "days": np.bincount(cells, minlength=4)})


def _classification_report(result: Result) -> pd.DataFrame:
    labels, predicted = result.predictions["label"].to_numpy(), result.predictions["predicted"].to_numpy()
    rows: list[dict[str, Any]] = [
        {"class": str(label), **class_metrics(labels, predicted, label), "support": (labels == label).sum()}
        for label in (0, 1)
    ]
    for name, weights in {
        "macro average": None,
        "weighted average": [row["support"] for row in rows],
    }.items():
        means = {m: np.average([row[m] for row in rows[:2]], weights=weights) for m in ("precision", "recall", "f1")}
        rows.append({"class": name, **means, "support": len(labels)})
    return pd.DataFrame(rows)
