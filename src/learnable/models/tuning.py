"""Grid search and the final fit. Chooses as `GridSearchCV` does: best mean AUC, the first on a tie."""

import time
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.model_selection import ParameterGrid

from learnable.errors import UserError
from learnable.loading import load
from learnable.models.own import with_number_keys
from learnable.models.predicting import fit_each, scores_and_classes
from learnable.models.prepare import Prepared
from learnable.stats.metrics import auc, balanced_accuracy


class Fitted(NamedTuple):
    model: Any
    predictions: pd.DataFrame
    details: dict[str, Any]


def make_model(spec: dict[str, Any], seed: int) -> Any:
    model = load(spec["target"])(seed, **spec["args"])
    known = model.get_params()
    for section in ("params", "grid"):
        for name in spec[section]:
            if name not in known:
                raise UserError(
                    f"models.{spec['name']}.{section}.{name}: {type(model).__name__} has no such parameter. "
                    f"It takes: {', '.join(known)}."
                )
    return model.set_params(**with_number_keys(spec["params"]))


def tune_and_fit(prepared: Prepared, spec: dict[str, Any], seed: int) -> Fitted:
    started = time.process_time()
    model, final = make_model(spec, seed), prepared.final
    try:
        with config_context(assume_finite=True):
            grid = _search(model, spec, prepared)
            best: dict[str, Any] = max(grid, key=lambda point: round(point["cv_auc"], 12), default={"params": {}})
            model.set_params(**best["params"]).fit(final.train, final.train_labels)
            seconds = time.process_time() - started
            score, predicted = scores_and_classes(model, final.test)
            _, recalled = scores_and_classes(model, final.train)
    except (ValueError, TypeError) as error:
        cause = str(error).partition("Stack trace")[0].strip()
        raise UserError(f"models.{spec['name']}: the fit failed. Check its params and grid. {cause}") from error
    predictions = pd.DataFrame(
        {"sample": prepared.test_samples, "label": final.test_labels, "score": score, "predicted": predicted}
    )
    details = best | {
        "grid": grid,
        "chosen": prepared.chosen,
        "n_train": len(final.train),
        "train_accuracy": float((recalled == final.train_labels).mean()),
        "train_balanced_accuracy": balanced_accuracy(final.train_labels, recalled),
        "fit_seconds": seconds,
        "select_seconds": prepared.seconds,
    }
    return Fitted(model, predictions, details)


def _search(model: Any, spec: dict[str, Any], prepared: Prepared) -> list[dict[str, Any]]:
    if not prepared.tuning:
        return []
    grid = list(ParameterGrid(with_number_keys(spec["grid"])))
    runner = load(spec["grid_runner"]) if spec["grid_runner"] else fit_each
    results = np.empty((len(grid), 2, len(prepared.tuning)))
    for number, split in enumerate(prepared.tuning):
        # The first split has validated every grid point.
        with config_context(skip_parameter_validation=number > 0):
            for point, (score, predicted) in runner(model, grid, split):
                results[point, :, number] = (
                    auc(split.test_labels, score),
                    (predicted == split.test_labels).mean(),
                )
    return [
        {"params": point, "cv_auc": float(cv_auc), "cv_accuracy": float(cv_accuracy)}
        for point, (cv_auc, cv_accuracy) in zip(grid, results.mean(axis=2), strict=True)
    ]
