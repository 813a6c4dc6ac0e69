"""The judge alone, on evidence that comes from no task."""

import numpy as np
import pandas as pd
import pytest

from learnable.core.checks import Check
from learnable.stats.dependence import Bootstrap, Days
from learnable.stats.evidence import Evidence, Returns
from learnable.stats.judge import judge
from learnable.stats.metrics import RANK_IC
from learnable.stats.outcomes import Outcome, Placebo

# The noise is 1 on each of 400 dates, so a mean has a standard error of 0.05.
CLEAR = 0.5


def mean_of(column):
    def estimate(rows, units):
        return RANK_IC.estimate(rows.assign(rank_ic=rows[column]), units)

    return RANK_IC._replace(name=column, estimate=estimate)


def outcome(rank_ic, gross, cost=0, dates=400, in_period="", seed=0, **more):
    noise = np.random.default_rng(seed).normal(size=(2, dates))
    noise -= noise.mean(axis=1, keepdims=True)
    rows = pd.DataFrame({"sample": range(dates), "rank_ic": noise[0] + rank_ic, "gross": noise[1] + gross})
    return Outcome({}, rows.assign(net=rows["gross"] - cost), Days(dates, Bootstrap(5, 500, 0)), in_period, **more)


def judged(*outcomes, **evidence):
    return judge(Evidence(outcomes, RANK_IC, Returns(mean_of("gross"), mean_of("net")), **evidence))


def failing(name):
    return lambda candidate: Check(name, False, "a figure", "A reason.", "suspect")


@pytest.mark.parametrize(
    ("tried", "verdict", "deciding"),
    [
        (outcome(CLEAR, CLEAR), "learnable", None),
        (outcome(CLEAR, 0), "label only", "The return beats luck"),
        (outcome(-CLEAR, CLEAR), "learnable", None),
        (outcome(CLEAR, CLEAR, cost=1.1 * CLEAR), "below costs", "Left after costs"),
        (outcome(CLEAR, 0, placebo=Placebo(CLEAR, 5)), "not shown", "The return beats luck"),
        (outcome(-CLEAR, -CLEAR), "not shown", "The return beats luck"),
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
    assert [check.name for check in edge.checks] == [
        "Enough data",
        "The return beats luck",
        "cause",
        "Left after costs",
    ]
    assert "cause" not in [check.name for check in none.checks]


def test_other_tries_count_against_an_edge_and_in_period_ones_do_not():
    faint = outcome(0.15, 0.15)
    in_period = [outcome(0, 0, in_period="random", seed=seed) for seed in range(1, 100)]
    assert judged(faint, *in_period)[0].verdict == "learnable"
    assert judged(faint, other_tries=99)[0].verdict == "not shown"


@pytest.mark.parametrize(("placebo", "verdict"), [(0.1, "learnable"), (0.45, "not shown"), (np.nan, "not shown")])
def test_a_label_that_is_no_return_must_beat_its_placebo(placebo, verdict):
    (judgement,) = judge(Evidence([outcome(CLEAR, 0, placebo=Placebo(placebo, 5))], RANK_IC))
    assert (judgement.verdict, judgement.checks[1].name) == (verdict, "Beats its placebo")


def test_the_detectable_edge_is_that_of_the_return():
    """1.96 and 0.84 standard errors, of a return that is twice as noisy as the score."""
    tried = outcome(0, 0)
    tried.rows["gross"] *= 2
    assert judged(tried)[0].detectable_edge == pytest.approx(2.8 * 0.1, rel=0.15)
