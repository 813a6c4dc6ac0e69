"""The form in which an estimator is given its features."""

from collections.abc import Callable, Sequence
from enum import Enum, auto

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import BaseEstimator

from learnable.core.errors import UserError, listing
from learnable.models.failures import FAILURES, described, explained
from learnable.models.plain_names import with_plain_names


class Form(Enum):
    # The arrays themselves, for the built-in estimators.
    SHARED = auto()
    # Copies, since a user's estimator may write to what it is given.
    FRAMES = auto()
    ARRAYS = auto()

    def of(self, values: np.ndarray, names: Sequence[str]) -> np.ndarray | pd.DataFrame:
        """Returns the features in this form."""
        if self is Form.SHARED:
            return values
        copied = values.copy(order="K")
        if self is Form.ARRAYS:
            return copied
        return pd.DataFrame(copied, columns=list(names), copy=False)

    def ready(self, estimator: BaseEstimator) -> BaseEstimator:
        """Returns the unfitted estimator, able to take this form."""
        return with_plain_names(estimator) if self is Form.FRAMES else estimator


def in_a_form_that_works[T](work: Callable[[Form], T], own: bool, setting: str, names: Sequence[str]) -> T:
    """Returns the result of the work, which builds, fits and uses estimators. Any failure is a UserError.

    A user's estimator is given frames. Nothing says beforehand whether it needs arrays, as one that takes `X[:, 0]`
    does, and that may show only when it predicts. So if it fails, all the work is done again on arrays.
    """
    if not own:
        # The features are known to be finite, and checking that costs more than the small fits do.
        with explained(setting), config_context(transform_output="default", assume_finite=True):
            return work(Form.SHARED)
    try:
        return work(Form.FRAMES)
    except UserError:
        raise
    except FAILURES as error:
        on_frames = error
    try:
        with config_context(transform_output="default"):
            return work(Form.ARRAYS)
    except UserError:
        raise
    except FAILURES as on_arrays:
        problem = f"the fit failed with {described(on_frames)}"
        if described(on_arrays) != described(on_frames):
            problem += f" Given arrays in place of frames, it failed with {described(on_arrays)}"
        advice = f"Check its code and its parameters. It was given the columns {listing(names)}."
        raise UserError(problem, advice, setting=setting) from on_frames
