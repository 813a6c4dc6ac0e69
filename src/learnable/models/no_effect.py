"""Parameters that a built-in model takes, but that do nothing as it is fitted here."""

from sklearn.base import BaseEstimator

from learnable.core.errors import UserError
from learnable.models.boosters import XGBOOST, declared_parameters, library_of, native_parameters

_NO_VALIDATION_SET = "no fit is given a validation set"
_NO_PREDICT = "the classes come from a cut of the scores"
_XGBOOST = {
    "early_stopping_rounds": _NO_VALIDATION_SET,
    "eval_metric": _NO_VALIDATION_SET,
    "importance_type": "importance is measured by shuffling the test rows",
}
# By the class of the estimator: the reason for each parameter that never has an effect.
_ALWAYS = {
    "XGBClassifier": _XGBOOST,
    "Trees": _XGBOOST,
    "SVC": {"decision_function_shape": "there are only two classes", "break_ties": _NO_PREDICT},
    "LogisticRegression": {"warm_start": "every fit starts afresh"},
    "Ridge": {"copy_X": "the training rows serve several fits, so they are always copied"},
    "Pipeline": {
        "transform_input": _NO_VALIDATION_SET,
        "ridgeclassifiercv__store_cv_results": "the fitted model is not kept",
    },
}


def refuse_no_effect(models: list[BaseEstimator], settings: dict[str, str]) -> None:
    """Refuses a parameter that has an effect at no point of the grid.

    `models` has the built-in model at each point, and `settings` says where the config gives each parameter.
    """
    if not settings:
        return
    reasons = [_reasons(model) for model in models]
    for name, setting in settings.items():
        if all(name in at_point for at_point in reasons):
            advice = "Remove it."
            if name == "early_stopping_rounds":
                advice = "Remove it, and search n_estimators in the `grid`."
            raise UserError(f"it has no effect, since {reasons[0][name]}.", advice, setting=setting)


def _reasons(model: BaseEstimator) -> dict[str, str]:
    """Returns the parameters that have no effect on this model, each with the reason."""
    kind = type(model).__name__
    reasons = {}
    if library_of(model) == XGBOOST:
        reasons = _of_xgboost(model)
    elif kind == "SVC":
        reasons = _of_svc(model)
    elif kind == "Ridge":
        reasons = _of_ridge(model)
    return reasons | _ALWAYS.get(kind, {})


def _of_xgboost(model: BaseEstimator) -> dict[str, str]:
    native = native_parameters(model)
    unread = [name for name in model.get_xgb_params() if name in declared_parameters(model) and name not in native]
    reasons = dict.fromkeys(unread, "this booster and objective do not use it")
    if "c" not in (model.feature_types or []):
        categorical = ["enable_categorical", "max_cat_to_onehot", "max_cat_threshold"]
        reasons |= dict.fromkeys(categorical, "every feature is a number")
    return reasons


def _of_svc(model: BaseEstimator) -> dict[str, str]:
    reasons = {}
    if model.kernel != "poly":
        reasons["degree"] = "the kernel is not `poly`"
    if model.kernel not in ("poly", "sigmoid"):
        reasons["coef0"] = "the kernel is neither `poly` nor `sigmoid`"
    if model.class_weight is not None:
        reasons["probability"] = "a model with class weights is scored by its decision function"
    if model.get_params().get("probability") is not True:
        reasons["random_state"] = "only probabilities are drawn at random"
    return reasons


def _of_ridge(model: BaseEstimator) -> dict[str, str]:
    if model.positive or model.solver not in ("auto", "cholesky", "svd"):
        return {}
    return dict.fromkeys(["max_iter", "tol", "random_state"], "this solver finds the exact solution in one step")
