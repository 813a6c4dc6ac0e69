"""Scales and selects once for each split, so that every model and grid point can share the result."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import BaseEstimator

from learnable.models.inputs import Form, in_a_form_that_works
from learnable.models.own import own_selector
from learnable.models.scaling import binary_columns, make_scaler
from learnable.models.selectors import Training
from learnable.models.specs import Selection
from learnable.models.transforming import Transformer, fit_transformer
from learnable.splits.folds import Fold
from learnable.usercode.loading import Code


class Split(NamedTuple):
    train: np.ndarray
    train_labels: np.ndarray
    test: np.ndarray
    test_labels: np.ndarray
    # Of the columns. A selector may choose others in each split.
    names: list[str]


class Prepared(NamedTuple):
    """One fold, ready for any model."""

    tuning: list[Split]
    final: Split
    test_samples: np.ndarray
    untransformed_test: pd.DataFrame
    transformer: Transformer
    seconds: float
    tables: Mapping[str, pd.DataFrame] = {}


def own_columns(features: pd.DataFrame, spec: Selection) -> list[str]:
    """Returns the columns from the user's functions and tables. In joined sets, each is named `set: column`."""
    if len(spec.parts) == 1:
        return list(features.columns) if spec.own_parts else []
    return [name for name in features.columns if name.partition(": ")[0] in spec.own_parts]


def as_they_are(tuning: list[Split], final: Split, test_samples: np.ndarray) -> Prepared:
    """Returns a fold whose features need no scaling or selecting."""
    untransformed = pd.DataFrame(final.test, columns=final.names, copy=False)
    nothing = Transformer(None, final.names, None, Form.SHARED, "default", "")
    return Prepared(tuning, final, test_samples, untransformed, nothing, seconds=0.0)


def _new_selector(spec: Selection, training: Training) -> BaseEstimator | None:
    if isinstance(spec.selector, Code):
        return own_selector(training, spec.selector, spec.name)
    return spec.selector(training)


def prepare(
    features: pd.DataFrame,
    labels: np.ndarray,
    fold: Fold,
    tuning: list[Fold],
    inner_splits: Callable[[np.ndarray, int], list[Fold]],
    spec: Selection,
) -> Prepared:
    """Returns the fold and its tuning splits, scaled and selected.

    `tuning` holds positions in `fold.train`; `inner_splits(rows, count)` splits rows for a selector.
    """
    started = time.process_time()
    setting = f"selectors.{spec.name}"
    values = features.to_numpy()
    binary = binary_columns(values[fold.train])
    if spec.own_parts:
        # A user's constant 0 or 1, such as a window's first value, is no flag and keeps its place.
        constant = np.ptp(values[fold.train], axis=0) == 0
        binary &= ~(constant & features.columns.isin(own_columns(features, spec)))
    # The scaler puts the binary columns last.
    order = np.argsort(binary, kind="stable") if spec.scaler else np.arange(len(binary))
    names = [str(name) for name in features.columns[order]]

    def prepare_split(train: np.ndarray, test: np.ndarray, form: Form) -> tuple[Split, Transformer]:
        selector = _new_selector(spec, Training(len(train), binary[order], partial(inner_splits, train), spec.seed))
        scaler = make_scaler(binary, spec.scaler)
        # Validating our own parameters costs more than the small fits do.
        with config_context(skip_parameter_validation=not spec.own_selector):
            fitted = fit_transformer(scaler, selector, values[train], labels[train], names, form, setting)
            tested = fitted.transformer.select(fitted.transformer.scale(values[test]))
        return Split(fitted.values, labels[train], tested, labels[test], fitted.names), fitted.transformer

    def prepare_all(form: Form) -> Prepared:
        final, transformer = prepare_split(fold.train, fold.test, form)
        splits = [prepare_split(fold.train[train], fold.train[test], form)[0] for train, test in tuning]
        seconds = time.process_time() - started
        return Prepared(splits, final, fold.test, features.iloc[fold.test], transformer, seconds)

    return in_a_form_that_works(prepare_all, spec.own_selector, setting, names)
