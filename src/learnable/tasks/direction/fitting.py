"""The features of each day, and a fold's screening and tuning splits."""

import pandas as pd

from learnable.data.frames import VALUE_FIELDS
from learnable.errors import UserError
from learnable.features.guard import DayGuard
from learnable.features.own import OwnFunction, first_missing
from learnable.models.prepare import Prepared, prepare
from learnable.models.screening import scree, screen
from learnable.specs import FeatureSet, Selection
from learnable.splits.folds import Fold
from learnable.splits.inner import forward_chaining, tuning_splits
from learnable.tasks.direction.settings import Direction

MAX_MISSING_SHARE = 0.5


def compute_features(spec: FeatureSet, samples: pd.DataFrame, days: pd.DataFrame) -> pd.DataFrame:
    frames, rows = [], days.groupby("ticker").indices
    own = OwnFunction(f"features.{spec.name}", spec.function, spec.reads) if spec.own else None
    for ticker, wanted in samples.groupby("ticker")["end"]:
        bars = days.iloc[rows[ticker]].set_index("date")[VALUE_FIELDS]
        if own:
            own.subject = str(ticker)
        table = DayGuard(own, own.by_day).checked(bars, wanted) if own else spec.function(bars)
        frames.append(table.loc[wanted].set_axis(wanted.index))
    return pd.concat(frames).sort_index()


def prepare_fold(
    features: pd.DataFrame, samples: pd.DataFrame, fold: Fold, spec: Selection, study: Direction
) -> Prepared:
    """Training days on which a feature is still warming up are left out."""
    assert spec.scaler
    _require_values(features, samples, fold)
    train = features.iloc[fold.train].dropna()
    kept, adf, vif = screen(train, study.screening.adf_level, study.screening.vif_limit)
    tables = {"adf": adf, "vif": vif} | ({"scree": scree(train[kept], spec.scaler)} if "pca" in spec.name else {})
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
    return prepared._replace(tables=tables)


def _require_values(features: pd.DataFrame, samples: pd.DataFrame, fold: Fold) -> None:
    """A feature may lack values while it warms up, but no test day may be left without a prediction."""
    sparse = features.iloc[fold.train].isna().mean() > MAX_MISSING_SHARE
    for rows, columns, kind in (
        (fold.test, features.columns, "a day to predict"),
        (fold.train, sparse, "most training days"),
    ):
        if place := first_missing(features.iloc[rows].loc[:, columns], samples.iloc[rows]):
            raise UserError(
                f"features: a value is missing on {kind}: {place}. Every day after a short warm-up needs a number."
            )
