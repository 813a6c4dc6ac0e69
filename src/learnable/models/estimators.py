"""The built-in models. Each imports its own library, so that planning pays for none and a job for just one."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator


def xgboost(seed: int) -> BaseEstimator:
    """Returns gradient-boosted trees, with XGBoost's defaults."""
    from xgboost import XGBClassifier

    # One thread: jobs run side by side, and the result must not depend on -j.
    return XGBClassifier(n_jobs=1, random_state=seed)


def linear_svm(seed: int) -> BaseEstimator:
    """Returns a linear support vector machine that weighs both classes equally."""
    from sklearn.svm import LinearSVC

    return LinearSVC(class_weight="balanced", random_state=seed)


def rbf_svm(seed: int) -> BaseEstimator:
    """Returns a support vector machine with an RBF kernel that weighs both classes equally."""
    from sklearn.svm import SVC

    return SVC(class_weight="balanced", random_state=seed)


def xgboost_shallow(seed: int) -> BaseEstimator:
    """Returns gradient-boosted trees of depth 3."""
    return xgboost(seed).set_params(max_depth=3, learning_rate=0.1)


def knn(seed: int) -> BaseEstimator:
    """Returns a vote of the 25 nearest training samples."""
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier(n_neighbors=25)


def logistic(seed: int) -> BaseEstimator:
    """Returns a logistic regression that weighs both classes equally."""
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(class_weight="balanced", max_iter=1000, random_state=seed)


def minirocket(seed: int) -> BaseEstimator:
    """Returns MiniRocket and a ridge classifier. It reads each row as a series, as `log_returns` and `raw` are."""
    from aeon.transformations.collection.convolution_based import MiniRocket
    from sklearn.linear_model import RidgeClassifierCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    # A tenth of aeon's default: the ridge step needs time in the square of the kernels.
    kernels = MiniRocket(n_kernels=1000, random_state=seed)
    # aeon's own classifier is this pipeline, but gives no decision scores for an AUC.
    ridge = RidgeClassifierCV(alphas=[10.0**power for power in range(-3, 6)], class_weight="balanced")
    return make_pipeline(kernels, StandardScaler(with_mean=False), ridge)


def ridge(seed: int) -> BaseEstimator:
    """Returns a ridge regression with a strong penalty."""
    from sklearn.linear_model import Ridge

    return Ridge(alpha=1000, random_state=seed)


def xgboost_regressor(seed: int) -> BaseEstimator:
    """Returns gradient-boosted regression trees of depth 4."""
    from learnable.models.boosting import Trees

    # Returns are mostly noise, so the trees are shallow and learn slowly. Ranks need few bins.
    return Trees(
        n_jobs=1,
        random_state=seed,
        max_depth=4,
        learning_rate=0.05,
        colsample_bytree=0.5,
        min_child_weight=100,
        max_bin=32,
    )


def best_past(seed: int) -> BaseEstimator:
    """Returns the model that picks the columns which have done best so far."""
    from learnable.models.best_past import BestPast

    return BestPast()
