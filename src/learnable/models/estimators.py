"""The built-in models. Each imports its own library, so that a job pays for just one."""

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


def xgboost_shallow(seed: int) -> Any:
    return xgboost(seed).set_params(max_depth=3, learning_rate=0.1)


def knn(seed: int) -> Any:
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier(n_neighbors=25)


def logistic(seed: int) -> Any:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(class_weight="balanced", max_iter=1000, random_state=seed)


def minirocket(seed: int) -> Any:
    """Reads each row as a series, so it suits `log_returns` and `raw`."""
    from aeon.transformations.collection.convolution_based import MiniRocket
    from sklearn.linear_model import RidgeClassifierCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    # A tenth of aeon's default: the ridge step needs time in the square of the kernels.
    kernels = MiniRocket(n_kernels=1000, random_state=seed)
    # aeon's own classifier is this pipeline, but gives no decision scores for an AUC.
    ridge = RidgeClassifierCV(alphas=[10.0**power for power in range(-3, 6)], class_weight="balanced")
    return make_pipeline(kernels, StandardScaler(with_mean=False), ridge)


def ridge(seed: int) -> Any:
    from sklearn.linear_model import Ridge

    return Ridge(alpha=1000, random_state=seed)


def xgboost_regressor(seed: int) -> Any:
    from learnable.models.boosting import Trees

    # Returns are mostly noise, so the trees are shallow and learn slowly. Ranks need few bins.
    settings = {"max_depth": 4, "learning_rate": 0.05, "colsample_bytree": 0.5, "min_child_weight": 100, "max_bin": 32}
    return Trees(n_jobs=1, random_state=seed, **settings)
