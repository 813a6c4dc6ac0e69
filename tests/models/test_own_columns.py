"""Screening and the default selectors leave a user's columns whole."""

import numpy as np
import pandas as pd
import pytest
from harness import series, study

from learnable import UserError, evaluate
from learnable.study.load import load_settings
from learnable.study.recipes import Recipes

PRICES = series()
WINDOW = [f"day {lag}" for lag in range(20)]
# A level that is not stationary, its double, and a constant.
LEVEL = 100 + np.arange(len(PRICES)) + np.random.default_rng(0).normal(size=len(PRICES)).cumsum()
MACRO = pd.DataFrame({"date": PRICES["date"].to_numpy(), "level": LEVEL, "double": 2 * LEVEL, "flat": 3.0})


def window(bars):
    """The last 20 closes, as shares of today's. They are collinear, and the first is constant."""
    close = bars["adj_close"]
    return pd.DataFrame({name: close.shift(lag) / close for lag, name in enumerate(WINDOW)})


def run(**keys):
    cheap = {"models": ["logistic"], "splits": {"cv_splits": 2}, "statistics": {"resamples": 200}, "tries": None}
    return evaluate(PRICES, **cheap | keys)


def columns_seen(result, features):
    choices = result.tables["choices"].set_index(["features", "selector"])
    return choices.loc[(features, "all"), "chosen_features"].split(", ")


def test_a_window_reaches_every_default_variant_whole():
    result = run(features=[window])
    assert result.scores["selector"].tolist() == ["all"]
    assert columns_seen(result, "window") == WINDOW
    assert "screening" not in result.findings


def test_joined_sets_screen_only_ours_and_as_they_would_alone():
    result = run(features=["technical", window, "technical+window+macro"], selectors=["all"], extra={"macro": MACRO})
    ours = [f"technical: {name}" for name in columns_seen(result, "technical")]
    theirs = [*(f"window: {name}" for name in WINDOW), *(f"macro: macro_{name}" for name in MACRO.columns[1:])]
    assert len(ours) < 22
    assert sorted(columns_seen(result, "technical+window+macro")) == sorted(ours + theirs)
    assert f"In technical, screening dropped {22 - len(ours)} of 22 columns" in " ".join(result.findings.split())


def test_a_function_that_hides_a_built_in_name_is_still_the_users():
    assert len(columns_seen(run(features={"technical": window}), "technical")) == 20


@pytest.mark.parametrize(
    ("screening", "is_screened"),
    [
        ({"own": True}, True),
        ({"vif_limit": 5}, True),
        ({"adf_level": 0.05, "vif_limit": None}, True),
        ({"adf_level": None}, False),
        ({"vif_limit": 10, "own": False}, False),
    ],
)
def test_screening_is_requested_by_name_or_by_a_threshold(screening, is_screened):
    seen = columns_seen(run(features=[window], screening=screening), "window")
    assert (len(seen) < 20) == is_screened


def test_the_findings_name_each_dropped_column_and_why():
    noise = np.random.default_rng(1).normal(size=len(PRICES))
    table = MACRO.drop(columns="double").assign(noise=noise, same=noise)
    result = run(features=["macro"], extra={"macro": table}, screening={"own": True})
    assert (
        "In macro, screening dropped 3 of 4 columns: "
        "macro_same as collinear; macro_flat as constant; macro_level as non-stationary."
    ) in " ".join(result.findings.split())


def test_the_findings_say_when_a_joined_set_is_wholly_dropped():
    result = run(features=["technical+macro"], extra={"macro": MACRO}, screening={"own": True})
    assert "That left nothing of macro" in " ".join(result.findings.split())


def test_features_that_never_vary_are_refused():
    with pytest.raises(UserError, match="features: every feature is constant"):
        run(features=["macro"], extra={"macro": MACRO[["date", "flat"]]})


def recipes(**keys):
    own = {"features": {"window": {"function": window}}}
    return Recipes("direction", load_settings(own, study("direction", models=["logistic"], **keys)))


def fitted(**keys):
    return {(variant.features, variant.selector) for variant in recipes(**keys).variants}


def test_default_selectors_are_for_built_in_sets_and_listed_ones_for_all():
    features = ["technical", "technical+window"]
    published = {("technical", selector) for selector in ("all", "kbest_9", "pca_4", "rfecv")}
    assert fitted(features=features) == published | {("technical+window", "all")}
    assert fitted(features=features, selectors=["pca_4"]) == {(name, "pca_4") for name in features}


def test_the_resolved_config_means_the_same():
    first = recipes(features=["technical", "window"])
    again = Recipes("direction", load_settings(first.settings.model_dump()))
    assert again.variants == first.variants
    assert not again.study.screening.own


@pytest.mark.parametrize(
    ("screening", "as_released"),
    [
        ({"own": True}, '{"task": "direction"}'),
        ({"vif_limit": 10}, '{"screening": {"vif_limit": 10.0}, "task": "direction"}'),
    ],
)
def test_the_setting_adds_no_try_to_a_built_in_study(screening, as_released):
    (trial,) = recipes(selectors=["all"], screening=screening).trials()
    assert trial.definition == f'[["technical", "all", "logistic"], "holdout", {{}}, {{}}, 0, {as_released}]'
