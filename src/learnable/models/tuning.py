"""Grid search and the final fit. Chooses as `GridSearchCV` does: best mean AUC, the first on a tie."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.model_selection import ParameterGrid

from learnable.errors import UserError
from learnable.models.fits import FoldFit, GridPoint
from learnable.models.importance import permutation_importance
from learnable.models.own import with_number_keys
from learnable.models.predicting import choose_cut, has_scores, scores_of
from learnable.models.prepare import Prepared
from learnable.specs import Fitting
from learnable.stats.ranks import auc, balanced_accuracy


def make_model(spec: Fitting) -> Any:
    model = spec.estimator(spec.seed)
    known = model.get_params()
    for section, names in {"params": spec.params, "grid": spec.grid}.items():
        for name in names:
            if name not in known:
                raise UserError(
                    f"models.{spec.name}.{section}.{name}: {type(model).__name__} has no such parameter. "
                    f"It takes: {', '.join(known)}."
                )
    return model.set_params(**with_number_keys(spec.params))


@contextmanager
def explained(spec: Fitting) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError) as error:
        cause = str(error).partition("Stack trace")[0].strip()
        raise UserError(f"models.{spec.name}: the fit failed. Check its params and grid. {cause}") from error


def tune_and_fit(prepared: Prepared, spec: Fitting) -> tuple[pd.DataFrame, FoldFit]:
    started = time.process_time()
    model, final = make_model(spec), prepared.final
    with explained(spec), config_context(assume_finite=True):
        grid = _search(model, spec, prepared)
        ranked = sorted(grid, key=lambda point: -round(point.merit, 12)) or [GridPoint({}, np.nan, np.nan, np.nan)]
        # A penalty that leaves no feature gives one score for every row, which no cut can part.
        for best in ranked:
            model.set_params(**best.params).fit(final.train, final.train_labels)
            seconds, scores = time.process_time() - started, scores_of(model, final)
            if np.ptp(scores.train):
                break
        cut = choose_cut(model, scores.train, final.train_labels, best.cv_auc)
        recalled, predicted = ((part > cut).astype(int) for part in scores)
        score = scores.test if has_scores(model) else np.nan
        importance = permutation_importance(model, prepared, spec.seed) if spec.importance and has_scores(model) else {}
    predictions = {"sample": prepared.test_samples, "label": final.test_labels, "score": score, "predicted": predicted}
    return pd.DataFrame(predictions), FoldFit(
        best=best,
        grid=grid,
        chosen=prepared.chosen,
        n_train=len(final.train),
        train_accuracy=float((recalled == final.train_labels).mean()),
        train_balanced_accuracy=balanced_accuracy(final.train_labels, recalled),
        fit_seconds=seconds,
        select_seconds=prepared.seconds,
        importance=importance,
        tables=prepared.tables,
    )


def _search(model: Any, spec: Fitting, prepared: Prepared) -> list[GridPoint]:
    if not prepared.tuning:
        return []
    grid, scored = list(ParameterGrid(with_number_keys(spec.grid))), has_scores(model)
    results = np.empty((len(grid), 3, len(prepared.tuning)))
    for number, split in enumerate(prepared.tuning):
        # The first split has validated every grid point.
        with config_context(skip_parameter_validation=number > 0):
            for point, scores in spec.grid_runner(model, grid, split):
                labels, predicted = split.test_labels, scores.test > (scores.train.mean() if scored else 0.5)
                ranking = auc(labels, scores.test) if scored else np.nan
                results[point, :, number] = ranking, (predicted == labels).mean(), balanced_accuracy(labels, predicted)
    return [GridPoint(point, *means.tolist()) for point, means in zip(grid, results.mean(axis=2), strict=True)]
