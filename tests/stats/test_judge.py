"""The judge alone, on evidence that comes from no task."""

import numpy as np
import pandas as pd
import pytest

from learnable.core.checks import Check
from learnable.stats.dependence import Bootstrap, Days
from learnable.stats.evidence import Evidence
from learnable.stats.judge import judge
from learnable.stats.metrics import RANK_IC, SPREAD_OF_QUANTILES
from learnable.stats.outcomes import Outcome

# The noise is 1 on each of 400 dates, so a mean has a standard error of 0.05.
CLEAR = 0.5


def outcome(rank_ic, spread, dates=400, in_period="", seed=0):
    noise = np.random.default_rng(seed).normal(size=(2, dates))
    noise -= noise.mean(axis=1, keepdims=True)
    rows = pd.DataFrame({"sample": range(dates), "rank_ic": noise[0] + rank_ic, "spread": noise[1] + spread})
    return Outcome({}, rows, Days(dates, Bootstrap(5, 500, 0)), in_period)


def judged(*outcomes, **evidence):
    return judge(Evidence(outcomes, RANK_IC, SPREAD_OF_QUANTILES, **evidence))


def failing(name):
    return lambda candidate: Check(name, False, "a figure", "A reason.", "suspect")


@pytest.mark.parametrize(
    ("tried", "verdict", "deciding"),
    [
        (outcome(CLEAR, CLEAR), "learnable", None),
        (outcome(CLEAR, 0), "label only", "The return follows"),
        (outcome(0.01, CLEAR), "not shown", "Beats luck"),
        (outcome(-CLEAR, -CLEAR), "not shown", "Beats luck"),
        (outcome(9, 9, dates=30), "not shown", "Enough data"),
        (outcome(CLEAR, CLEAR, in_period="random"), "in-period", "Tested on later dates"),
    ],
)
def test_the_first_failed_check_gives_the_verdict(tried, verdict, deciding):
    (judgement,) = judged(tried)
    assert judgement.verdict == verdict
    assert (judgement.deciding and judgement.deciding.name) == deciding


def test_a_leak_outranks_the_score_and_an_edge_check_needs_an_edge():
    tries = [outcome(CLEAR, CLEAR), outcome(0, 0, seed=1)]
    assert [one.deciding.name for one in judged(*tries, leak_checks=[failing("leak")])] == ["leak", "leak"]
    edge, none = judged(*tries, edge_checks=[lambda candidate: None, failing("cause")])
    assert (edge.verdict, none.verdict) == ("suspect", "not shown")
    assert [check.name for check in edge.checks] == ["Enough data", "Beats luck", "The return follows", "cause"]
    assert "cause" not in [check.name for check in none.checks]


def test_other_tries_count_against_an_edge_and_in_period_ones_do_not():
    faint = outcome(0.15, 0.15)
    in_period = [outcome(0, 0, in_period="random", seed=seed) for seed in range(1, 100)]
    assert judged(faint, *in_period)[0].verdict == "learnable"
    assert judged(faint, other_tries=99)[0].verdict == "not shown"


@pytest.mark.parametrize(("tick", "verdict"), [(0.9 * CLEAR, "learnable"), (1.1 * CLEAR, "label only")])
def test_a_return_must_be_more_than_a_tick(tick, verdict):
    def with_tick(rows, units):
        return SPREAD_OF_QUANTILES.estimate(rows, units)._replace(tick=tick)

    returns = SPREAD_OF_QUANTILES._replace(estimate=with_tick)
    (judgement,) = judge(Evidence([outcome(CLEAR, CLEAR)], RANK_IC, returns))
    assert judgement.verdict == verdict
