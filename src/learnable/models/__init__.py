"""Estimators, selectors and tuning, and the built-in names for them."""

from typing import NamedTuple

from learnable.registry import Entry

_SELECTORS, _ESTIMATORS = "learnable.models.selectors:", "learnable.models.estimators:"

SELECTORS = {
    "all": Entry(_SELECTORS + "keep_all", "keeps every feature"),
    "kbest_K": Entry(_SELECTORS + "kbest", "keeps the K features with the most mutual information with the label"),
    "pca_K": Entry(_SELECTORS + "pca", "replaces the features with their first K principal components"),
    "rfecv": Entry(_SELECTORS + "rfecv", "drops the weakest feature in turn, and keeps the best-scoring number"),
}


class Estimator(NamedTuple):
    target: str
    meaning: str
    needs_scaling: bool = True
    has_importance: bool = True
    # Fits every point of a grid on one split.
    grid_runner: str = "learnable.models.predicting:fit_each"


CLASSIFIERS = {
    "xgboost": Estimator(_ESTIMATORS + "xgboost", "gradient-boosted trees", needs_scaling=False),
    "xgboost_shallow": Estimator(_ESTIMATORS + "xgboost_shallow", "boosted trees of depth 3", needs_scaling=False),
    "knn": Estimator(_ESTIMATORS + "knn", "a vote of the nearest training samples"),
    "logistic": Estimator(_ESTIMATORS + "logistic", "logistic regression"),
    "minirocket": Estimator(
        _ESTIMATORS + "minirocket",
        "many fixed convolutions of the series, then a ridge classifier",
        needs_scaling=False,
        has_importance=False,
    ),
    "linear_svm": Estimator(_ESTIMATORS + "linear_svm", "a support vector machine with a straight boundary"),
    "rbf_svm": Estimator(
        _ESTIMATORS + "rbf_svm",
        "a support vector machine with a curved boundary",
        grid_runner="learnable.models.kernels:share_kernels",
    ),
}
REGRESSORS = {
    "ridge": Estimator(_ESTIMATORS + "ridge", "a linear regression whose weights are shrunk"),
    "xgboost_regressor": Estimator(_ESTIMATORS + "xgboost_regressor", "boosted regression trees of depth 4"),
}
MODELS = CLASSIFIERS | REGRESSORS
