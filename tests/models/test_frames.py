"""A user's estimators get frames, and may give frames back."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import VotingClassifier
from sklearn.feature_selection import SelectFromModel, SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, KBinsDiscretizer, StandardScaler
from studies import TASKS, linear, run, scores
from xgboost import XGBClassifier, XGBRegressor

from learnable import UserError
from learnable.models.plain_names import PlainNames

WITH_SELECTORS = ["direction", "charts"]


class OneColumn(BaseEstimator):
    """Its score is one column, by name or by position."""

    def __init__(self, column=0):
        self.column = column

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, X):
        return X[self.column] if isinstance(self.column, str) else X[:, self.column]

    predict = decision_function


class OneColumnClassifier(ClassifierMixin, OneColumn):
    pass


class OneColumnRegressor(RegressorMixin, OneColumn):
    pass


def one_column(task, column):
    return OneColumnRegressor(column) if task == "ranking" else OneColumnClassifier(column)


def picking(*columns):
    return make_column_transformer(("passthrough", list(columns)), verbose_feature_names_out=False)


def booster(task, library):
    if library == "lightgbm":
        kind = LGBMRegressor if task == "ranking" else LGBMClassifier
        return kind(n_estimators=5, verbose=-1, n_jobs=1)
    kind = XGBRegressor if task == "ranking" else XGBClassifier
    return kind(n_estimators=5, n_jobs=1)


@pytest.mark.parametrize("task", TASKS)
def test_a_name_gives_its_own_column(task):
    flags = run(task, one_column(task, "rose")).predictions
    # A ranking ranks the flag within each date.
    assert flags.groupby("end")["score"].nunique().max() <= 2
    assert flags["score"].nunique() == 2 or task == "ranking"
    sizes = run(task, one_column(task, "size<1")).predictions
    assert sizes["score"].nunique() > 10


@pytest.mark.parametrize("task", TASKS)
def test_a_model_that_indexes_an_array_still_works(task):
    # Scaling puts the flag last, and a ranking does not scale.
    first = "rose" if task == "ranking" else "change[1]"
    by_position = run(task, one_column(task, 0))
    np.testing.assert_array_equal(scores(by_position), scores(run(task, one_column(task, first))))


class RowByRow(OneColumnClassifier):
    def decision_function(self, X):
        return [len(row) + (row[0] > 0 if isinstance(row, np.ndarray) else 0) for row in X]


def test_a_model_that_loops_over_rows_is_not_scored_on_the_names():
    assert set(scores(run("direction", RowByRow()))) == {3, 4}


@pytest.mark.parametrize("output", ["pandas", "polars"])
@pytest.mark.parametrize("task", TASKS)
def test_frames_between_steps_change_no_score(task, output):
    pytest.importorskip(output)
    expected = scores(run(task, make_pipeline(picking("size<1", "rose"), StandardScaler(), linear(task))))

    def late_picker():
        """Its second step has names to pick by only if the first gives frames."""
        return make_pipeline(StandardScaler(), picking("size<1", "rose"), linear(task))

    with config_context(transform_output=output):
        np.testing.assert_allclose(scores(run(task, late_picker())), expected, atol=1e-6)
    np.testing.assert_allclose(scores(run(task, late_picker().set_output(transform=output))), expected, atol=1e-6)


@pytest.mark.parametrize("output", ["pandas", "polars"])
@pytest.mark.parametrize("task", WITH_SELECTORS)
def test_frames_from_selectors_change_no_score_or_importance(task, output):
    pytest.importorskip(output)

    def selected(own):
        selectors = {"top": own}
        built_in = [{"features": "mine", "selector": name, "model": "logistic"} for name in ("kbest_2", "pca_2")]
        return run(task, ("logistic", {}), selectors=selectors, extra_variants=built_in)

    expected = selected(SelectKBest(k=2))
    each = selected(SelectKBest(k=2).set_output(transform=output))
    with config_context(transform_output=output):
        everywhere = selected(SelectKBest(k=2))
    for result in (each, everywhere):
        np.testing.assert_allclose(scores(result), scores(expected), atol=1e-9)
        pd.testing.assert_frame_equal(result.tables["importance"], expected.tables["importance"])


@pytest.mark.parametrize("task", WITH_SELECTORS)
@pytest.mark.parametrize(
    "selector",
    [
        picking("rose", "size<1"),
        picking("rose", "size<1").set_output(transform="pandas"),
        FunctionTransformer(lambda frame: frame[["rose", "size<1"]]),
    ],
    ids=["array", "frame", "function"],
)
def test_names_follow_their_columns_through_a_selector(task, selector):
    model = one_column(task, "size<1")
    np.testing.assert_array_equal(scores(run(task, model, selectors={"two": selector})), scores(run(task, model)))


def test_a_selector_may_index_an_array_or_give_a_sparse_matrix():
    sliced = run("direction", OneColumnClassifier(0), selectors={"last": FunctionTransformer(lambda X: X[:, -1:])})
    assert set(scores(sliced)) == {0, 1}
    binned = run("direction", OneColumnClassifier(0), selectors={"bins": KBinsDiscretizer(2, strategy="uniform")})
    assert set(scores(binned)) <= {0, 1}


def test_components_are_named_by_their_selector():
    result = run("direction", LogisticRegression(), selectors={"two": PCA(2)})
    assert result.tables["choices"]["chosen_features"].tolist() == ["pca0, pca1"]


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
@pytest.mark.parametrize("task", TASKS)
def test_boosters_take_names_that_they_would_reject(task, library, capfd):
    on_arrays = make_pipeline(FunctionTransformer(np.asarray), booster(task, library))
    expected = scores(run(task, on_arrays, joined=True))
    np.testing.assert_array_equal(scores(run(task, booster(task, library), joined=True)), expected)
    # This one fails on arrays, and hands the booster a frame.
    every_name = make_column_transformer(("passthrough", make_column_selector(".")))
    by_name = make_pipeline(every_name, booster(task, library)).set_output(transform="pandas")
    np.testing.assert_array_equal(scores(run(task, by_name, joined=True)), expected)
    assert len(by_name.steps) == 2
    assert "Fatal" not in capfd.readouterr().err


def test_a_booster_inside_an_ensemble_works_on_joined_sets():
    alone = booster("direction", "lightgbm")
    by_name = make_pipeline(make_column_transformer(("passthrough", make_column_selector("rose"))), linear("direction"))
    vote = VotingClassifier([("trees", alone), ("by_name", by_name)], voting="soft", weights=[1, 0])
    np.testing.assert_allclose(
        scores(run("direction", vote, joined=True)), scores(run("direction", alone, joined=True))
    )


def test_a_booster_that_no_renaming_step_reaches_gets_arrays():
    inside = SelectFromModel(booster("direction", "lightgbm"), threshold=-np.inf)
    model = OneColumnClassifier("size<1")
    np.testing.assert_array_equal(
        scores(run("direction", model, selectors={"every": inside})), scores(run("direction", model))
    )


def test_plain_names_stay_distinct():
    frame = pd.DataFrame([[1, 2, 3]], columns=["a:b", "a_b", "a b"])
    assert list(PlainNames("[: ]").transform(frame).columns) == ["a_b_", "a_b", "a_b__"]
    assert list(frame.columns) == ["a:b", "a_b", "a b"]


class Scribbler(OneColumnClassifier):
    def fit(self, X, y):
        X[:, :] = 0
        y[:] = 0
        return self


def test_a_model_that_writes_to_its_input_spoils_no_other():
    both = run("direction", None, models={"a": Scribbler(), "logistic": {}}).predictions
    alone = run("direction", ("logistic", {}))
    np.testing.assert_array_equal(both.loc[both["model"] == "logistic", "score"], scores(alone))


class Odd(Exception):
    pass


class Failing(BaseEstimator):
    def __init__(self, when="fit"):
        self.when = when

    def _reach(self, moment):
        if moment == self.when:
            raise Odd(f"in {moment}")

    def fit(self, X, y):
        self._reach("fit")
        self.fitted_ = True
        return self

    def predict(self, X):
        self._reach("use")

    def transform(self, X):
        self._reach("use")


class FailingClassifier(ClassifierMixin, Failing):
    pass


class FailingRegressor(RegressorMixin, Failing):
    pass


class FailingSelector(TransformerMixin, Failing):
    pass


def failing_to_build():
    raise Odd("in build")


@pytest.mark.parametrize("when", ["build", "fit", "use"])
@pytest.mark.parametrize("task", TASKS)
def test_whatever_a_model_raises_is_a_user_error(task, when):
    kind = FailingRegressor if task == "ranking" else FailingClassifier
    with pytest.raises(UserError, match=f"models.tried: .*Odd: in {when}"):
        run(task, failing_to_build if when == "build" else kind(when))


@pytest.mark.parametrize("when", ["build", "fit", "use"])
@pytest.mark.parametrize("task", WITH_SELECTORS)
def test_whatever_a_selector_raises_is_a_user_error(task, when):
    selector = failing_to_build if when == "build" else FailingSelector(when)
    with pytest.raises(UserError, match=f"selectors.broken: .*Odd: in {when}"):
        run(task, linear(task), selectors={"broken": selector})


def test_a_misspelt_column_is_answered_with_the_true_ones():
    with pytest.raises(UserError, match=r"KeyError: 'roze'.*given the columns change\[1\], size<1, rose"):
        run("direction", OneColumnClassifier("roze"))
