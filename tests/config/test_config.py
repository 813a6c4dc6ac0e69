from datetime import date

import pytest
from harness import only, study

from learnable.core.errors import UserError
from learnable.study.load import load_settings
from learnable.study.recipes import Recipes
from learnable.tasks.charts.settings import Charts
from learnable.tasks.direction.settings import Direction


def test_config_yaml_and_the_task_defaults_agree():
    studies = load_settings().studies
    assert studies == {"market_cap": Charts(task="charts"), "direction": Direction(task="direction")}


def test_a_new_study_takes_the_defaults_of_its_task():
    mine = load_settings(only("mine", task="direction", label={"k": 0})).studies["mine"]
    assert (mine.label.k, mine.label.window, mine.models) == (0, 21, ["linear_svm", "rbf_svm"])


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"sed": 1}, "sed: unknown key. Did you mean 'seed'"),
        (study("market_cap", windows={"lenght": 5}), r"studies.market_cap.windows.lenght: .* mean 'length'"),
        (
            study("market_cap", features=["complx_5"]),
            "studies.market_cap.features: unknown feature set 'complx_5'",
        ),
        (study("market_cap", features=["complex_K"]), "put a number in place of K"),
        (study("market_cap", windows={"length": 800}), "windows.length: .* longer than the history"),
        (study("market_cap", prices="p.csv"), "studies.market_cap.labels: still `simulated`"),
        (study("market_cap", protocols=["holdout"]), "unknown protocol 'holdout'"),
        (study("market_cap", protocols=[]), "protocols: nothing is left to fit"),
        (study("direction", start="2020-02-01", end="2019-01-01"), "start: .* is after end"),
        (study("direction", start="1/2/2020"), "start: write the date as YYYY-MM-DD"),
        (study("direction", start=2020), "start: write the date as YYYY-MM-DD"),
        (study("direction", start=0), "start: write the date as YYYY-MM-DD"),
        (study("direction", tickers=[True]), "tickers.0: .* Put it in quotes"),
        (study("direction", splits={"gap": 0}), "splits.gap: .* greater than or equal to 1"),
        (study("mine", prices="x.csv"), "studies.mine.task: set it to charts or direction"),
        (study("../up", task="charts"), "becomes a folder name"),
        ({"run": ["directon"]}, "run: unknown study 'directon'. Did you mean 'direction'"),
        ({"models": {"rbf_svm": {"params": {"C": 1}}}}, "models.rbf_svm.params.C: the grid also sets it"),
    ],
)
def test_a_bad_setting_gets_one_line_with_its_key(config, message):
    with pytest.raises(UserError, match=message) as caught:
        load_settings(config)
    assert "\n" not in str(caught.value)


def test_respellings_give_the_same_model():
    def spec(grid):
        recipes = Recipes("direction", load_settings({"models": {"rbf_svm": {"grid": grid}}}))
        return recipes.fitting(next(variant for variant in recipes.variants if variant.model == "rbf_svm"))

    assert spec({"C": [1, 10], "gamma": [0.001]}) == spec({"gamma": "1e-3", "C": ["10", 1.0, 1]})
    assert spec({"gamma": []}).grid == {"C": [0.01, 0.1, 1, 10, 100]}


def test_the_sweep_fits_each_distinct_dataset_once():
    variants = Recipes("market_cap", load_settings(study("market_cap", protocols=["random"]))).variants
    complex_terms = sorted(int(v.features[8:]) for v in variants if v.features.startswith("complex"))
    assert complex_terms == [5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 51]
    assert len(variants) == 2 * 11 + 1 + 3


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"features": {"x": {"function": "a.py"}}}, "write it as file.py:name"),
        ({"models": {"forest": {"params": {}}}}, "models.forest: set its `estimator`"),
        (
            {"features": {"x": {"function": "gone.py:f"}}, "studies": {"direction": {"features": ["technical+x"]}}},
            "features.x.function: there is no file 'gone.py'",
        ),
        (
            {"models": {"m": {"estimator": "nosuch.Model"}}, "studies": {"direction": {"models": ["m"]}}},
            "the package 'nosuch' is not installed",
        ),
    ],
)
def test_faulty_definitions(config, message):
    with pytest.raises(UserError, match=message):
        load_settings(config)


def test_params_keep_their_meaning():
    params = {"since": date(2015, 1, 1), "code": "0700", "tol": "1e-3"}
    own = load_settings({"features": {"x": {"function": "a.py:f", "params": params}}}).features["x"]
    assert own.params == {"since": "2015-01-01", "code": "0700", "tol": 0.001}
