"""The Checks that an audit adds to its task's. A study needs neither, since it makes its own predictions."""

from collections.abc import Mapping

from learnable.auditing.lead_lag import LaterReturn
from learnable.core.checks import SUSPECT, Check
from learnable.stats.evidence import Candidate

BLIND = "Made from no later price"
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


def not_dated_on_firsts(candidate: Candidate) -> Check:
    """Returns a failed Check. It is made only of an edge in scores that may hold the month which they predict."""
    return ON_FIRSTS
