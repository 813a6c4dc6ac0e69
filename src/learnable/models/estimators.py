"""The built-in classifiers. Each imports its own library, so that a job pays for just one."""

from typing import Any


def xgboost(seed: int) -> Any:
    from xgboost import XGBClassifier

    # One thread: jobs run side by side, and the result must not depend on -j.
    return XGBClassifier(n_jobs=1, random_state=seed)


def linear_svm(seed: int) -> Any:
    from sklearn.svm import LinearSVC

    return LinearSVC(class_weight="balanced", random_state=seed)


def rbf_svm(seed: int) -> Any:
    from sklearn.svm import SVC

    return SVC(class_weight="balanced", random_state=seed)
