"""For each direction variant: what tuning chose, and where its predictions go wrong."""

import json
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import classification_report, confusion_matrix, roc_curve
from statsmodels.stats.diagnostic import pesaran_timmermann

from learnable.splits.folds import has_both_classes
from learnable.stats.outcomes import Outcome, keyed

_FALSE_POSITIVE_RATES = np.linspace(0, 1, 201)


def diagnostic_tables(outcomes: list[Outcome]) -> dict[str, pd.DataFrame]:
    tuned = (_choices, _grid)
    makers = {
        "choices": _choices,
        "grid": _grid,
        "roc": _roc,
        "confusion": _confusion,
        "classification_report": _classification_report,
    }
    tables = {
        name: [keyed(outcome.key, make(outcome)) for outcome in outcomes if outcome.folds[0].grid or make not in tuned]
        for name, make in makers.items()
    }
    # Screening comes before the selector and the model.
    fullest = sorted(outcomes, key=lambda outcome: len(outcome.folds[0].tables))
    screened = {(o.key["ticker"], o.key["features"], o.key["protocol"]): o for o in [*outcomes, *fullest]}
    for (ticker, features, protocol), outcome in screened.items():
        key = {"ticker": ticker, "features": features, "protocol": protocol}
        for number, fold in zip(outcome.rows["fold"].unique(), outcome.folds, strict=True):
            for name, table in fold.tables.items():
                tables.setdefault(name, []).append(keyed(key, table.assign(fold=number)))
    return {name: pd.concat(parts, ignore_index=True) for name, parts in tables.items() if parts}


def pesaran_timmermann_p(predictions: pd.DataFrame) -> float:
    """One-sided. Undefined for constant predictions, and it assumes independent days, so it sets no verdict."""
    labels, predicted = predictions["label"].to_numpy(), predictions["predicted"].to_numpy()
    if not (has_both_classes(labels) and has_both_classes(predicted)):
        return np.nan
    return float(pesaran_timmermann(labels - 0.5, predicted - 0.5, alternative="larger").pvalue)


def _choices(outcome: Outcome) -> pd.DataFrame:
    starts = outcome.rows.groupby("fold", sort=False)["end"].min()
    return pd.DataFrame(
        {
            "test_start": start,
            "n_train": fold.n_train,
            "params": _as_text(fold.best.params),
            "chosen_features": ", ".join(fold.chosen),
            "train_accuracy": fold.train_accuracy,
            "cv_accuracy": fold.best.cv_accuracy,
            "cv_auc": fold.best.cv_auc,
        }
        for start, fold in zip(starts, outcome.folds, strict=True)
    )


def _as_text(params: dict[str, Any]) -> str:
    return json.dumps(params, sort_keys=True, default=repr)


def _grid(outcome: Outcome) -> pd.DataFrame:
    """The search before the first test day."""
    best, grid = outcome.folds[0].best, outcome.folds[0].grid
    return pd.DataFrame(point._asdict() | {"params": _as_text(point.params), "chosen": point is best} for point in grid)


def _roc(outcome: Outcome) -> pd.DataFrame:
    """Averaged over the folds, whose scores are not on one scale."""
    folds = [rows for _, rows in outcome.rows.groupby("fold") if has_both_classes(rows["label"].to_numpy())]
    folds = [rows for rows in folds if rows["score"].notna().all()]
    curves = [np.interp(_FALSE_POSITIVE_RATES, *roc_curve(rows["label"], rows["score"])[:2]) for rows in folds]
    mean = np.average(curves, axis=0, weights=[len(rows) for rows in folds]) if folds else np.nan
    return pd.DataFrame({"false_positive_rate": _FALSE_POSITIVE_RATES, "true_positive_rate": mean})


def _confusion(outcome: Outcome) -> pd.DataFrame:
    counts = confusion_matrix(outcome.rows["label"], outcome.rows["predicted"], labels=[0, 1])
    return pd.DataFrame({"label": [0, 0, 1, 1], "predicted": [0, 1, 0, 1], "days": counts.ravel()})


def _classification_report(outcome: Outcome) -> pd.DataFrame:
    labels, predicted = outcome.rows["label"].to_numpy(), outcome.rows["predicted"].to_numpy()
    report = classification_report(labels, predicted, labels=[0, 1], output_dict=True, zero_division=np.nan)
    names = {"0": "0", "1": "1", "macro avg": "macro average", "weighted avg": "weighted average"}
    table = pd.DataFrame({"class": name} | report[key] for key, name in names.items())
    return table.rename(columns={"f1-score": "f1"}).astype({"support": int})
