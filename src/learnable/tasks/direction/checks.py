"""The Checks that a direction study adds to the judge's own."""

from functools import partial

import numpy as np

from learnable.core.checks import LABEL_ONLY, SUSPECT, Check
from learnable.stats.checks import TOO_GOOD, believable
from learnable.stats.evidence import Candidate, Checker
from learnable.stats.metrics import LEAD_OVER_NO_CHANGE
from learnable.stats.ranks import rank_correlation
from learnable.tasks.common.same_close import holds_at_the_next_price

# A balanced accuracy that no honest forecast of returns is sure to pass, and the rank correlation that goes with it.
BEYOND_BELIEF = 0.65
CORRELATION_BEYOND_BELIEF = 0.45

is_believable: Checker = partial(believable, BEYOND_BELIEF)


def return_unknown(spans: dict[str, int], candidate: Candidate) -> Check | None:
    """Returns whether the score is blind to returns that its own label would not show a leak of.

    `spans` names the columns of those returns, each with its days.
    """
    rows = candidate.outcome.rows
    found = []
    for column, days in spans.items():
        correlation = rank_correlation(rows["favour"].to_numpy(), rows[column].to_numpy())
        if not np.isnan(correlation):
            found.append((abs(correlation) - 2 * np.sqrt(days / len(rows)), correlation, days))
    if not found:
        return None
    at_least, correlation, days = max(found)
    span = "the next day's return" if days == 1 else f"the return of the next {days} days"
    return Check(
        name="Does not know the return",
        passed=bool(at_least <= CORRELATION_BEYOND_BELIEF),
        figure=f"its rank correlation with {span} is {correlation:.2f}",
        reason=TOO_GOOD,
        verdict=SUSPECT,
    )


def beats_no_change(candidate: Candidate) -> Check:
    """Returns whether it does better than expecting no change. A label that is no return often persists by itself."""
    lead = candidate.further[LEAD_OVER_NO_CHANGE.name]
    return Check(
        name='Beats "same as now"',
        passed=candidate.passes(lead),
        figure=candidate.in_words(lead),
        reason="The label can be predicted, but this is not shown to do it better than expecting no change.",
        verdict=LABEL_ONLY,
    )


def holds_away_from_the_close(candidate: Candidate) -> Check | None:
    """Returns the Check of a series that is traded at the close, or at opens that are little more than that."""
    rows = candidate.outcome.rows
    if rows["market"].equals(rows["later"]):
        return None
    dependence = candidate.outcome.dependence
    correlation = rank_correlation(rows["favour"].to_numpy(), rows["last_move"].to_numpy())
    later = candidate.deciding.metric.estimate(rows.assign(market=rows["later"]), dependence.units)
    return holds_at_the_next_price(candidate, correlation, len(rows), later, dependence)


# For a forecast of returns.
EDGE_CHECKS: list[Checker] = [holds_away_from_the_close]
