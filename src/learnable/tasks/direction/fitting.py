"""Gets a fold of one series' days ready for a model: screens its features, and makes its tuning splits."""

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.features.missing import NEED_A_RANGE, first_missing
from learnable.models.prepare import Prepared, own_columns, prepare
from learnable.models.screening import scree, screen
from learnable.models.specs import Selection
from learnable.splits.folds import Fold
from learnable.splits.inner import forward_chaining, tuning_splits
from learnable.tasks.direction.settings import Direction

MAX_MISSING_SHARE = 0.5


def prepare_fold(
    features: pd.DataFrame, samples: pd.DataFrame, fold: Fold, spec: Selection, study: Direction
) -> Prepared:
    """Returns the fold, screened, scaled and selected. Days on which a feature is still warming up are left out."""
    # From here on, only this series' rows, so that the work does not grow with the number of others.
    rows = np.union1d(fold.train, fold.test)
    features = features.iloc[rows]
    samples = samples.iloc[rows]
    fold = Fold(rows.searchsorted(fold.train), rows.searchsorted(fold.test))

    own = own_columns(features, spec)
    needs_a_range = features.columns.str.endswith(NEED_A_RANGE) & ~features.columns.isin(own)
    features = features.loc[:, ~(needs_a_range & features.isna().all())]
    first_whole_day = features.notna().all(axis=1).to_numpy().argmax()
    if first_whole_day < fold.train[-1]:
        fold = fold._replace(test=fold.test[fold.test >= first_whole_day])
    _require_values(features, samples, fold)

    kept, tables = _screened(features.iloc[fold.train].dropna(), own, spec, study)
    features = features[kept]
    is_whole = features.iloc[fold.train].notna().all(axis=1).to_numpy()
    fold = fold._replace(train=fold.train[is_whole])

    days = samples[["label", "end", "label_end"]]

    def inner_splits(some: np.ndarray, count: int) -> list[Fold]:
        return forward_chaining(days.iloc[some], count, study.splits.gap)

    tuning = [] if spec.screened else tuning_splits(days.iloc[fold.train], study.splits.cv_splits, study.splits.gap)
    prepared = prepare(features, days["label"].to_numpy(), fold, tuning, inner_splits, spec)
    return prepared._replace(tables=tables, test_samples=rows[fold.test])


def _screened(
    train: pd.DataFrame, own: list[str], spec: Selection, study: Direction
) -> tuple[list[str], dict[str, pd.DataFrame]]:
    """Returns the columns that are kept, and the tables that say why."""
    assert spec.scaler
    if spec.screened:
        if not set(spec.screened) <= set(train):
            raise UserError("the shuffled bars give other columns.", setting="features")
        return list(spec.screened), {}
    exempt = [] if study.screening.own else own
    kept, tables = screen(train, study.screening.adf_level, study.screening.vif_limit, exempt)
    if "pca" in spec.name:
        tables["scree"] = scree(train[kept], spec.scaler)
    return kept, tables


def _require_values(features: pd.DataFrame, samples: pd.DataFrame, fold: Fold) -> None:
    """Refuses a feature that lacks a value on a test day, or on most training days."""
    train = features.iloc[fold.train]
    sparse = train.loc[:, train.isna().mean() > MAX_MISSING_SHARE]
    missing = {
        "a day to predict": first_missing(features.iloc[fold.test], samples.iloc[fold.test]),
        "most training days": first_missing(sparse, samples.iloc[fold.train]),
    }
    for days, where in missing.items():
        if where:
            raise UserError(
                f"a value is missing on {days}: {where}.",
                "Every day after a short warm-up needs a number. For a short table, narrow start and end.",
                setting="features",
            )
