"""Gets a fold of a ranking ready for a regression of ranked returns on ranked features."""

import numpy as np
import pandas as pd

from learnable.models.prepare import Prepared, Split, as_they_are
from learnable.models.specs import Selection
from learnable.splits.folds import Fold
from learnable.splits.inner import last_dates
from learnable.stats.cross_sections import rank_within


def prepare_fold(features: pd.DataFrame, samples: pd.DataFrame, fold: Fold, spec: Selection) -> Prepared:
    """Returns the fold, and if the model has a grid one split to tune it on."""
    dates = samples["row"].to_numpy()
    returns = samples["label"].to_numpy()
    # A stock that was not bought has no return to learn from.
    train = fold.train[~np.isnan(returns[fold.train])]
    # One set of several columns comes ranked.
    is_ranked = features.shape[1] > 1 and len(spec.parts) == 1
    final = Split(
        train=_ranks(features, dates, train, is_ranked),
        train_labels=rank_within(dates[train], returns[train, None])[:, 0],
        test=_ranks(features, dates, fold.test, is_ranked),
        test_labels=returns[fold.test],
        names=list(features.columns),
    )
    tuning = []
    if spec.tuned:
        split = last_dates(samples[["end", "label_end"]].iloc[train])
        # Slices, so that the rows are not copied.
        earlier = slice(len(split.train))
        later = slice(split.test[0], None)
        values, target = final.train, final.train_labels
        tuning.append(Split(values[earlier], target[earlier], values[later], target[later], final.names))
    return as_they_are(tuning, final, fold.test)


def _ranks(features: pd.DataFrame, dates: np.ndarray, wanted: np.ndarray, is_ranked: bool) -> np.ndarray:
    """Returns the wanted samples' features, ranked within each date. A missing one takes the middle rank."""
    span = slice(wanted[0], wanted[-1] + 1)
    values = features.iloc[span].to_numpy(copy=False)
    if not is_ranked:
        values = rank_within(dates[span], values)
    values = values[wanted - wanted[0]]
    np.copyto(values, 0, where=np.isnan(values))
    return values
