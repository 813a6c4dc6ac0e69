"""Every parameter has its effect, or is refused."""

import numpy as np
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC
from studies import TASKS, run, scores
from xgboost import XGBClassifier, XGBRegressor

from learnable import UserError
from learnable.models.boosting import Trees
from learnable.models.inputs import Form
from learnable.models.kernels import share_kernels
from learnable.models.prepare import Split

FEW = {"n_estimators": 5, "n_jobs": 1}


def lightgbm(task, grid=None, **params):
    kind = LGBMRegressor if task == "ranking" else LGBMClassifier
    return {"estimator": kind, "params": FEW | {"verbose": -1} | params, "grid": grid or {}}


def xgboost(task, grid=None, **params):
    kind = XGBRegressor if task == "ranking" else XGBClassifier
    return {"estimator": kind, "params": FEW | params, "grid": grid or {}}


def built_in(task, grid=None, **params):
    name = "xgboost_regressor" if task == "ranking" else "xgboost_shallow"
    return name, {"params": FEW | params, "grid": grid or {}}


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    ("model", "alias", "name", "value"),
    [
        (lightgbm, "lambda_l2", "reg_lambda", 50),
        # LightGBM itself lets the default of `learning_rate` win over this one.
        (lightgbm, "eta", "learning_rate", 0.7),
        (built_in, "eta", "learning_rate", 0.7),
    ],
)
def test_an_alias_does_what_its_parameter_does(task, model, alias, name, value):
    expected = scores(run(task, model(task, **{name: value})))
    assert not np.allclose(expected, scores(run(task, model(task))))
    np.testing.assert_array_equal(scores(run(task, model(task, **{alias: value}))), expected)
    np.testing.assert_array_equal(scores(run(task, model(task, grid={alias: [value]}))), expected)


def test_a_grid_overrides_an_alias_inside_a_pipeline():
    def inside(**params):
        return Pipeline([("trees", LGBMClassifier(verbose=-1, **FEW, **params))])

    searched = run("direction", {"estimator": inside(lambda_l2=1), "grid": {"trees__l2_regularization": [50]}})
    np.testing.assert_array_equal(scores(searched), scores(run("direction", inside(reg_lambda=50))))


def test_a_seed_under_an_alias_is_not_replaced_by_the_runs():
    def seeded(**seed):
        return scores(run("direction", xgboost("direction", subsample=0.5, **seed)))

    np.testing.assert_array_equal(seeded(seed=7), seeded(random_state=7))
    assert not np.allclose(seeded(seed=7), seeded())


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("model", [lightgbm, xgboost, built_in])
def test_a_misspelt_keyword_is_refused(task, model):
    for entry in (model(task, max_detph=2), model(task, grid={"max_detph": [2, 3]})):
        with pytest.raises(UserError, match=r"no such parameter as 'max_detph'\. Did you mean 'max_depth'"):
            run(task, entry)


def test_a_misspelt_keyword_is_refused_at_any_depth():
    with pytest.raises(UserError, match=r"models\.tried: LGBMClassifier has no such parameter as 'num_leafs'"):
        run("direction", Pipeline([("trees", LGBMClassifier(num_leafs=4))]))
    with pytest.raises(UserError, match=r"selectors\.top: XGBClassifier has no such parameter as 'depth'"):
        run("direction", LogisticRegression(), selectors={"top": SelectFromModel(XGBClassifier(depth=2))})


class Swallowing(LogisticRegression):
    def __init__(self, C=1.0, **kwargs):
        super().__init__(C=C)


def test_a_keyword_that_any_class_swallows_is_refused():
    with pytest.raises(UserError, match=r"models\.tried\.params\.see: Swallowing has no such parameter"):
        run("direction", {"estimator": Swallowing, "params": {"see": 2}})


@pytest.mark.filterwarnings("ignore:(?s).*are not used")
def test_a_keyword_of_one_booster_in_the_grid_is_taken():
    result = run(
        "direction", xgboost("direction", grid={"booster": ["gblinear", "gbtree"]}, feature_selector="shuffle")
    )
    assert result.tables["grid"]["cv_auc"].nunique() == 2
    with pytest.raises(UserError, match="no such parameter as 'feature_selector'"):
        run("direction", xgboost("direction", feature_selector="shuffle"))


