"""Runs an RBF SVM's grid with one kernel matrix for each gamma, shared by every C."""

from typing import Any

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVC

from learnable.models.inputs import Form
from learnable.models.predicting import GridResults, Scores, fit_each
from learnable.models.prepare import Split

# Distances and kernel take 16 bytes a pair of rows: 400 MB at this size.
MAX_ROWS = 5000


def share_kernels(model: Any, grid: list[dict[str, Any]], split: Split, form: Form) -> GridResults:
    """Yields the scores of each grid point, as `fit_each` would."""
    fixed = model.get_params()
    points = [fixed | point for point in grid]
    if not all(map(_can_share, points)) or len(split.train) + len(split.test) > MAX_ROWS:
        yield from fit_each(model, grid, split, form)
        return
    rows = len(split.train)
    distances = euclidean_distances(np.vstack([split.train, split.test]), split.train, squared=True)
    kernel = np.empty_like(distances)
    for gamma in dict.fromkeys(point["gamma"] for point in points):
        np.exp(np.multiply(distances, -gamma, out=kernel), out=kernel)
        for position, point in enumerate(points):
            if point["gamma"] == gamma:
                fitted = SVC(**point | {"kernel": "precomputed"}).fit(kernel[:rows], split.train_labels)
                weights = np.bincount(fitted.support_, fitted.dual_coef_[0], rows)
                yield position, Scores(*np.split(kernel @ weights + fitted.intercept_[0], [rows]))


def _can_share(params: dict[str, Any]) -> bool:
    """The shared kernel needs gamma as a number, and gives the decision function, never probabilities."""
    return params["kernel"] == "rbf" and not isinstance(params["gamma"], str) and params.get("probability") is not True
