"""The features of each day, and a fold's screening and tuning splits."""

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.features.guard import DayGuard
from learnable.features.own import first_missing, own_feature_of_days
from learnable.features.specs import FeatureSet
from learnable.features.technical import NEED_A_RANGE
from learnable.models.prepare import Prepared, own_columns, prepare
from learnable.models.screening import scree, screen
from learnable.models.specs import Selection
from learnable.splits.folds import Fold
from learnable.splits.inner import forward_chaining, tuning_splits
from learnable.tasks.direction.samples import Series
from learnable.tasks.direction.settings import Direction

MAX_MISSING_SHARE = 0.5


def compute_features(spec: FeatureSet, samples: pd.DataFrame, history: dict[str, Series]) -> pd.DataFrame:
    frames, own = [], own_feature_of_days(spec) if spec.own else None
    for ticker, wanted in samples.groupby("ticker")["end"]:
        bars = history[ticker].bars
        if own:
            own.subject = ticker
        table = DayGuard(own, own.by_day).checked(bars, wanted) if own else pd.DataFrame(spec.function(bars))
        frames.append(table.loc[wanted].set_axis(wanted.index))
    return pd.concat(frames).sort_index()


def prepare_fold(
    features: pd.DataFrame, samples: pd.DataFrame, fold: Fold, spec: Selection, study: Direction
) -> Prepared:
    """Days on which a feature is still warming up are left out."""
    assert spec.scaler
    # One series' rows, so that the work does not grow with the number of others.
    rows = np.union1d(*fold)
    features, samples, fold = features.iloc[rows], samples.iloc[rows], Fold(*(rows.searchsorted(part) for part in fold))
    own = own_columns(features, spec)
    needs_a_range = features.columns.str.endswith(NEED_A_RANGE) & ~features.columns.isin(own)
    features = features.loc[:, ~(needs_a_range & features.isna().all())]
    warm = features.notna().all(axis=1).to_numpy().argmax()
    fold = fold._replace(test=fold.test[fold.test >= warm] if warm < fold.train[-1] else fold.test)
    _require_values(features, samples, fold)
    train = features.iloc[fold.train].dropna()
    exempt = [] if study.screening.own else own
    kept, tables = screen(train, study.screening.adf_level, study.screening.vif_limit, exempt)
    if "pca" in spec.name:
        tables["scree"] = scree(train[kept], spec.scaler)
    features, gap = features[kept], study.splits.gap
    fold = Fold(fold.train[features.iloc[fold.train].notna().all(axis=1).to_numpy()], fold.test)
    days = samples[["label", "end", "label_end"]]
    tuning = tuning_splits(days.iloc[fold.train], study.splits.cv_splits, gap)
    prepared = prepare(
        features,
        days["label"].to_numpy(),
        fold,
        tuning,
        lambda rows, n: forward_chaining(days.iloc[rows], n, gap),
        spec,
    )
    return prepared._replace(tables=tables, test_samples=rows[fold.test])


def _require_values(features: pd.DataFrame, samples: pd.DataFrame, fold: Fold) -> None:
    """A feature may lack values while it warms up, but no test day may be left without a prediction."""
    sparse = features.iloc[fold.train].isna().mean() > MAX_MISSING_SHARE
    for rows, columns, kind in (
        (fold.test, features.columns, "a day to predict"),
        (fold.train, sparse, "most training days"),
    ):
        if place := first_missing(features.iloc[rows].loc[:, columns], samples.iloc[rows]):
            raise UserError(
                f"a value is missing on {kind}: {place}.",
                "Every day after a short warm-up needs a number. For a short table, narrow start and end.",
                setting="features",
            )