@pytest.mark.parametrize(
    "model",
    [
        lightgbm("direction", reg_lambda=0.0, lambda_l2=5),
        lightgbm("direction", grid={"lambda_l2": [1, 5]}, reg_lambda=2),
        LGBMClassifier(reg_lambda=2, lambda_l2=5),
        built_in("direction", grid={"eta": [0.1], "learning_rate": [0.2]}),
    ],
)
def test_two_names_for_one_parameter_are_refused(model):
    with pytest.raises(UserError, match=r"models\.\w+: .* are two names for one parameter"):
        run("direction", model)


@pytest.mark.parametrize("task", TASKS)
def test_lightgbms_own_error_is_a_user_error(task):
    with pytest.raises(UserError, match=r"models\.tried: the fit failed with LightGBMError: .*num_leaves"):
        run(task, lightgbm(task, num_leaves=1))


@pytest.mark.parametrize("switch", ["is_unbalance", "unbalanced_sets"])
def test_is_unbalance_is_cut_as_other_class_weights_are(switch):
    """With one training set, it is the weight that evens the classes."""
    rare = {"label": {"k": 1}}
    switched = run("direction", lightgbm("direction", **{switch: True}), **rare)
    trained = switched.samples["label"][: switched.tables["choices"]["n_train"].iloc[0]]
    weight = (trained == 0).sum() / (trained == 1).sum()
    weighted = run("direction", lightgbm("direction", scale_pos_weight=float(weight)), **rare)
    np.testing.assert_allclose(scores(switched), scores(weighted), atol=1e-6)
    assert (switched.predictions["predicted"] == weighted.predictions["predicted"]).mean() > 0.95


@pytest.mark.parametrize(
    ("task", "model", "name", "value"),
    [
        ("ranking", "xgboost_regressor", "early_stopping_rounds", 5),
        ("ranking", "xgboost_regressor", "eval_metric", "mae"),
        ("ranking", "xgboost_regressor", "max_cat_to_onehot", 2),
        ("ranking", "ridge", "copy_X", False),
        ("ranking", "ridge", "max_iter", 5),
        ("charts", "xgboost", "early_stopping_rounds", 5),
        ("charts", "xgboost_shallow", "importance_type", "gain"),
        ("direction", "rbf_svm", "probability", True),
        ("direction", "rbf_svm", "break_ties", True),
        ("direction", "rbf_svm", "degree", 2),
        ("direction", "logistic", "warm_start", True),
    ],
)
def test_a_built_in_parameter_with_no_effect_is_refused(task, model, name, value):
    for section, given in {"params": value, "grid": [value]}.items():
        with pytest.raises(UserError, match=rf"models\.{model}\.{section}\.{name}: it has no effect"):
            run(task, (model, {section: {name: given}}))


def test_a_parameter_with_an_effect_at_one_grid_point_is_taken():
    grid = {"C": [1], "gamma": [0.1], "kernel": ["poly", "rbf"], "degree": [2, 3]}
    assert run("direction", ("rbf_svm", {"grid": grid})).tables["grid"]["cv_auc"].nunique() == 3


@pytest.mark.parametrize(
    "params",
    [
        {"missing": 0.0},
        {"feature_weights": [1, 0.001, 0.001], "colsample_bynode": 0.4},
        {"objective": lambda target, predicted: (predicted - 2 * target, np.ones(len(target)))},
        {"tree_method": "exact"},
        {"booster": "gblinear", "n_jobs": 1},
    ],
    ids=lambda params: next(iter(params)),
)
def test_the_fast_regressor_honours_what_xgboost_does(params):
    rng = np.random.default_rng(0)
    features = rng.integers(-2, 3, (300, 3)).astype(float)
    target = (features[:, 1] == 0) + features[:, 0] + rng.normal(size=300)
    expected = XGBRegressor(**FEW | params).fit(features, target).predict(features)
    np.testing.assert_array_equal(Trees(**FEW | params).fit(features, target).predict(features), expected)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_the_search_of_an_svm_with_probabilities_scores_them():
    features = np.random.default_rng(0).normal(size=(80, 2))
    labels = (features[:, 0] > 0).astype(int)
    model = SVC(probability=True, gamma=0.5, random_state=0)
    split = Split(features[:60], labels[:60], features[60:], labels[60:], ["a", "b"])
    ((_, found),) = share_kernels(model, [{}], split, Form.SHARED)
    np.testing.assert_allclose(found.test, model.fit(features[:60], labels[:60]).predict_proba(features[60:])[:, 1])
