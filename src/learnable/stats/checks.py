"""The Checks that hold for every kind of try. A new trap is one more function here, listed in `SCORE_CHECKS`.

A trap that only one task has goes in that task's `checks.py`, and in the `Evidence` that it gives.
"""

import numpy as np

from learnable.core.checks import BELOW_COSTS, IN_PERIOD, LABEL_ONLY, NOT_SHOWN, SUSPECT, Check
from learnable.core.metrics import Estimate
from learnable.core.wording import counted
from learnable.stats.dependence import Dependence
from learnable.stats.evidence import Candidate, Checker
from learnable.stats.inference import infer

TOO_GOOD = "No honest forecast of returns scores this well."
_HOLDS_WITH_CONFIDENCE = 0.9
# With this share of an alpha left, it is not tested again, so that a close call is not lost to noise alone.
_HARDLY_LESS = 0.9
# As a share of the whole alpha.
_LEAST_ERROR_LEFT = 0.1


def later_dates(candidate: Candidate) -> Check | None:
    """Returns a failed Check for a try that was tested in the period that it trained on."""
    if not candidate.outcome.in_period:
        return None
    return Check(
        name="Tested on later dates",
        passed=False,
        figure=f"under {candidate.outcome.in_period}, training sees the test's period",
        reason="Such a score says nothing about the future.",
        verdict=IN_PERIOD,
    )


def believable(limit: float, candidate: Candidate) -> Check | None:
    """Returns whether the score's interval reaches down to what an honest forecast of returns can score."""
    metric = candidate.score.metric
    low = candidate.score.inference.low
    if np.isnan(low):
        return None
    return Check(
        name="Believable",
        passed=bool(low <= limit),
        figure=f"its interval starts {'under' if low <= limit else 'over'} {metric.show(limit)}",
        reason=TOO_GOOD,
        verdict=SUSPECT,
    )


def enough_data(candidate: Candidate) -> Check:
    """Returns whether the test rows allow a valid test."""
    dependence = candidate.outcome.dependence
    return Check(
        name="Enough data",
        passed=not dependence.shortage,
        figure=dependence.amount,
        reason=f"There is too little data: {dependence.shortage}." if dependence.shortage else "",
        verdict=NOT_SHOWN,
    )


def beats_luck(candidate: Candidate) -> Check | None:
    """Returns whether the score of a label that is no return is higher than the best of all the tries' by luck."""
    if candidate.returns:
        return None
    return Check(
        name="Beats its placebo" if candidate.outcome.placebo else "Beats luck",
        passed=candidate.passes(candidate.score),
        figure=_score_in_words(candidate) + _tries_in_words(candidate),
        reason=f"To pass, p must be under {candidate.alpha:g}.",
        verdict=NOT_SHOWN,
    )


def return_beats_luck(candidate: Candidate) -> Check | None:
    """Returns whether trading it earns more than luck would. Its score only says which verdict failing gives."""
    if not candidate.returns:
        return None
    earned = candidate.returns.before_costs
    reason = f"To pass, the alpha's p must be under {candidate.alpha:g}."
    figure = candidate.in_words(earned) + _tries_in_words(candidate)
    # Positions have no score but their alpha.
    has_a_score = candidate.score.metric != earned.metric
    if has_a_score:
        figure += f". The score is {_score_in_words(candidate)}"
    score_passes = has_a_score and candidate.passes(candidate.score)
    if score_passes:
        reason += " Only the score's is."
    return Check(
        name="The return beats luck",
        passed=candidate.passes(earned),
        figure=figure,
        reason=reason,
        verdict=LABEL_ONLY if score_passes else NOT_SHOWN,
    )


def left_after_costs(candidate: Candidate) -> Check | None:
    """Returns whether a return that is no luck outweighs the costs of trading for it."""
    if not candidate.returns:
        return None
    metric, estimate, inference, _ = candidate.returns.after_costs
    value = metric.show_interval(estimate.value, inference.low, inference.high, candidate.confidence)
    return Check(
        name="Left after costs",
        passed=bool(estimate.value > 0),
        figure=f"{metric.title} {value}",
        reason="Costs use the edge up. Each trade costs `cost_bps`, or half a tick if that is more.",
        verdict=BELOW_COSTS,
    )


def _score_in_words(candidate: Candidate) -> str:
    words = candidate.in_words(candidate.score)
    placebo = candidate.outcome.placebo
    if placebo is None:
        return words
    if not placebo.shuffles:
        return f"{words}, as its placebo could not be scored on the shuffled bars"
    return f"{words}, against a placebo of {candidate.score.metric.show(placebo.score)}"


def _tries_in_words(candidate: Candidate) -> str:
    if np.isnan(candidate.deciding.p_adjusted):
        return ""
    return f", allowing for {counted(candidate.tries, 'try', 'tries')}"


def edge_holds(whole: float, left: Estimate, dependence: Dependence) -> bool:
    """Returns whether an edge outlasts the removal of another cause: half of the `whole` is `left`, and is no luck.

    The edge has already beaten all the tries, so this test is one-sided and allows for none.
    """
    (inference,) = infer([left], 0.0, dependence, _HOLDS_WITH_CONFIDENCE)
    return bool(left.value >= whole / 2 and inference.low > 0)


def holds_as_well(name: str, candidate: Candidate, left: Estimate, how: str, reason: str) -> Check:
    """Returns whether an alpha still beats luck and all the tries when it is measured in a stricter way.

    left: the alpha in that way.
    how: that way, in words that go before "its alpha is".
    """
    metric, whole, inference, p_adjusted = candidate.deciding
    passed = left.value >= _HARDLY_LESS * whole.value
    if not passed and left.value > 0:
        # A near perfect fit leaves next to no error, and then any trace of an alpha would pass.
        least_error = max(whole.least_error, left.least_error, _LEAST_ERROR_LEFT * whole.value)
        dependence = candidate.outcome.dependence
        (test,) = infer([left._replace(least_error=least_error)], 0.0, dependence, candidate.confidence)
        effective_tries = max(p_adjusted / inference.p_value, 1) if inference.p_value else candidate.tries
        passed = test.p_value * min(effective_tries, candidate.tries) < candidate.alpha
    return Check(name, bool(passed), f"{how}, its alpha is {metric.show(left.value)}", reason, NOT_SHOWN)


def holds_after_interest(candidate: Candidate, due: float, least_error: float = 0.0) -> Check:
    """Returns whether an alpha is left once this much a year is taken off, for the money that its beta leaves idle."""
    estimate = candidate.deciding.estimate
    left = estimate._replace(value=estimate.value - due, least_error=max(estimate.least_error, least_error))
    reason = "Cash would have earned the rest."
    return holds_as_well("Holds after interest", candidate, left, "after interest at the bill rate", reason)


# In the order in which they decide.
SCORE_CHECKS: list[Checker] = [enough_data, beats_luck, return_beats_luck]
