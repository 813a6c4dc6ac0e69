"""The selectors and models that a config can name."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from learnable.core.variants import BuiltIn, meanings, split_name
from learnable.models import estimators, selectors
from learnable.models.specs import Kind, MakeSelector

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

_SELECTORS: dict[str, BuiltIn[MakeSelector]] = {
    "all": BuiltIn(selectors.keep_all, "keeps every feature"),
    "rfecv": BuiltIn(selectors.rfecv, "drops the weakest feature in turn, and keeps the best-scoring number"),
}
# A config puts a whole number in place of K.
_COUNTED_SELECTORS = {
    "kbest_K": BuiltIn(selectors.kbest, "keeps the K features with the most mutual information with the label"),
    "pca_K": BuiltIn(selectors.pca, "replaces the features with their first K principal components"),
}
SELECTOR_MEANINGS = meanings(_SELECTORS) | meanings(_COUNTED_SELECTORS)


def built_in_selector(name: str) -> MakeSelector:
    """Returns the function that makes the selector of this name."""
    family, count = split_name(name)
    if count is None:
        return _SELECTORS[name].function
    return partial(_COUNTED_SELECTORS[family].function, count=count)


class BuiltInModel(NamedTuple):
    # From the seed.
    make: Callable[[int], BaseEstimator]
    meaning: str
    # None, if it serves as both.
    kind: Kind | None = "classifier"
    needs_scaling: bool = True
    has_importance: bool = True
    # Whether the points of its grid can share a kernel matrix.
    shares_kernels: bool = False


BEST_PAST = "best_past"
MODELS = {
    "xgboost": BuiltInModel(estimators.xgboost, "gradient-boosted trees", needs_scaling=False),
    "xgboost_shallow": BuiltInModel(estimators.xgboost_shallow, "boosted trees of depth 3", needs_scaling=False),
    "knn": BuiltInModel(estimators.knn, "a vote of the nearest training samples"),
    "logistic": BuiltInModel(estimators.logistic, "logistic regression"),
    "minirocket": BuiltInModel(
        estimators.minirocket,
        "many fixed convolutions of the series, then a ridge classifier",
        needs_scaling=False,
        has_importance=False,
    ),
    "linear_svm": BuiltInModel(estimators.linear_svm, "a support vector machine with a straight boundary"),
    "rbf_svm": BuiltInModel(estimators.rbf_svm, "a support vector machine with a curved boundary", shares_kernels=True),
    "ridge": BuiltInModel(estimators.ridge, "a linear regression whose weights are shrunk", "regressor"),
    "xgboost_regressor": BuiltInModel(estimators.xgboost_regressor, "boosted regression trees of depth 4", "regressor"),
    BEST_PAST: BuiltInModel(
        estimators.best_past, "the mean of the five columns that did best until each refit", None, has_importance=False
    ),
}
MODEL_MEANINGS = {name: model.meaning for name, model in MODELS.items()}
