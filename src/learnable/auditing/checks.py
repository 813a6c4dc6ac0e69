"""The Checks that an audit adds to its task's. A study needs neither, since it makes its own predictions."""

from collections.abc import Mapping

import numpy as np

from learnable.auditing.lead_lag import LaterReturn
from learnable.core.checks import SUSPECT, Check
from learnable.stats.evidence import Candidate

BLIND = "Made from no later price"
LAST_DATES = "Holds on the last dates"
# The usual shares of the dates that a model is trained on.
TRAINING_SHARES = (0.6, 0.7, 0.8)
# In standard errors: how much worse the last dates must do, and how well they would have to do to stand alone.
CLEARLY_WORSE = 2.15
STANDS_ALONE = 1.65
ON_FIRSTS = Check(
    name="Known on its date",
    passed=False,
    figure="every date is the first of a month",
    reason="pandas dates a figure for a whole month that way. If these are such figures, move them to the month's "
    "end. If they were known on the first, say so with `--dated known`.",
    verdict=SUSPECT,
)


def blind_to_later_returns(later_returns: Mapping[str, LaterReturn], candidate: Candidate) -> Check | None:
    """Returns whether a column goes with no later return better than a forecast can. That would be a leak."""
    later = later_returns.get(candidate.outcome.key["features"])
    if later is None:
        return None
    return Check(
        name=BLIND,
        passed=not later.is_beyond_belief,
        figure=f"it goes most with the return {later.which} after its date (rank correlation {later.correlation:.2f})",
        reason="No forecast does that well, so it was probably made from later prices.",
        verdict=SUSPECT,
    )


def holds_on_the_last_dates(candidate: Candidate) -> Check:
    """Returns whether the edge lasts to the end. That of a model which is scored on its training dates stops."""
    metric, estimate, inference, _ = candidate.deciding
    influence = estimate.influence
    # An edge that stops is a slow swing, and must not count as its own error.
    error = np.fmin(inference.error, inference.without_swings)
    splits = []
    for share in TRAINING_SHARES:
        first_count = int(share * len(influence))
        lead = influence[:first_count].sum()
        # The part of the estimate's variance that the first dates hold.
        first_variance = (influence[:first_count] ** 2).sum() / (influence**2).sum()
        lead_error = error * np.sqrt(first_variance * (1 - share) ** 2 + (1 - first_variance) * share**2)
        last = estimate.value - lead / (1 - share)
        last_error = error * np.sqrt(1 - first_variance) / (1 - share)
        stops = lead > CLEARLY_WORSE * lead_error and last < STANDS_ALONE * last_error
        splits.append((stops, lead / lead_error, share, estimate.value + lead / share, last))
    stops, _, share, first, last = max(splits)
    return Check(
        name=LAST_DATES,
        passed=not stops,
        figure=f"its alpha is {metric.show(first)} on the first {share:.0%} of the dates, and {metric.show(last)} on "
        "the rest",
        reason="A model does that if it was trained on the first ones.",
        remedy="give the last day of training with `--trained-until`, or for a rule that was never fitted, a day "
        "before the first date",
        verdict=SUSPECT,
    )


def not_dated_on_firsts(candidate: Candidate) -> Check:
    """Returns a failed Check. It is made only of an edge in scores that may hold the month which they predict."""
    return ON_FIRSTS
