"""Regressions of ranked returns on ranked features."""

import time
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.errors import UserError
from learnable.models.building import Point, checked_grid, make_model
from learnable.models.fits import FoldFit, GridPoint
from learnable.models.inputs import Form, in_a_form_that_works
from learnable.models.predicting import checked_scores, fitted_on
from learnable.models.signals import UNFITTED
from learnable.models.specs import Fitting, Selection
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
    # Of the columns.
    names: list[str]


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
            raise UserError(
                "the first fit has too few dates to tune a grid on.", "Test fewer, or add dates.", setting="splits"
            )
    target = rank_within(end[train], label[train, None])[:, 0]
    test_rows = pd.DataFrame({"sample": fold.test, "label": label[fold.test]})
    return Prepared(ranked(train), target, tuning, ranked(fold.test), test_rows, list(features.columns))


def tune_and_fit(prepared: Prepared, spec: Fitting) -> tuple[pd.DataFrame, FoldFit]:
    """Returns the scores of the fold's test rows, and an account of the fit."""
    work = partial(_tune_and_fit, prepared, spec, checked_grid(spec))
    return in_a_form_that_works(work, spec.own, f"models.{spec.name}", prepared.names)


def _tune_and_fit(prepared: Prepared, spec: Fitting, grid: list[Point], form: Form) -> tuple[pd.DataFrame, FoldFit]:
    started = time.thread_time()

    def scores_at(point: Point, train: slice, test: np.ndarray) -> np.ndarray:
        model = make_model(spec, point)
        model = fitted_on(model, prepared.train[train], prepared.target[train], prepared.names, form)
        return checked_scores(model.predict(form.of(test, prepared.names)), len(test))

    def merit(tuning: Fold, point: Point) -> float:
        """How well the point's predictions go with the ranked returns of the last training dates."""
        later = slice(tuning.test[0], None)
        scores = scores_at(point, slice(len(tuning.train)), prepared.train[later])
        if not np.ptp(scores):
            return 0.0
        return float(np.corrcoef(scores, prepared.target[later])[0, 1])

    best = max(grid, key=partial(merit, prepared.tuning)) if prepared.tuning else {}
    predictions = prepared.test_rows.assign(score=scores_at(best, slice(None), prepared.test))
    return predictions, UNFITTED._replace(
        best=GridPoint(best, np.nan, np.nan, np.nan),
        n_train=len(prepared.train),
        fit_seconds=time.thread_time() - started,
    )
