"""How each task gets one fold ready, and how the folds' results are put together."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from learnable.errors import UserError
from learnable.models.importance import permutation_importance
from learnable.models.prepare import Prepared, prepare
from learnable.models.tuning import tune_and_fit
from learnable.protocols.folds import Fold
from learnable.protocols.inner import by_ticker, forward_chaining, tuning_splits

_PREDICTION_TYPES = {
    "sample": "int64",
    "fold": "int64",
    "label": "int64",
    "score": "float64",
    "predicted": "int64",
}


def prepare_charts(features: pd.DataFrame, samples: pd.DataFrame, fold: Fold, recipe: dict[str, Any]) -> Prepared:
    """Tunes, with whole tickers held out of the training rows, only where the model has a grid."""
    labels, tickers = samples["label"].to_numpy(), pd.factorize(samples["ticker"])[0]
    tuning = by_ticker(labels[fold.train], tickers[fold.train]) if recipe["model"]["grid"] else []
    if recipe["model"]["grid"] and not tuning:
        raise UserError(
            f"models.{recipe['model']['name']}.grid: a training set of {len(fold.train)} windows has too few "
            "tickers to tune on. Add tickers, or fix the values under `params`."
        )
    return prepare(features, labels, fold, tuning, lambda rows, _: by_ticker(labels[rows], tickers[rows]), recipe)


def prepare_direction(features: pd.DataFrame, samples: pd.DataFrame, fold: Fold, recipe: dict[str, Any]) -> Prepared:
    """Training days on which a feature is still warming up are left out."""
    labels, gap = samples["label"].to_numpy(), recipe["cv"]["gap"]
    fold = Fold(fold.train[features.iloc[fold.train].notna().all(axis=1).to_numpy()], fold.test)
    tuning = tuning_splits(labels[fold.train], **recipe["cv"])
    return prepare(features, labels, fold, tuning, lambda rows, n: forward_chaining(labels[rows], n, gap), recipe)


def fit_folds(folds: Iterable[Prepared], recipe: dict[str, Any]) -> tuple[pd.DataFrame, list[dict[str, Any]]]:
    """The test predictions of all folds, and each fold's details."""
    frames, details = [pd.DataFrame(columns=list(_PREDICTION_TYPES)).astype(_PREDICTION_TYPES)], []
    for number, prepared in enumerate(folds):
        fitted = tune_and_fit(prepared, recipe["model"], recipe["seed"])
        frames.append(fitted.predictions.assign(fold=number))
        drops = permutation_importance(fitted.model, prepared, recipe["seed"]) if recipe["importance"] else {}
        details.append(fitted.details | {"importance": drops})
    return pd.concat(frames, ignore_index=True), details
