"""The Checks that hold for every kind of try. A new trap is one more function here, listed in `SCORE_CHECKS`.

A trap that only one task has goes in that task's `checks.py`, and in the `Evidence` that it gives.
"""

import numpy as np

from learnable.core.checks import IN_PERIOD, LABEL_ONLY, NOT_SHOWN, SUSPECT, Check
from learnable.core.wording import counted
from learnable.stats.evidence import Candidate, Checker

TOO_GOOD = "No honest forecast of returns scores this well."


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


def beats_luck(candidate: Candidate) -> Check:
    """Returns whether the score is above chance by more than the best of all the tries would be by luck."""
    figure = candidate.in_words(candidate.score)
    if not np.isnan(candidate.score.p_adjusted):
        figure += f", which allows for {counted(candidate.tries, 'try', 'tries')}"
    return Check(
        name="Beats luck",
        passed=bool(candidate.score.p_adjusted < candidate.alpha),
        figure=figure,
        reason=f"To pass, p must be under {candidate.alpha:g}.",
        verdict=NOT_SHOWN,
    )


def return_follows(candidate: Candidate) -> Check | None:
    """Returns whether its favourites go on to return more than the others, by the same test."""
    if candidate.returns is None:
        return None
    return Check(
        name="The return follows",
        passed=bool(candidate.returns.p_adjusted < candidate.alpha),
        figure=candidate.in_words(candidate.returns),
        reason="Its favourites are not shown to earn more.",
        verdict=LABEL_ONLY,
    )


def over_a_tick(candidate: Candidate) -> Check | None:
    """Returns whether a return that is no luck is also more than the rounding of prices can give."""
    returns = candidate.returns
    if returns is None or returns.estimate.tick is None or not returns.p_adjusted < candidate.alpha:
        return None
    return Check(
        name="More than a tick",
        passed=bool(returns.value > returns.estimate.tick),
        figure=f"one step of the price is {returns.estimate.tick:.3%} of it",
        reason="Rounding alone can give a spread that small.",
        verdict=LABEL_ONLY,
    )


# In the order in which they decide.
SCORE_CHECKS: list[Checker] = [enough_data, beats_luck, return_follows, over_a_tick]
