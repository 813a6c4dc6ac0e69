"""Permutation importance on test rows. It describes a fitted model, and chooses nothing."""

import math
import re
from typing import Any

import numpy as np

from learnable.models.inputs import Form
from learnable.models.predicting import decision_scores
from learnable.models.prepare import Prepared
from learnable.splits.folds import has_both_classes
from learnable.stats.ranks import auc

MAX_ROWS = 2000
MAX_GROUPS = 60


def column_groups(names: list[str]) -> dict[str, list[int]]:
    """A DFT term's real and imaginary parts move together, and so do neighbours among very many columns."""
    groups: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        groups.setdefault(re.sub(r"(term \d+) \((re|im)\)$", r"\1", name), []).append(position)
    keys, size = list(groups), math.ceil(len(groups) / MAX_GROUPS)
    bundles = [keys[start : start + size] for start in range(0, len(keys), size)]
    return {" to ".join(dict.fromkeys([b[0], b[-1]])): [p for key in b for p in groups[key]] for b in bundles}


def permutation_importance(model: Any, prepared: Prepared, form: Form, seed: int) -> dict[str, float]:
    """How far the AUC falls when each group of columns is shuffled across the test rows."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(prepared.test_samples))[:MAX_ROWS]
    values, labels = prepared.untransformed_test.to_numpy()[rows], prepared.final.test_labels[rows]
    if not has_both_classes(labels):
        return {}

    def auc_on(transformed: np.ndarray) -> float:
        return auc(labels, decision_scores(model, form.of(transformed, prepared.final.names)))

    intact = prepared.final.test[rows]
    baseline = auc_on(intact)
    order = rng.permutation(len(rows))
    drops = {}
    for name, columns in column_groups(list(prepared.untransformed_test.columns)).items():
        shuffled = values.copy()
        shuffled[:, columns] = values[:, columns][order]
        seen = prepared.transformer.transform(shuffled)
        unused = np.array_equal(seen, intact)
        drops[name] = 0.0 if unused else baseline - auc_on(seen)
    return drops
