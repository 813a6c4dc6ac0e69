"""Regressions of ranked returns on ranked features."""

import time
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from learnable.errors import UserError
from learnable.models.fits import FoldFit, GridPoint
from learnable.models.signals import UNFITTED
from learnable.models.tuning import explained, make_model
from learnable.specs import Fitting, Selection
from learnable.splits.folds import Fold
from learnable.splits.panel import before
from learnable.stats.cross_sections import rank_within

# The last share of a fit's training dates, on which a grid is searched.
TUNING_SHARE = 0.25


class Prepared(NamedTuple):
    train: np.ndarray
    target: np.ndarray
    # Positions among the training rows; None if there is no grid.
    tuning: Fold | None
    test: np.ndarray
    test_rows: pd.DataFrame


def prepare_fold(features: pd.DataFrame, samples: pd.DataFrame, fold: Fold, spec: Selection) -> Prepared:
    """A missing feature takes the middle rank. A stock that was not bought has no target to learn from."""
    end, label = samples["end"].to_numpy(), samples["label"].to_numpy()

    def ranked(rows: np.ndarray) -> np.ndarray:
        values = features.iloc[rows[0] : rows[-1] + 1].to_numpy(copy=False)
        # A set of several columns comes ranked.
        if features.shape[1] == 1 or len(spec.parts) > 1:
            values = rank_within(end[rows[0] : rows[-1] + 1], values)
        values = values[rows - rows[0]]
        np.copyto(values, 0, where=np.isnan(values))
        return values

    train, tuning = fold.train[~np.isnan(label[fold.train])], None
    if spec.tuned:
        known = samples[["end", "label_end"]].iloc[train]
        tuning = before(known, end[train].searchsorted(end[train[int((1 - TUNING_SHARE) * len(train))]]), len(train))
        if not len(tuning.train):
            raise UserError("splits: the first fit has too few dates to tune a grid on. Test fewer, or add dates.")
    target = rank_within(end[train], label[train, None])[:, 0]
    test_rows = pd.DataFrame({"sample": fold.test, "label": label[fold.test]})
    return Prepared(ranked(train), target, tuning, ranked(fold.test), test_rows)


def tune_and_fit(prepared: Prepared, spec: Fitting) -> tuple[pd.DataFrame, FoldFit]:
    """Chooses the grid point whose predictions go best with the ranked returns of the last training dates."""
    started, model, (train, target, tuning, test, rows) = time.thread_time(), make_model(spec), prepared
    with explained(spec), config_context(assume_finite=True):
        params = {}
        if tuning:
            earlier, later = slice(len(tuning.train)), slice(tuning.test[0], None)

            def merit(point: dict[str, object]) -> float:
                scores = clone(model).set_params(**point).fit(train[earlier], target[earlier]).predict(train[later])
                return float(np.corrcoef(scores.ravel(), target[later])[0, 1]) if np.ptp(scores) else 0.0

            params = max(ParameterGrid(spec.grid), key=merit)
        scores = np.asarray(model.set_params(**params).fit(train, target).predict(test), float).ravel()
        if not np.isfinite(scores).all():
            raise ValueError("Its scores are not all finite.")
    best, seconds = GridPoint(params, np.nan, np.nan, np.nan), time.thread_time() - started
    return rows.assign(score=scores), UNFITTED._replace(best=best, n_train=len(train), fit_seconds=seconds)
