"""Renames the columns that LightGBM or XGBoost would reject, such as `technical: sigma`, just before they see them."""

import copy
import re
from typing import Any, Self

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from learnable.models.boosters import REJECTED_IN_NAMES, library_of
from learnable.models.nesting import estimators_in

_STEP = "learnable_plain_names"


class PlainNames(BaseEstimator):
    """Puts `_` for each character that the pattern `rejected` matches. It takes any library's frames, and arrays."""

    def __init__(self, rejected: str) -> None:
        self.rejected = rejected

    def fit(self, X: Any, y: Any = None) -> Self:
        return self

    def transform(self, X: Any) -> Any:
        if not hasattr(X, "columns"):
            return X
        given = [str(name) for name in X.columns]
        names: list[str] = []
        for name in given:
            plain = re.sub(self.rejected, "_", name)
            while plain != name and (plain in given or plain in names):
                plain += "_"
            names.append(plain)
        renamed = copy.copy(X)
        renamed.columns = names
        return renamed


def with_plain_names(model: Any) -> Any:
    """Returns the model with a renaming step before the booster, if it is one, and before each that ends a pipeline.

    The steps before a booster still see the true names. Pipelines are changed in place.
    """
    if library_of(model) is not None:
        model = Pipeline([("booster", model)])
    for pipeline in [inner for inner in estimators_in(model) if isinstance(inner, Pipeline)]:
        *earlier, last = pipeline.steps
        library = library_of(last[1])
        if library is not None and _STEP not in pipeline.named_steps:
            pipeline.steps = [*earlier, (_STEP, PlainNames(REJECTED_IN_NAMES[library])), last]
    return model
