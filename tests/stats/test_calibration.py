"""A small, seeded run of benchmarks/calibration.py and backtest_calibration.py."""

import pandas as pd
import pytest
from backtest_calibration import judge_backtest
from backtest_traps import index_closes
from calibration import CHART_KINDS, judge_market

pytestmark = pytest.mark.slow

CHARTS = {"features": ["complex_15", "modulus_30"], "baselines": ["volatility"], "protocols": ["unseen"]}
SERIES = {"selectors": ["all"], "screening": {"vif_limit": None}}


def outcomes(kind, markets):
    changes = CHARTS if kind in CHART_KINDS else SERIES
    return pd.DataFrame(judge_market(kind, seed, **changes) for seed in range(markets))


@pytest.mark.parametrize("kind", ["no_link", "class_factors", "random_walk"])
def test_false_verdicts_are_rare(kind):
    judged = outcomes(kind, 15)
    # At a true rate of 5%, three or more of 15 come up less than 4% of the time.
    assert judged["found"].sum() <= 2
    if kind == "class_factors":
        # These markets are a real trap: the binomial test breaks the same bound.
        assert judged["binomial"].sum() > 2


@pytest.mark.parametrize("kind", ["planted_shape", "autocorrelated"])
def test_planted_signals_are_found(kind):
    assert outcomes(kind, 6)["found"].sum() >= 5


@pytest.mark.parametrize("kind", ["mostly_held", "treasury_bills", "stale_noise", "skewed_bets_200_to_1"])
def test_backtests_with_no_skill_seldom_pass(kind):
    # Holding the market fools a t-test only in years when it rose.
    rising = index_closes()["2009-03":]
    judged = pd.DataFrame(judge_backtest(kind, seed, rising if kind == "mostly_held" else None) for seed in range(40))
    # At a true rate of 5%, five or more of 40 come up less than 5% of the time.
    assert judged["learnable"].sum() <= 4 < judged["t-test"].sum()


def test_a_true_alpha_is_found():
    assert sum(judge_backtest("true_alpha", seed)["learnable"] for seed in range(40)) >= 26
