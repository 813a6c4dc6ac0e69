"""Balanced class weights for thousands of small fits, in which scikit-learn's checks of the labels take a quarter."""

from typing import Self

import numpy as np
from sklearn.svm import LinearSVC


def balanced_weights(labels: np.ndarray) -> dict[int, float]:
    """Returns the weight that `class_weight="balanced"` gives each class."""
    classes, counts = np.unique(labels, return_counts=True)
    weights = len(labels) / (len(classes) * counts)
    return dict(zip(classes.tolist(), weights.tolist(), strict=True))


class BalancedLinearSVC(LinearSVC):
    """Fits as `LinearSVC(class_weight="balanced")` does."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.class_weight = balanced_weights(y)
        return super().fit(X, y)
