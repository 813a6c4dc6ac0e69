"""Grid search and the final fit. Chooses as `GridSearchCV` does: best mean AUC, the first on a tie."""

import time
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import config_context

from learnable.models.building import Point, checked_grid, make_model
from learnable.models.fits import FoldFit, GridPoint
from learnable.models.importance import permutation_importance
from learnable.models.inputs import Form, in_a_form_that_works
from learnable.models.predicting import Scores, choose_cut, fitted_on, has_scores, scores_of
from learnable.models.prepare import Prepared, Split
from learnable.models.specs import Fitting
from learnable.stats.ranks import auc, balanced_accuracy


class _FinalFit(NamedTuple):
    point: GridPoint
    model: Any
    scores: Scores


def tune_and_fit(prepared: Prepared, spec: Fitting) -> tuple[pd.DataFrame, FoldFit]:
    """Returns the predictions for the fold's test rows, and an account of the fit."""
    work = partial(_tune_and_fit, prepared, spec, checked_grid(spec))
    return in_a_form_that_works(work, spec.own, f"models.{spec.name}", prepared.final.names)


def _tune_and_fit(prepared: Prepared, spec: Fitting, grid: list[Point], form: Form) -> tuple[pd.DataFrame, FoldFit]:
    started = time.process_time()
    final = prepared.final
    searched = _search(spec, grid, prepared.tuning, form)
    best, model, scores = _fit_the_best(spec, searched, final, form)
    seconds = time.process_time() - started

    cut = choose_cut(model, scores.train, final.train_labels, best.cv_auc)
    recalled = (scores.train > cut).astype(int)
    predictions = {
        "sample": prepared.test_samples,
        "label": final.test_labels,
        "score": scores.test if has_scores(model) else np.nan,
        "predicted": (scores.test > cut).astype(int),
    }
    importance = {}
    if spec.importance and has_scores(model):
        importance = permutation_importance(model, prepared, form, spec.seed)
    return pd.DataFrame(predictions), FoldFit(
        best=best,
        grid=searched,
        chosen=final.names,
        n_train=len(final.train),
        train_accuracy=float((recalled == final.train_labels).mean()),
        train_balanced_accuracy=balanced_accuracy(final.train_labels, recalled),
        fit_seconds=seconds,
        select_seconds=prepared.seconds,
        importance=importance,
        tables=prepared.tables,
    )


def _fit_the_best(spec: Fitting, searched: list[GridPoint], final: Split, form: Form) -> _FinalFit:
    ranked = sorted(searched, key=lambda point: -round(point.merit, 12))
    for point in ranked or [GridPoint({}, np.nan, np.nan, np.nan)]:
        model = fitted_on(make_model(spec, point.params), final.train, final.train_labels, final.names, form)
        scores = scores_of(model, final, form)
        # A penalty that leaves no feature gives one score for every row, which no cut can part.
        if np.ptp(scores.train):
            break
    return _FinalFit(point, model, scores)


def _search(spec: Fitting, grid: list[Point], splits: list[Split], form: Form) -> list[GridPoint]:
    """Each grid point with its mean scores over the splits."""
    if not splits:
        return []
    model = make_model(spec)
    scored = has_scores(model)
    results = np.empty((len(grid), 3, len(splits)))
    for number, split in enumerate(splits):
        labels = split.test_labels
        # The first split has validated every grid point.
        with config_context(skip_parameter_validation=number > 0):
            for point, scores in spec.grid_runner(model, grid, split, form):
                predicted = scores.test > (scores.train.mean() if scored else 0.5)
                ranking = auc(labels, scores.test) if scored else np.nan
                results[point, :, number] = ranking, (predicted == labels).mean(), balanced_accuracy(labels, predicted)
    return [GridPoint(point, *means.tolist()) for point, means in zip(grid, results.mean(axis=2), strict=True)]
