"""Scales and selects once for each split, so that every model and grid point can share the result."""

import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.pipeline import Pipeline

from learnable.errors import UserError
from learnable.models.scaling import binary_columns, make_scaler
from learnable.models.selectors import Training
from learnable.specs import Selection
from learnable.splits.folds import Fold


class Split(NamedTuple):
    train: np.ndarray
    train_labels: np.ndarray
    test: np.ndarray
    test_labels: np.ndarray


class Prepared(NamedTuple):
    """One fold, ready for any model."""

    tuning: list[Split]
    final: Split
    test_samples: np.ndarray
    untransformed_test: pd.DataFrame
    transformer: Pipeline
    chosen: list[str]
    seconds: float
    tables: Mapping[str, pd.DataFrame] = {}


def prepare(
    features: pd.DataFrame,
    labels: np.ndarray,
    fold: Fold,
    tuning: list[Fold],
    inner_splits: Callable[[np.ndarray, int], list[Fold]],
    spec: Selection,
) -> Prepared:
    """`tuning` holds positions in `fold.train`; `inner_splits(rows, count)` splits rows for a selector."""
    started = time.process_time()
    values = features.to_numpy()
    binary = binary_columns(values[fold.train])
    order = np.argsort(binary, kind="stable") if spec.scaler else np.arange(len(binary))

    def transform(train: np.ndarray, test: np.ndarray) -> tuple[Split, Pipeline]:
        training = Training(len(train), binary[order], lambda count: inner_splits(train, count), spec.seed)
        pipeline = Pipeline(
            [
                ("scale", make_scaler(binary, spec.scaler)),
                ("select", spec.selector(training)),
            ]
        )
        try:
            fitted = pipeline.fit_transform(values[train], labels[train])
        except (ValueError, TypeError) as error:
            raise UserError(f"selectors.{spec.name}: the fit failed. Check its params. {error}") from error
        return Split(fitted, labels[train], pipeline.transform(values[test]), labels[test]), pipeline

    # The features are known to be finite, and these checks cost more than the small fits do.
    with config_context(assume_finite=True, skip_parameter_validation="estimator" not in spec.selector.args):
        final, transformer = transform(*fold)
        splits = [transform(fold.train[train], fold.train[test])[0] for train, test in tuning]
    chosen = _chosen(transformer["select"], features.columns[order], final.train.shape[1])
    seconds = time.process_time() - started
    return Prepared(splits, final, fold.test, features.iloc[fold.test], transformer, chosen, seconds)


def _chosen(selector: Any, names: pd.Index, width: int) -> list[str]:
    if isinstance(selector, str):
        return list(names)
    if hasattr(selector, "get_support"):
        return list(names[selector.get_support()])
    return [f"component {number}" for number in range(1, width + 1)]
