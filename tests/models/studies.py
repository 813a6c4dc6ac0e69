"""A small study of each task, for tests of what reaches an estimator."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from harness import market, series
from sklearn.linear_model import LogisticRegression, Ridge

from learnable import evaluate

TASKS = ["direction", "charts", pytest.param("ranking", marks=pytest.mark.slow)]


def of_days(bars):
    """A flag comes first, so that the scaler moves it."""
    change = bars["adj_close"].pct_change()
    return pd.DataFrame({"rose": (change > 0).astype(float), "change[1]": change, "size<1": change.abs()})


def of_windows(prices):
    change = prices[:, -1] / prices[:, -2] - 1
    size = np.diff(np.log(prices)).std(axis=1)
    return pd.DataFrame({"rose": (change > 0).astype(float), "change[1]": change, "size<1": size})


@cache
def _keys(task):
    if task == "direction":
        return {"prices": series(), "splits": {"cv_splits": 2}}
    if task == "ranking":
        prices = market(20, 600)[0]
        return {"prices": prices, "signals": [], "label": {"horizon": 5}}
    prices, caps = market()
    windows = {"history": 280, "length": 40, "shift": 20}
    few = {"baselines": [], "sweep": {"terms": []}, "protocols": ["unseen"]}
    return {"prices": prices, "labels": caps, "windows": windows, "splits": {"ticker_folds": 2}} | few


def built_in_set(task):
    return "volatility" if task == "charts" else "reversal"


def run(task, model, joined=False, **keys):
    """Fits the set `mine`, and if `joined` also with a built-in set.

    `model` is an estimator, a config's entry, or a built-in's name and entry.
    """
    features = {"mine": of_windows if task == "charts" else of_days}
    models = dict([model]) if isinstance(model, tuple) else {"tried": model}
    variants = {"features": features, "models": models}
    if joined:
        variants["extra_variants"] = [{"features": f"{built_in_set(task)}+mine", "model": next(iter(models))}]
    return evaluate(task=task, tries=None, statistics={"resamples": 200}, **_keys(task) | variants | keys)


def scores(result):
    return result.predictions["score"].to_numpy()


def linear(task):
    return Ridge() if task == "ranking" else LogisticRegression()
