"""Changing prices after a date moves no feature or prediction before it."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from harness import market, series

from learnable import evaluate
from learnable.study import stages
from learnable.tasks.built_in import TASKS

FIELDS = ["open", "high", "low", "close", "adj_close"]


def disturbed(prices, after):
    """Later bars stay valid, while their level, body and range each move on their own."""
    later, rng = (prices["date"] > after).to_numpy(), np.random.default_rng(1)
    level, body, up, down = np.where(later, rng.uniform(0.8, 1.25, (4, len(prices))), 1)
    moved = prices.assign(**{field: prices[field] * level for field in FIELDS})
    moved["open"] *= body**0.1
    moved["high"] = moved["high"].mask(later, moved[FIELDS[:4]].max(axis=1) * (up / 0.8) ** 0.1)
    moved["low"] = moved["low"].mask(later, moved[FIELDS[:4]].min(axis=1) * (down / 1.25) ** 0.1)
    return moved


@pytest.fixture
def run_study(monkeypatch):
    """Gives a study's features and its predictions, each by day."""
    computed, compute = [], stages.features

    def recorded(spec, samples):
        table = compute(spec, samples)
        computed.append(table.set_axis(samples.table["end"]).sort_index(kind="stable"))
        return table

    def run(prices, **keys):
        predictions = evaluate(prices, **keys).predictions
        index = ["end", "ticker", "features", "selector", "model", "protocol"]
        return computed.pop(), predictions.set_index(index)[["score", "predicted"]].sort_index()

    monkeypatch.setattr(stages, "features", recorded)
    return run


def assert_only_the_future_moves(run, prices, cut):
    for before, after in zip(run(prices), run(disturbed(prices, cut)), strict=True):
        assert len(before.loc[:cut]) > 20
        pd.testing.assert_frame_equal(before.loc[:cut], after.loc[:cut], check_exact=True)
        assert not before.equals(after)


@pytest.mark.parametrize("features", [name.replace("_K", "_7") for name in TASKS["charts"].feature_sets()])
def test_charts(run_study, features):
    prices, caps = market()
    keys = {
        "task": "charts",
        "labels": caps,
        "windows": {"history": 280, "length": 40, "shift": 20},
        "features": [features],
        "baselines": [],
        "sweep": [],
        "models": {"xgboost": {"params": {"n_estimators": 5, "max_depth": 3}}},
        "protocols": ["unseen", "matched"],
        "splits": {"price_tolerance": 0.3},
    }
    assert_only_the_future_moves(partial(run_study, **keys), prices, prices["date"].iloc[205])


@pytest.mark.parametrize("protocol", [pytest.param("holdout", marks=pytest.mark.slow), "walk_forward"])
@pytest.mark.parametrize("selectors", [["kbest_4"], pytest.param(["all", "pca_3", "rfecv"], marks=pytest.mark.slow)])
def test_direction(run_study, protocol, selectors):
    prices = series()
    keys = {
        "selectors": selectors,
        "models": {
            "linear_svm": {"grid": {"C": [0.1, 1], "penalty": ["l2"]}},
            "rbf_svm": {"grid": {"C": [1], "gamma": [0.01, 0.1]}},
        },
        "protocols": [protocol],
        "splits": {"cv_splits": 3},
    }
    assert_only_the_future_moves(partial(run_study, **keys), prices, prices["date"].iloc[380])


@pytest.mark.parametrize("ratio", ["high / low", "close / open", "high / close", "low / open"])
def test_this_check_catches_a_look_at_tomorrows_range(run_study, monkeypatch, ratio):
    """Built-in features pass through no guard, so the leak is planted in one."""

    def leaky(bars, **_):
        return bars.eval(ratio).shift(-1).round(9).to_frame("peek")

    monkeypatch.setattr("learnable.tasks.direction.feature_sets.technical", leaky)
    prices, keys = series(), {"selectors": ["all"], "models": ["logistic"], "splits": {"cv_splits": 2}}
    with pytest.raises(AssertionError, match='column name="peek"'):
        assert_only_the_future_moves(partial(run_study, **keys), prices, prices["date"].iloc[380])
