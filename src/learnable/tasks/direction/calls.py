"""What is kept of a variant's predictions, until they are set against the prices."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from learnable.models.fits import Fit
from learnable.models.signals import signal_columns
from learnable.portfolio.weights import rank_so_far
from learnable.splits.folds import Fold


class Calls(NamedTuple):
    """Of one series. Each array has a value for each of its test samples, in order of date."""

    sample: np.ndarray
    fold: np.ndarray
    score: np.ndarray
    predicted: np.ndarray
    # The score on a scale that all the fits share, and the position that this calls for.
    favour: np.ndarray
    position: np.ndarray


def calls_of_fit(fit: Fit, columns: np.ndarray) -> list[Calls]:
    """Returns the calls for each series that has any. `columns` has each sample's column in the panel."""
    return _by_series({name: values.to_numpy() for name, values in fit.predictions.items()}, columns)


def calls_of_signal(columns: np.ndarray, folds: Mapping[str, list[Fold]], values: np.ndarray) -> dict[str, list[Calls]]:
    """Returns those of a signal under each protocol, from its value for each sample."""
    return {
        protocol: _by_series(signal_columns(values, own, has_classes=True), columns) for protocol, own in folds.items()
    }


def _by_series(made: Mapping[str, np.ndarray], columns: np.ndarray) -> list[Calls]:
    if not len(made["sample"]):
        return []
    # The samples are in order of series, and then of date. Where a protocol tests one several times, the first counts.
    _, order = np.unique(made["sample"], return_index=True)
    series = columns.take(made["sample"].take(order))
    series_starts = np.flatnonzero(np.diff(series)) + 1
    calls = []
    for own in np.split(order, series_starts):
        sample, fold, score, predicted = (made[name][own] for name in ("sample", "fold", "score", "predicted"))
        favour = made["percentile"][own] if "percentile" in made else score
        calls.append(
            Calls(sample.astype(np.int32), fold.astype(np.int32), score, predicted, favour, rank_so_far(favour))
        )
    return calls
