"""Changing prices after a date moves no feature or prediction before it."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from harness import market, series

from learnable import evaluate, pipeline
from learnable.tasks import TASKS

FIELDS = ["open", "high", "low", "close", "adj_close"]


def disturbed(prices, after):
    factor = np.where(prices["date"] > after, np.random.default_rng(1).uniform(0.8, 1.25, len(prices)), 1)
    return prices.assign(**{field: prices[field] * factor for field in FIELDS})


@pytest.fixture
def run_study(monkeypatch):
    """Gives a study's features and its predictions, each by day."""
    computed, compute = [], pipeline.features

    def recorded(spec, samples, history):
        table = compute(spec, samples, history)
        computed.append(table.set_axis(samples["end"]).sort_index(kind="stable"))
        return table

    def run(prices, **keys):
        predictions = evaluate(prices, **keys).predictions
        index = ["end", "ticker", "features", "selector", "model", "protocol"]
        return computed.pop(), predictions.set_index(index)[["score", "predicted"]].sort_index()

    monkeypatch.setattr(pipeline, "features", recorded)
    return run


def assert_only_the_future_moves(run, prices, cut):
    for before, after in zip(run(prices), run(disturbed(prices, cut)), strict=True):
        assert len(before.loc[:cut]) > 20
        pd.testing.assert_frame_equal(before.loc[:cut], after.loc[:cut], check_exact=True)
        assert not before.equals(after)


@pytest.mark.parametrize("features", [name.replace("_K", "_7") for name in TASKS["charts"].feature_sets])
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
