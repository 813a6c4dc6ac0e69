from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from harness import study
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import RFECV, SelectKBest, mutual_info_classif
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, LinearSVC

from learnable.core.errors import UserError
from learnable.core.variants import Variant
from learnable.models.estimators import minirocket
from learnable.models.importance import column_groups
from learnable.models.predicting import decision_scores
from learnable.models.screening import screen
from learnable.splits.folds import Fold
from learnable.study import stages
from learnable.study.load import load_settings
from learnable.study.recipes import Recipes

GRIDS = {
    "linear_svm": {"C": [0.01, 1], "penalty": ["l1", "l2"]},
    "rbf_svm": {"C": [0.1, 10], "gamma": [0.01, 1]},
}
MODELS = {"linear_svm": LinearSVC, "rbf_svm": SVC}
BINARY = np.arange(6) >= 4
SELECTORS = {
    "all": "passthrough",
    "kbest_3": SelectKBest(partial(mutual_info_classif, discrete_features=BINARY, random_state=0), k=3),
    "pca_2": PCA(2),
    "rfecv": RFECV(LinearSVC(class_weight="balanced"), cv=TimeSeriesSplit(5, gap=1), scoring="roc_auc"),
}


def fit(selector, model, models):
    rng = np.random.default_rng(3)
    features = pd.DataFrame(np.hstack([rng.normal(2, 5, (500, 4)), rng.integers(0, 2, (500, 2))])).add_prefix("x")
    labels = (features["x0"] + 4 * features["x5"] + rng.normal(0, 6, 500) > 4).astype(int)
    settings = load_settings(
        study("direction", splits={"cv_splits": 3}, screening={"adf_level": None, "vif_limit": None}),
        {"models": models},
    )
    recipes, variant = Recipes("direction", settings), Variant("technical", selector, model, "holdout", "variant")
    days = pd.bdate_range("2020-01-01", periods=501)
    samples = pd.DataFrame({"label": labels, "end": days[:-1], "label_end": days[1:]})
    folds = [Fold(np.arange(400), np.arange(401, 500))]
    prepared = stages.prepare(recipes.preparing(variant), [features], samples, folds)
    return features.to_numpy(), labels, *stages.fit(recipes.fitting(variant), prepared)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("selector", SELECTORS)
def test_the_shared_search_equals_grid_search_cv(selector, model):
    features, labels, predictions, (details,) = fit(selector, model, {model: {"grid": GRIDS[model]}})
    scaler = ColumnTransformer([("n", StandardScaler(), ~BINARY), ("b", MinMaxScaler(), BINARY)])
    estimator = MODELS[model](class_weight="balanced", random_state=0)
    steps = Pipeline([("scale", scaler), ("select", SELECTORS[selector]), ("m", estimator)])
    grid = {f"m__{name}": values for name, values in GRIDS[model].items()}
    search = GridSearchCV(steps, grid, scoring="roc_auc", cv=TimeSeriesSplit(3, gap=1))
    search.fit(features[:400], labels[:400])
    np.testing.assert_allclose([p.score("cv_auc") for p in details.grid], search.cv_results_["mean_test_score"])
    assert {f"m__{name}": value for name, value in details.best.params.items()} == search.best_params_
    np.testing.assert_allclose(predictions["score"], search.decision_function(features[401:]), atol=1e-8)
    # The cut lies between the mean of the training scores and the middle of the two classes' means.
    trained = pd.Series(search.decision_function(features[:400]))
    low, high = sorted([trained.mean(), trained.groupby(labels[:400]).mean().mean()])
    assert predictions.loc[predictions["score"] > high, "predicted"].unique().tolist() == [1]
    assert predictions.loc[predictions["score"] < low, "predicted"].unique().tolist() == [0]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"params": {"Cee": 1}}, "models.rbf_svm.params.Cee: SVC has no such parameter"),
        ({"grid": {"C": [-1, 1]}}, "models.rbf_svm: the fit failed.*'C' parameter"),
    ],
)
def test_a_bad_model_parameter_is_named(model, message):
    with pytest.raises(UserError, match=message):
        fit("all", "rbf_svm", {"rbf_svm": model})


def test_screening_drops_a_random_walk_and_a_near_copy():
    noise = np.random.default_rng(0).normal(size=(600, 4))
    columns = {"a": noise[:, 0], "b": noise[:, 1], "walk": noise[:, 2].cumsum(), "flat": 1.0}
    train = pd.DataFrame(columns | {"copy": noise[:, 0] + 0.1 * noise[:, 3]})
    kept, tables = screen(train, 0.05, 5)
    adf, vif = tables["adf"], tables["vif"]
    assert list(adf.loc[~adf["kept"], "feature"]) == ["walk"]
    assert kept in (["a", "b"], ["b", "copy"])
    expected = np.diag(np.linalg.inv(train[["a", "b", "copy"]].corr()))
    np.testing.assert_allclose(vif["vif_first"], expected)
    assert screen(train, None, None).kept == ["a", "b", "walk", "copy"]


def test_class_weights_reach_the_model():
    *_, predictions, _ = fit("all", "linear_svm", {"linear_svm": {"params": {"class_weight": {0: 1, 1: 1000}}}})
    assert (predictions["score"] > 0).mean() > 0.95


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("aeon"), reason="the `rocket` extra is not installed")
def test_minirocket_tells_rough_series_from_smooth_ones():
    noise, labels = np.random.default_rng(0).normal(size=(300, 61)), np.arange(300) % 2
    series = noise[:, 1:] + np.where(labels, 0.8, -0.8)[:, None] * noise[:, :-1]
    model = minirocket(0).fit(series[:200], labels[:200])
    scores = decision_scores(model, series[200:])
    assert (model.predict(series[200:]) == labels[200:]).mean() > 0.9
    assert len(set(scores)) == 100


def test_importance_groups():
    assert column_groups(["term 0 (re)", "term 1 (re)", "term 0 (im)", "term 1 (im)"]) == {
        "term 0": [0, 2],
        "term 1": [1, 3],
    }
    assert column_groups([f"day {n}" for n in range(100)])["day 2 to day 3"] == [2, 3]
