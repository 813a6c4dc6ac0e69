"""No formula sees the future, and its values owe nothing to how the work is cut up."""

import numpy as np
import pandas as pd
import pytest
from formula_helpers import computed
from random_formulas import random_formulas

from learnable.core.panel import Panel
from learnable.features.alpha158 import alpha158
from learnable.features.formulas import computing, over_time
from learnable.features.formulas.operators import OPERATORS
from learnable.features.formulas.parsing import parse

ARGUMENTS = {"x": "delta(close, 2)", "y": "volume", "n": "7", "g": "group", "level": "0.3", "size": "2"}


def bars(seed, days=240, width=12):
    rng = np.random.default_rng(seed)
    close = 50 * np.exp(rng.normal(0, 0.02, (days, width)).cumsum(axis=0))
    close[rng.random(close.shape) < 0.003] = np.nan
    reach = 1 + 0.02 * rng.random((3, days, width))
    volume = rng.lognormal(12, 1, close.shape)
    return {
        "close": close,
        "open": close * reach[0],
        "high": close * reach[1],
        "low": close / reach[2],
        "volume": volume,
    }


def every_operator():
    """Returns a formula for each form of each operator, in both dialects."""
    calls = [
        f"{name}({', '.join(ARGUMENTS.get(argument, 'returns > 0') for argument in form.split(', '))})"
        for name, operator in OPERATORS.items()
        if name.isidentifier()
        for form in operator.forms
    ]
    return [*calls, *(call.replace("close", "$close") for call in calls), "Std($close, 0)", "Rank($close, 0)"]


@pytest.mark.parametrize(("seed", "step"), [(0, 1), (1, 5), (2, 3)])
def test_later_prices_members_and_groups_change_no_earlier_value(seed, step):
    texts = [*random_formulas(300, seed).values(), *every_operator()]
    rng = np.random.default_rng(seed)
    cut = step * int(rng.integers(150, 220) // step) + 1

    def world(later_seed):
        others = np.random.default_rng(later_seed)
        fields = {name: np.vstack([bars(seed)[name][:cut], 1e3 * bars(later_seed)[name][cut:]]) for name in bars(0)}
        universe, groups = np.ones((240, 12), bool), np.tile(np.arange(12) % 3, (240, 1))
        universe[cut:] = others.random((240 - cut, 12)) < 0.8
        groups[cut:] = others.integers(5, size=(240 - cut, 12))
        return fields, universe, groups

    fields, universe, groups = world(10)
    first = computed(texts, fields, step, 0, universe, groups)
    shorter = computed(texts, {name: own[:cut] for name, own in fields.items()}, step, 0, universe[:cut], groups[:cut])
    fields, universe, groups = world(11)
    second = computed(texts, fields, step, 0, universe, groups)
    earlier = shorter.shape[1]
    assert np.isfinite(first[:, earlier - 1]).mean() > 0.7
    # To the last bit.
    np.testing.assert_array_equal(first[:, :earlier], second[:, :earlier])
    np.testing.assert_array_equal(first[:, :earlier], shorter)
    assert not np.array_equal(first[:, earlier], second[:, earlier], equal_nan=True)


@pytest.mark.parametrize("step", [1, 4])
def test_values_are_the_same_alone_together_and_in_stretches(step, monkeypatch):
    texts = [*random_formulas(60, 5).values(), *every_operator()]
    groups = np.tile(np.arange(12) % 3, (240, 1))
    together = computed(texts, bars(0), step, 30, groups=groups)
    monkeypatch.setattr(computing, "_CELLS_A_STRETCH", 200)
    alone = np.vstack([computed([text], bars(0), step, 30, groups=groups) for text in texts])
    np.testing.assert_array_equal(together, alone)


def test_a_repeated_term_is_computed_once(monkeypatch):
    calls = []
    real = over_time._covariances
    monkeypatch.setattr(over_time, "_covariances", lambda *arguments: calls.append(1) or real(*arguments))
    computed(["stddev(returns, 9) / delay(STD(returns, 9), 5)", "rank(var(returns, 9.5))"], bars(0))
    assert len(calls) == 1


def test_terms_that_repeat_within_each_other_take_no_time_that_doubles():
    text = "delta(" * 60 + "close" + ", 1)" * 60
    assert parse(text).lookback == 60
    assert np.isfinite(computed([text], {"close": np.arange(100.0)[:, None] ** 2}, step=5)[0, -1])


def test_alpha158_is_what_qlibs_formulas_give():
    fields = {name: np.nan_to_num(values, nan=50) for name, values in bars(3).items()}
    formulas = {
        "KUP2": "($high-Greater($open, $close))/($high-$low+1e-12)",
        "ROC20": "Ref($close, 20)/$close",
        "STD10": "Std($close, 10)/$close",
        "BETA30": "Slope($close, 30)/$close",
        "RSQR5": "Rsquare($close, 5)",
        "RESI60": "Resi($close, 60)/$close",
        "QTLU20": "Quantile($close, 20, 0.8)/$close",
        "RANK10": "Rank($close, 10)",
        "IMXD20": "(IdxMax($high, 20)-IdxMin($low, 20))/20",
        "CORD30": "Corr($close/Ref($close,1), Log($volume/Ref($volume, 1)+1), 30)",
        "CNTP10": "Mean($close>Ref($close, 1), 10)",
        "SUMP5": "Sum(Greater($close-Ref($close, 1), 0), 5)/(Sum(Abs($close-Ref($close, 1)), 5)+1e-12)",
    }
    found = computed(formulas.values(), fields, first=70)
    panel = Panel(pd.bdate_range("2020", periods=240), pd.RangeIndex(12), fields | {"adj_close": fields["close"]}, None)
    built_in = alpha158(panel, np.arange(70, 240).repeat(12), np.tile(np.arange(12), 170))
    np.testing.assert_allclose(found.reshape(len(formulas), -1).T, built_in[list(formulas)], rtol=1e-4, atol=1e-6)
