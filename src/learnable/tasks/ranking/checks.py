"""The Checks that a ranking adds to the judge's own."""

from functools import partial

import numpy as np

from learnable.core.checks import SUSPECT, Check
from learnable.stats.checks import TOO_GOOD, believable
from learnable.stats.evidence import Candidate, Checker
from learnable.stats.metrics import RANK_IC
from learnable.tasks.ranking.outcomes import RankingOutcome
from learnable.tasks.ranking.tested_dates import NEXT_DAY

# A rank IC that no honest forecast of returns reaches.
BEYOND_BELIEF = 0.25
# The correlation with cheapness from which an edge must also hold without it.
LEANS_ON_PRICE = 0.2
PRICE_LEVEL = "Holds without the price level"
LATER_SPLITS = (
    "no edge left once the level of the adjusted price is taken out, and later splits set that level. Use ratios of "
    "prices, or prices as they were traded"
)


def ranking_of(candidate: Candidate) -> RankingOutcome:
    """Returns the candidate's outcome, with all that a ranking measures of it."""
    assert isinstance(candidate.outcome, RankingOutcome)
    return candidate.outcome


def next_day_unknown(candidate: Candidate) -> Check | None:
    """Returns whether the scores are blind to the very next day. A delay could step over a leak of that one."""
    rank_ic = ranking_of(candidate).decay[NEXT_DAY]
    if np.isnan(rank_ic):
        return None
    return Check(
        name="Does not know the next day",
        passed=bool(rank_ic <= BEYOND_BELIEF),
        figure=f"its rank IC with that day's return is {RANK_IC.show(rank_ic)}, against a limit of {BEYOND_BELIEF}",
        reason=TOO_GOOD,
        verdict=SUSPECT,
    )


def not_too_good(candidate: Candidate) -> Check | None:
    """Returns a failed Check for an edge that is beyond belief, even though its interval reaches under the limit."""
    if candidate.score.value <= BEYOND_BELIEF:
        return None
    return Check("Not too good", False, f"its rank IC is over {BEYOND_BELIEF}", TOO_GOOD, SUSPECT)


def holds_without_price_level(candidate: Candidate) -> Check:
    """Returns whether the edge owes nothing to later splits.

    Adjusting lowers the past prices of stocks that go on to split, and those are the ones that rose.
    """
    scored = ranking_of(candidate).scored
    left, correlations = scored.dates.without_price_level(scored.scores())
    closest = np.nan_to_num(np.fmax.reduce(list(correlations.values())))
    figure = f"its liking for low or much adjusted prices is a correlation of {closest:.2f}"
    leans_on_price = closest > LEANS_ON_PRICE
    if leans_on_price:
        figure += f", and its rank IC without that is {RANK_IC.show(left['rank_ic'])}"
    else:
        figure += f", against a limit of {LEANS_ON_PRICE}"
    holds = left["rank_ic_low"] > 0 and left["spread_low"] > 0
    return Check(PRICE_LEVEL, bool(holds or not leans_on_price), figure, f"There is {LATER_SPLITS}.", SUSPECT)


LEAK_CHECKS: list[Checker] = [partial(believable, BEYOND_BELIEF), next_day_unknown]
EDGE_CHECKS: list[Checker] = [holds_without_price_level, not_too_good]
