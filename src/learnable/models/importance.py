"""Permutation importance on test rows. It describes a fitted model, and chooses nothing."""

import math
import re

import numpy as np
from sklearn.base import BaseEstimator

from learnable.models.inputs import Form
from learnable.models.kernels import is_rbf_svm, rbf_scores
from learnable.models.predicting import decision_scores
from learnable.models.prepare import Prepared
from learnable.stats.ranks import auc, has_both_classes

MAX_ROWS = 2000
MAX_GROUPS = 60


def column_groups(names: list[str]) -> dict[str, list[int]]:
    """Returns the positions of the columns that are shuffled together, by the name of each group.

    A DFT term's real and imaginary parts move together, and so do neighbours among very many columns.
    """
    positions: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        feature = re.sub(r"(term \d+) \((re|im)\)$", r"\1", name)
        positions.setdefault(feature, []).append(position)

    features = list(positions)
    size = math.ceil(len(features) / MAX_GROUPS)
    groups = {}
    for start in range(0, len(features), size):
        members = features[start : start + size]
        name = members[0] if len(members) == 1 else f"{members[0]} to {members[-1]}"
        groups[name] = [position for member in members for position in positions[member]]
    return groups


def permutation_importance(model: BaseEstimator, prepared: Prepared, form: Form, seed: int) -> dict[str, float]:
    """Returns how far the AUC falls when each group of columns is shuffled across the test rows."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(prepared.test_samples))[:MAX_ROWS]
    values = prepared.untransformed_test.to_numpy()[rows]
    labels = prepared.final.test_labels[rows]
    if not has_both_classes(labels):
        return {}

    def auc_on(features: np.ndarray) -> float:
        if form is Form.SHARED and is_rbf_svm(model):
            return auc(labels, rbf_scores(model, features))
        return auc(labels, decision_scores(model, form.of(features, prepared.final.names)))

    intact = prepared.final.test[rows]
    baseline = auc_on(intact)
    order = rng.permutation(len(rows))
    drops = {}
    for name, columns in column_groups(list(prepared.untransformed_test.columns)).items():
        shuffled = values.copy()
        shuffled[:, columns] = values[:, columns][order]
        transformed = prepared.transformer.transform(shuffled)
        if np.array_equal(transformed, intact):
            # The selector has dropped these columns.
            drops[name] = 0.0
        else:
            drops[name] = baseline - auc_on(transformed)
    return drops
