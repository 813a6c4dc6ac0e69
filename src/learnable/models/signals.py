"""A column that is judged as it is, with no model."""

import numpy as np
import pandas as pd

from learnable.models.fits import Fit, FoldFit
from learnable.splits.folds import Fold


def follow_signal(values: np.ndarray, labels: np.ndarray, folds: list[Fold], has_classes: bool) -> Fit:
    """Returns the signal's values as the predictions of the test rows on which it has one.

    With `has_classes`, it calls class 1 where it is above its own mean so far.
    """
    tested = [fold.test[~np.isnan(values[fold.test])] for fold in folds]
    samples = np.concatenate([np.empty(0, int), *tested])
    predictions = {
        "sample": samples,
        "fold": np.repeat(np.arange(len(folds)), [len(test) for test in tested]),
        "label": labels[samples],
        "score": values[samples],
    }
    if has_classes:
        calls = [_calls(values, fold, test) for fold, test in zip(folds, tested, strict=True)]
        predictions["predicted"] = np.concatenate([np.empty(0, int), *calls])
    return Fit(pd.DataFrame(predictions, copy=False), [FoldFit()] * len(folds))


def _calls(values: np.ndarray, fold: Fold, test: np.ndarray) -> np.ndarray:
    seen = np.sort(np.concatenate(fold))
    mean_so_far = pd.Series(values[seen]).expanding().mean().to_numpy()
    return (values[test] > mean_so_far[seen.searchsorted(test)]).astype(int)
