"""A column that is judged as it is, with no model."""

import numpy as np
import pandas as pd

from learnable.models.fits import Fit, FoldFit
from learnable.splits.folds import Fold

# It begins the name of each column of scores, where a feature set of several columns is followed.
_OF_COLUMN = "score: "


def follow_signal(values: np.ndarray, labels: np.ndarray, folds: list[Fold], has_classes: bool) -> Fit:
    """Returns the signal's values as the predictions of the test rows on which it has one."""
    predictions = pd.DataFrame(signal_columns(values, folds, has_classes), copy=False)
    predictions.insert(2, "label", labels[predictions["sample"]])
    return Fit(predictions, [FoldFit()] * len(folds))


def signal_columns(values: np.ndarray, folds: list[Fold], has_classes: bool) -> dict[str, np.ndarray]:
    """Returns the columns of those predictions. With `has_classes`, it calls 1 where it is above its mean so far."""
    tested = [fold.test[~np.isnan(values[fold.test])] for fold in folds]
    columns = _sample_and_fold(tested)
    columns["score"] = values[columns["sample"]]
    if has_classes:
        calls = [_calls(values, fold, test) for fold, test in zip(folds, tested, strict=True)]
        columns["predicted"] = np.concatenate([np.empty(0, int), *calls])
    return columns


def _sample_and_fold(tested: list[np.ndarray]) -> dict[str, np.ndarray]:
    return {
        "sample": np.concatenate([np.empty(0, int), *tested]),
        "fold": np.repeat(np.arange(len(tested)), [len(test) for test in tested]),
    }


def _calls(values: np.ndarray, fold: Fold, test: np.ndarray) -> np.ndarray:
    seen = np.sort(np.concatenate(fold), kind="stable")
    mean_so_far = np.empty(len(values))
    mean_so_far[seen] = pd.Series(values[seen]).expanding().mean().to_numpy()
    return (values[test] > mean_so_far[test]).astype(int)


def follow_columns(features: pd.DataFrame, labels: np.ndarray, folds: list[Fold]) -> Fit:
    """Returns a feature set's test rows, with a column of scores for each of its own."""
    keys = _sample_and_fold([fold.test for fold in folds])
    scores = features.iloc[keys["sample"]].add_prefix(_OF_COLUMN).reset_index(drop=True)
    predictions = pd.concat([pd.DataFrame(keys).assign(label=labels[keys["sample"]]), scores], axis=1)
    return Fit(predictions, [FoldFit()] * len(folds))


def columns_followed(fit: Fit) -> dict[str, pd.Series]:
    """Returns the scores of each column, if `follow_columns` made the fit. Else there are none."""
    names = [name for name in fit.predictions if name.startswith(_OF_COLUMN)]
    return {name.removeprefix(_OF_COLUMN): fit.predictions[name] for name in names}
