"""The grid search and the final fit, for any target. The best mean score wins, and the first on a tie."""

import time
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import BaseEstimator

from learnable.models.best_past import BestPast
from learnable.models.building import checked_grid, make_model
from learnable.models.fits import FoldFit, GridPoint
from learnable.models.inputs import Form, in_a_form_that_works
from learnable.models.predicting import GridResults, Scores, fit_each, fitted_on
from learnable.models.prepare import Prepared, Split
from learnable.models.specs import Fitting, Point
from learnable.models.targets import TARGETS


class _FinalFit(NamedTuple):
    point: GridPoint
    model: BaseEstimator
    scores: Scores


def tune_and_fit(prepared: Prepared, spec: Fitting) -> tuple[pd.DataFrame, FoldFit]:
    """Returns the predictions for the fold's test rows, and an account of the fit."""
    work = partial(_tune_and_fit, prepared, spec, checked_grid(spec))
    return in_a_form_that_works(work, spec.own, f"models.{spec.name}", prepared.final.names)


def fit_at(prepared: Prepared, spec: Fitting, point: GridPoint) -> pd.DataFrame:
    """Returns the predictions for the fold's test rows, from a fit at this point of the grid and no search."""

    def work(form: Form) -> pd.DataFrame:
        return _predictions(prepared, spec, _fit_the_best(spec, [point], prepared.final, form))[0]

    return in_a_form_that_works(work, spec.own, f"models.{spec.name}", prepared.final.names)


def _predictions(prepared: Prepared, spec: Fitting, fit: _FinalFit) -> tuple[pd.DataFrame, dict[str, float]]:
    """Returns the predictions for the test rows, and how well the model did on its training rows."""
    final = prepared.final
    columns, train_scores = TARGETS[spec.kind].predictions(fit.model, fit.scores, final, fit.point)
    return pd.DataFrame({"sample": prepared.test_samples, "label": final.test_labels, **columns}), train_scores


def _tune_and_fit(prepared: Prepared, spec: Fitting, grid: list[Point], form: Form) -> tuple[pd.DataFrame, FoldFit]:
    target = TARGETS[spec.kind]
    final = prepared.final
    # Of this thread, since folds may be fitted side by side.
    started = time.thread_time()
    searched = _search(spec, grid, prepared.tuning, form)
    fit = _fit_the_best(spec, searched, final, form)
    seconds = time.thread_time() - started
    predictions, train_scores = _predictions(prepared, spec, fit)
    return predictions, FoldFit(
        best=fit.point,
        grid=searched,
        screened=list(prepared.untransformed_test.columns),
        chosen=fit.model.picks(final.names) if isinstance(fit.model, BestPast) else final.names,
        n_train=len(final.train),
        train_scores=train_scores,
        fit_seconds=seconds,
        select_seconds=prepared.seconds,
        importance=target.importance(fit.model, prepared, form, spec.seed) if spec.importance else {},
        tables=prepared.tables,
    )


def _search(spec: Fitting, grid: list[Point], splits: list[Split], form: Form) -> list[GridPoint]:
    """Returns each grid point with its mean scores over the splits."""
    if not splits:
        return []
    target = TARGETS[spec.kind]
    model = make_model(spec)
    results: list[list[dict[str, float]]] = [[] for _ in grid]
    for number, split in enumerate(splits):
        # The first split has validated every grid point.
        with config_context(skip_parameter_validation=number > 0):
            for position, scores in _fit_grid(spec, model, grid, split, form):
                results[position].append(target.cv_scores(model, scores, split))
    return [GridPoint(point, _means(by_split)) for point, by_split in zip(grid, results, strict=True)]


def _fit_grid(spec: Fitting, model: BaseEstimator, grid: list[Point], split: Split, form: Form) -> GridResults:
    if spec.shares_kernels:
        from learnable.models.kernels import share_kernels

        return share_kernels(model, grid, split, form)
    return fit_each(model, grid, split, form, TARGETS[spec.kind].scores)


def _means(by_split: list[dict[str, float]]) -> dict[str, float]:
    return {name: float(np.mean([scores[name] for scores in by_split])) for name in by_split[0]}


def _fit_the_best(spec: Fitting, searched: list[GridPoint], final: Split, form: Form) -> _FinalFit:
    target = TARGETS[spec.kind]
    best_first = sorted(searched, key=lambda point: -point.merit)
    for point in best_first or [GridPoint({})]:
        model = fitted_on(make_model(spec, point.params), final, form)
        scores = target.scores(model, final, form)
        if not target.is_useless(scores):
            break
    return _FinalFit(point, model, scores)
