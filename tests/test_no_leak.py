"""Changing prices after a date moves no feature or prediction before it."""

import numpy as np
import pandas as pd
import pytest
from harness import SMALL, market, series, study
from learnable.features.build import chart_features, direction_features
from learnable.inmemory import fit_charts, fit_direction
from learnable.workflow.specs import feature_specs

from learnable import catalog
from learnable.config.load import load_settings
from learnable.tasks import charts, direction
from learnable.tasks.charts.classes import size_classes

FIELDS = ["open", "high", "low", "close", "adj_close"]


def disturbed(prices, after):
    factor = np.where(prices["date"] > after, np.random.default_rng(1).uniform(0.8, 1.25, len(prices)), 1)
    return prices.assign(**{field: prices[field] * factor for field in FIELDS})


def scores_by_day(fits, samples):
    frames = [predictions.join(samples[["ticker", "end"]], on="sample").assign(**v) for v, predictions, _ in fits]
    keys = ["end", "ticker", "features", "selector", "model", "protocol"]
    return pd.concat(frames).set_index(keys)[["score", "predicted"]].sort_index()


def assert_only_the_future_moves(run, prices, cut):
    for before, after in zip(run(prices), run(disturbed(prices, cut)), strict=True):
        assert len(before.loc[:cut]) > 20
        pd.testing.assert_frame_equal(before.loc[:cut], after.loc[:cut], check_exact=True)
        assert not before.equals(after)


@pytest.mark.parametrize("features", [name.replace("_K", "_7") for name in catalog.FEATURES["charts"]])
def test_charts(features):
    changes = {"features": [features], "baselines": [], "protocols": ["unseen", "matched"]}
    settings = load_settings(SMALL, study("market_cap", **changes, splits={"price_tolerance": 0.3}))
    own = settings.studies["market_cap"]
    prices, caps = market()

    def run(prices):
        samples, windows, _ = charts.make_samples(prices, size_classes(caps, 3000, 3), 40, 20)
        values = chart_features(feature_specs(features, own, settings), windows).set_axis(samples["end"])
        return values.sort_index(kind="stable"), scores_by_day(fit_charts(samples, windows, own, settings), samples)

    assert_only_the_future_moves(run, prices, prices["date"].iloc[205])


@pytest.mark.parametrize("protocol", catalog.PROTOCOLS["direction"])
def test_direction(protocol):
    changes = {"selectors": ["all", "kbest_4", "pca_3", "rfecv"], "models": ["linear_svm", "rbf_svm"]}
    settings = load_settings(SMALL, study("direction", **changes, protocols=[protocol]))
    own = settings.studies["direction"]
    prices = series()

    def run(prices):
        samples, days, _ = direction.make_samples(prices, 0.125, 21, 63, None, None)
        values = direction_features(feature_specs("technical", own, settings), days, samples).set_axis(samples["end"])
        return values, scores_by_day(fit_direction(samples, days, own, settings), samples)

    assert_only_the_future_moves(run, prices, prices["date"].iloc[380])
