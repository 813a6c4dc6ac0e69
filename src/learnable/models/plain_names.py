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

    def fit(self, X: object, y: object = None) -> Self:
        return self

    def transform(self, X: Any) -> object:
        """Returns the frame with its columns renamed. It comes from the user's own step, so may be of any type."""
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


def with_plain_names(model: BaseEstimator) -> BaseEstimator:
    """Returns the model with a renaming step before each booster: alone, ending a pipeline, or in an ensemble.

    The steps before a booster still see the true names. Pipelines and ensembles are changed in place.
    """
    # Imported here, since a built-in model's job has no need of it.
    from sklearn.ensemble import StackingClassifier, StackingRegressor, VotingClassifier, VotingRegressor

    model = _as_pipeline(model)
    for inner in list(estimators_in(model)):
        if isinstance(inner, VotingClassifier | VotingRegressor | StackingClassifier | StackingRegressor):
            inner.estimators = [(name, _as_pipeline(member)) for name, member in inner.estimators]
    for inner in list(estimators_in(model)):
        if isinstance(inner, Pipeline) and _STEP not in inner.named_steps:
            *earlier, last = inner.steps
            if library := library_of(last[1]):
                inner.steps = [*earlier, (_STEP, PlainNames(REJECTED_IN_NAMES[library])), last]
    return model


def _as_pipeline(estimator: BaseEstimator) -> BaseEstimator:
    """Returns a booster as a pipeline of one step, and anything else as it is."""
    if library_of(estimator) is None:
        return estimator
    return Pipeline([("booster", estimator)])
