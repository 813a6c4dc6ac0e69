"""A fitted scaler and selector, and the names of the columns that they give."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import issparse
from sklearn import config_context, get_config
from sklearn.base import BaseEstimator

from learnable.models.failures import explained
from learnable.models.inputs import Form


class Transformer(NamedTuple):
    """Scales, then selects. Either step may be None, which leaves the columns as they are."""

    scaler: BaseEstimator | None
    # The names of the columns that the scaler gives.
    scaled_names: list[str]
    selector: BaseEstimator | None
    form: Form
    # scikit-learn's `transform_output` when the selector was fitted. Another job, without it, may use the selector.
    output: str
    # Where the config defines the selector.
    setting: str

    def transform(self, values: np.ndarray) -> np.ndarray:
        """Returns the rows as a model is given them."""
        with explained(self.setting):
            return self.select(self.scale(values))

    def scale(self, values: np.ndarray) -> np.ndarray:
        """Returns the rows, scaled."""
        if self.scaler is None:
            return values
        with config_context(transform_output="default"):
            return self.scaler.transform(values)

    def select(self, scaled: np.ndarray) -> np.ndarray:
        """Returns what the selector makes of scaled rows."""
        if self.selector is None:
            return scaled
        with config_context(transform_output=self.output):
            output = self.selector.transform(self.form.of(scaled, self.scaled_names))
            return _as_array(output, len(scaled))


class Fitted(NamedTuple):
    transformer: Transformer
    # The training rows as a model is given them, and the name of each column.
    values: np.ndarray
    names: list[str]


def fit_transformer(
    scaler: BaseEstimator | None,
    selector: BaseEstimator | None,
    values: np.ndarray,
    labels: np.ndarray,
    names: list[str],
    form: Form,
    setting: str,
) -> Fitted:
    """Returns the two steps, fitted, and what they make of these rows. `names` are in the order of the scaler's."""
    if scaler is not None:
        with config_context(transform_output="default"):
            values = scaler.fit_transform(values)
    if selector is not None:
        selector = form.ready(selector)
    transformer = Transformer(scaler, names, selector, form, get_config()["transform_output"], setting)
    if selector is None:
        return Fitted(transformer, values, names)
    if hasattr(selector, "fit_transform"):
        output = selector.fit_transform(form.of(values, names), labels.copy())
    else:
        selector.fit(form.of(values, names), labels.copy())
        output = selector.transform(form.of(values, names))
    selected = _as_array(output, len(values))
    return Fitted(transformer, selected, _output_names(selector, names, form, output, selected.shape[1]))


def _as_array(output: object, rows: int) -> np.ndarray:
    """Returns a selector's output as floats. It may be an array, a sparse matrix, or a frame of pandas or polars."""
    if issparse(output) and hasattr(output, "toarray"):
        output = output.toarray()
    values = np.asarray(output)
    if values.ndim != 2 or len(values) != rows:
        raise ValueError(f"Given {rows:,} rows, it must return a table of as many, not the shape {values.shape}.")
    return values if values.dtype.kind == "f" else values.astype(float)


def _output_names(selector: BaseEstimator, given: list[str], form: Form, output: object, width: int) -> list[str]:
    """Returns the first of these that names every column: the frame's names, the selector's account, and numbers."""
    candidates: list[Sequence[object]] = []
    if form is Form.FRAMES and hasattr(output, "columns"):
        candidates.append(list(output.columns))
    elif hasattr(selector, "get_support"):
        candidates.append(np.array(given, object)[selector.get_support()].tolist())
    if form is not Form.SHARED:
        candidates.append(_declared_names(selector, given))
    for names in candidates:
        if all(isinstance(name, str) for name in names) and len(set(names)) == len(names) == width:
            return [str(name) for name in names]
    return [f"component {number}" for number in range(1, width + 1)]


def _declared_names(selector: BaseEstimator, given: list[str]) -> list[str]:
    """Returns the names that the selector says it gives, if any."""
    try:
        return list(selector.get_feature_names_out(np.array(given, object)))
    # A transformer need not name its output, nor need each step of a pipeline.
    except AttributeError, TypeError, ValueError:
        return []
