"""A fitted scaler and selector, and the names of the columns that they give."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse
from sklearn import config_context, get_config

from learnable.models.failures import explained
from learnable.models.inputs import Form


class Transformer(NamedTuple):
    scaler: Any
    # The names of the columns that the scaler gives.
    scaled_names: list[str]
    selector: Any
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
        if isinstance(self.scaler, str):
            return values
        with config_context(transform_output="default"):
            return self.scaler.transform(values)

    def select(self, scaled: np.ndarray) -> np.ndarray:
        if isinstance(self.selector, str):
            return scaled
        with config_context(transform_output=self.output):
            return _as_array(self.selector.transform(self.form.of(scaled, self.scaled_names)), len(scaled))


class Fitted(NamedTuple):
    transformer: Transformer
    # The training rows as a model is given them, and the name of each column.
    values: np.ndarray
    names: list[str]


def fit_transformer(
    scaler: Any, selector: Any, values: np.ndarray, labels: np.ndarray, names: list[str], form: Form, setting: str
) -> Fitted:
    """Returns the two steps, fitted, and what they make of these rows. `names` are in the order of the scaler's."""
    if not isinstance(scaler, str):
        with config_context(transform_output="default"):
            values = scaler.fit_transform(values)
    selector = form.ready(selector)
    transformer = Transformer(scaler, names, selector, form, get_config()["transform_output"], setting)
    if isinstance(selector, str):
        return Fitted(transformer, values, names)
    if hasattr(selector, "fit_transform"):
        output = selector.fit_transform(form.of(values, names), labels.copy())
    else:
        selector.fit(form.of(values, names), labels.copy())
        output = selector.transform(form.of(values, names))
    selected = _as_array(output, len(values))
    return Fitted(transformer, selected, _names_given(transformer, output, selected.shape[1]))


def _as_array(output: Any, rows: int) -> np.ndarray:
    """A selector may return an array, a sparse matrix, or a frame of pandas or polars."""
    values = output.toarray() if issparse(output) else np.asarray(output)
    if values.ndim != 2 or len(values) != rows:
        raise ValueError(f"Given {rows:,} rows, it must return a table of as many, not the shape {values.shape}.")
    return values if values.dtype.kind == "f" else values.astype(float)


def _names_given(transformer: Transformer, output: Any, width: int) -> list[str]:
    """The first of these that names every column: the frame's own names, the selector's account, and numbers."""
    candidates: list[Sequence[Any]] = []
    if transformer.form is Form.FRAMES and hasattr(output, "columns"):
        candidates.append(list(output.columns))
    elif hasattr(transformer.selector, "get_support"):
        candidates.append(np.array(transformer.scaled_names, object)[transformer.selector.get_support()].tolist())
    if transformer.form is not Form.SHARED:
        candidates.append(_declared_names(transformer))
    for names in candidates:
        if all(isinstance(name, str) for name in names) and len(set(names)) == len(names) == width:
            return [str(name) for name in names]
    return [f"component {number}" for number in range(1, width + 1)]


def _declared_names(transformer: Transformer) -> list[str]:
    try:
        return list(transformer.selector.get_feature_names_out(np.array(transformer.scaled_names, object)))
    # A transformer need not name its output, nor need each step of a pipeline.
    except (AttributeError, TypeError, ValueError):
        return []
