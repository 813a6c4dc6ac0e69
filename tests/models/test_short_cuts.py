"""Each short cut gives what the library does."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import ParameterGrid
from sklearn.svm import SVC, LinearSVC
from statsmodels.tsa import stattools

from learnable.models.balancing import BalancedLinearSVC
from learnable.models.inputs import Form
from learnable.models.kernels import rbf_scores, share_kernels
from learnable.models.prepare import Split
from learnable.models.screening import screen


def uneven_split(seed=0):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(260, 4))
    labels = (features[:, 0] + rng.normal(0, 2, 260) > 0.8).astype(int)
    return Split(features[:200], labels[:200], features[200:], labels[200:], list("abcd"))


@pytest.fixture
def solved(monkeypatch):
    """The C of each SVM that libsvm has solved."""
    penalties = []
    fit = SVC.fit

    def counted(svm, *data):
        penalties.append(svm.C)
        return fit(svm, *data)

    monkeypatch.setattr(SVC, "fit", counted)
    return penalties


@pytest.mark.parametrize("params", [{}, {"class_weight": None}, {"class_weight": {0: 1, 1: 3}}, {"tol": 1.9}])
def test_the_shared_kernel_scores_as_libsvm_does_up_to_a_constant(params):
    split = uneven_split()
    # Close steps of C, so that some lie on each side of where rows first leave the margin.
    grid = list(ParameterGrid({"C": np.geomspace(0.003, 30, 25).tolist(), "gamma": [0.01, 1]}))
    params = {"class_weight": "balanced"} | params
    for position, found in share_kernels(SVC(**params), grid, split, Form.SHARED):
        point = grid[position]
        kernel = rbf_kernel(np.vstack([split.train, split.test]), split.train, gamma=point["gamma"])
        svm = SVC(kernel="precomputed", C=point["C"], **params).fit(kernel[:200], split.train_labels)
        expected = svm.decision_function(kernel[200:]) - svm.decision_function(kernel[:200]).mean()
        np.testing.assert_allclose(found.test - found.train.mean(), expected, atol=1e-9)


def test_an_svm_with_every_row_inside_its_margin_is_not_solved(solved):
    grid = [{"C": 0.01}, {"C": 100}]
    list(share_kernels(SVC(class_weight="balanced", gamma=0.1), grid, uneven_split(), Form.SHARED))
    assert solved == [100]


def test_libsvm_decides_where_rounding_could_order_the_test_rows(solved):
    split = uneven_split()
    split.test[:2] += 100
    list(share_kernels(SVC(class_weight="balanced", gamma=0.1), [{"C": 0.01}], split, Form.SHARED))
    assert solved == [0.01]


@pytest.mark.parametrize("point", [{"C": 0}, {"C": -0.01}, {"C": "small"}, {"C": 0.01, "cache_size": -1}])
def test_a_bad_parameter_is_refused_even_if_nothing_needs_solving(point):
    with pytest.raises(ValueError, match="parameter of SVC"):
        list(share_kernels(SVC(class_weight="balanced", gamma=0.1), [point], uneven_split(), Form.SHARED))


def test_rbf_scores_rank_as_libsvm_does_with_repeated_and_distant_rows():
    split = uneven_split()
    svm = SVC(C=100, gamma=1).fit(split.train, split.train_labels)
    rows = np.vstack([split.test, split.test[:7], split.test[:20] + 4])
    expected = svm.decision_function(rows)
    np.testing.assert_allclose(rbf_scores(svm, rows), expected, atol=1e-9)
    np.testing.assert_array_equal(rankdata(rbf_scores(svm, rows)), rankdata(expected))


def test_the_balanced_linear_svm_is_scikit_learns_on_each_new_set_of_labels():
    ours = BalancedLinearSVC(random_state=0)
    for split in map(uneven_split, range(3)):
        expected = LinearSVC(class_weight="balanced", random_state=0).fit(split.train, split.train_labels)
        np.testing.assert_array_equal(ours.fit(split.train, split.train_labels).coef_, expected.coef_)


def test_screening_tests_a_column_again_only_if_it_has_changed(monkeypatch):
    tested = []
    adfuller = stattools.adfuller

    def counted(series):
        tested.append(series)
        return adfuller(series)

    monkeypatch.setattr(stattools, "adfuller", counted)
    train = pd.DataFrame(np.random.default_rng(17).normal(size=(123, 2)), columns=["a", "b"])
    assert screen(train, 0.05, 5).kept == ["a", "b"]
    assert screen(train.assign(b=train["b"].cumsum().cumsum()), 0.05, 5).kept == ["a"]
    assert len(tested) == 3


def test_the_built_in_features_and_models_can_be_listed_without_a_slow_import():
    features = ["alpha158", "baselines", "dft", "market", "returns", "signals", "technical", "volatility"]
    modules = [*(f"features.{name}" for name in features), "models.estimators", "models.selectors"]
    code = "".join(f"import learnable.{module}\n" for module in modules) + "import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"scipy", "sklearn", "statsmodels", "xgboost"}.isdisjoint(loaded)
