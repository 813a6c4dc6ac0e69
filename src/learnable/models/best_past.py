"""Does what a person who mines formulas does: keeps those that have done best so far."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator


class BestPast(BaseEstimator):
    """Picks the `top` columns that went most closely with the training labels, and scores by their mean.

    A column that went against the labels is reversed. In a ranking, the columns and the labels are ranks within each
    date, so the picks are those with the largest rank IC.
    """

    def __init__(self, top: int = 5) -> None:
        self.top = top

    def fit(self, features: np.ndarray, labels: np.ndarray) -> Self:
        if isinstance(self.top, bool) or not isinstance(self.top, int) or self.top < 1:
            raise ValueError(f"`top` must be a whole number of 1 or more, not {self.top!r}.")
        features = np.asarray(features)
        means = features.mean(axis=0, dtype=float)
        centred_labels = labels - labels.mean()
        squares = np.zeros(len(means))
        products = np.zeros(len(means))
        # A few rows at a time, since a copy of all would take gigabytes.
        for rows in np.array_split(np.arange(len(features)), features.size // 100_000 + 1):
            centred = features[rows] - means
            squares += np.einsum("ij,ij->j", centred, centred)
            products += centred_labels[rows] @ centred
        varies = features.max(axis=0) > features.min(axis=0)
        deviations = np.where(varies, np.sqrt(squares / len(features)), np.inf)
        # They are in step with the correlations.
        merits = products / deviations
        self.picked_ = np.argsort(-np.abs(merits), kind="stable")[: min(self.top, varies.sum())]
        self.means_ = means[self.picked_]
        self.weights_ = (np.sign(merits) / deviations)[self.picked_] / max(len(self.picked_), 1)
        return self

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Returns the mean of the picks, each in its own standard deviations."""
        return (np.asarray(features)[:, self.picked_] - self.means_) @ self.weights_

    # A series' two classes are told apart by the same score.
    decision_function = predict

    def picks(self, names: list[str]) -> list[str]:
        """Returns the names of the picked columns, best first."""
        return [
            f"{names[column]} reversed" if weight < 0 else names[column]
            for column, weight in zip(self.picked_, self.weights_, strict=True)
        ]
