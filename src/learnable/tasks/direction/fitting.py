"""The features of each day, and a fold's screening and tuning splits."""

import pandas as pd

from learnable.data.frames import VALUE_FIELDS
from learnable.features.own import OwnFeature
from learnable.models.prepare import Prepared, prepare
from learnable.models.screening import scree, screen_fold
from learnable.specs import FeatureSet, Selection
from learnable.splits.folds import Fold
from learnable.splits.inner import forward_chaining, tuning_splits
from learnable.tasks.direction.settings import Direction


def compute_features(spec: FeatureSet, samples: pd.DataFrame, days: pd.DataFrame) -> pd.DataFrame:
    frames, rows = [], days.groupby("ticker").indices
    for ticker, wanted in samples.groupby("ticker")["end"]:
        bars = days.iloc[rows[ticker]].set_index("date")[VALUE_FIELDS]
        table = OwnFeature(spec).of_bars(bars, wanted) if spec.own else spec.function(bars)
        frames.append(table.loc[wanted].set_axis(wanted.index))
    return pd.concat(frames).sort_index()


def prepare_fold(
    features: pd.DataFrame, samples: pd.DataFrame, fold: Fold, spec: Selection, study: Direction
) -> Prepared:
    """Training days on which a feature is still warming up are left out."""
    assert spec.scaler
    kept, adf, vif = screen_fold(features, fold, study.screening.adf_level, study.screening.vif_limit)
    shares = scree(features.iloc[fold.train].dropna()[kept], spec.scaler)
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
    return prepared._replace(tables={"adf": adf, "vif": vif, "scree": shares})
