"""The features of each window, and a fold's tuning splits."""

import pandas as pd

from learnable.core.errors import UserError
from learnable.features.guard import checked_windows
from learnable.features.own import OwnFunction, first_missing
from learnable.features.specs import FeatureSet
from learnable.models.prepare import Prepared, prepare
from learnable.models.specs import Selection
from learnable.splits.folds import Fold
from learnable.splits.inner import by_ticker
from learnable.tasks.charts.samples import History


def compute_features(spec: FeatureSet, samples: pd.DataFrame, history: History) -> pd.DataFrame:
    if spec.own:
        function = OwnFunction(f"features.{spec.name}", spec.function, spec.reads)
        table = checked_windows(function, history.windows.prices)
        if place := first_missing(table, samples):
            raise function.error(f"{place}. Return a number for each window.")
        return table
    return (
        pd.concat(spec.function(cohort).set_axis(rows) for rows, cohort in history.windows.cohorts())
        .sort_index()
        .astype(float)
    )


def prepare_fold(features: pd.DataFrame, samples: pd.DataFrame, fold: Fold, spec: Selection) -> Prepared:
    """Tunes, with whole tickers held out of the training rows, only where the model has a grid."""
    labels, tickers = samples["label"].to_numpy(), pd.factorize(samples["ticker"])[0]
    tuning = by_ticker(labels[fold.train], tickers[fold.train]) if spec.tuned else []
    if spec.tuned and not tuning:
        raise UserError(
            f"a training set of {len(fold.train)} windows has too few tickers to tune a grid on.",
            "Add tickers, or fix the values under `params`.",
            setting="models",
        )
    return prepare(features, labels, fold, tuning, lambda rows, _: by_ticker(labels[rows], tickers[rows]), spec)
