"""A ranking's purging, its grid search and its costs, each against values worked out another way."""

from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from harness import market
from sklearn.base import BaseEstimator, RegressorMixin

from learnable import evaluate

QUICK = {"tries": None, "statistics": {"resamples": 200}}


@pytest.fixture(scope="module")
def closes():
    return market(20, 400)[0].pivot(index="date", columns="ticker", values="close")


def test_costs_are_taken_from_the_spread(closes):
    # Dear shares, so that half a tick is less than the cost.
    closes = 100 + closes * np.random.default_rng(0).uniform(0.999, 1, closes.shape)
    # The order of the stocks turns over each day, so both sides of the book are replaced in full.
    order = np.outer((-1) ** np.arange(len(closes)), np.arange(20))
    flips = pd.DataFrame(order, closes.index, closes.columns).stack().rename("flips")
    keys = {"label": {"horizon": 1}, "every": 1, "backtest": {"cost_bps": 10}, "features": []}
    result = evaluate(
        closes, "ranking", extra={"own": {"file": flips, "lag": 0}}, signals=["own_flips"], **keys | QUICK
    )
    row = result.scores.iloc[0]
    # The first day opens two sides. Each later one closes two and opens two.
    traded = 2 + 4 * (row["n_dates"] - 1)
    assert row["spread_net"] == pytest.approx(row["spread"] - 0.001 * traded / row["n_dates"], rel=1e-5)
    last = result.tables["dates"].iloc[-1]
    assert last["net_return"] == pytest.approx(last["gross_return"] - 0.001 * traded)


class Leans(RegressorMixin, BaseEstimator):
    """Mixes its one feature with noise, and notes how many rows each fit and each prediction has."""

    calls: ClassVar[list] = []

    def __init__(self, weight=1):
        self.weight = weight

    def fit(self, features, target):
        self.trained_on_ = len(features)
        return self

    def predict(self, features):
        self.calls.append((self.trained_on_, len(features)))
        return self.weight * features.iloc[:, 0] + np.random.default_rng(0).normal(0, 0.3, len(features))


def test_the_grid_point_that_ranks_best_is_chosen(closes):
    hint = (closes.shift(-6) / closes.shift(-1) - 1).stack().dropna().rename("hint")
    keys = {"extra": {"own": {"file": hint, "lag": 0}}, "features": ["own"], "signals": [], "label": {"horizon": 5}}
    models = {"leans": {"estimator": Leans(), "grid": {"weight": [-1, 0, 1]}}}
    result = evaluate(closes, "ranking", models=models, **keys | QUICK)
    assert set(result.tables["refits"]["params"]) == {'{"weight": 1}'}
    assert result.scores["rank_ic"].item() > 0.5


def test_no_fit_trains_on_a_label_that_is_settled_in_its_test(closes):
    Leans.calls.clear()
    keys = {"features": ["reversal"], "signals": [], "label": {"horizon": 10, "delay": 2}, "every": 1}
    splits = {"test_start": closes.index[212].date(), "refit_days": 100}
    models = {"leans": {"estimator": Leans(), "grid": {"weight": [1]}}}
    result = evaluate(closes, "ranking", models=models, splits=splits, **keys | QUICK)
    # The label of day 199 is settled on day 211, the last before the test. Days count from 0.
    assert result.tables["refits"]["n_train"].tolist() == [20 * 200, 20 * 300]
    # Each fit tunes on the last quarter of its days, and leaves out the twelve before those.
    tunings, finals = [(138, 50), (213, 75)], [(200, 100), (300, 76)]
    assert sorted(Leans.calls) == sorted((20 * train, 20 * test) for train, test in tunings + finals)
