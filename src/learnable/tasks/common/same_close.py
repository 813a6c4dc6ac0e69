"""The Check of a try that is traded at the very close of its date."""

import numpy as np

from learnable.core.checks import SUSPECT, Check
from learnable.core.metrics import Estimate
from learnable.stats.checks import edge_holds
from learnable.stats.dependence import Dependence
from learnable.stats.evidence import Candidate

# The least correlation with the day's own return that shows a score to be made from its close.
_MADE_FROM_THE_CLOSE = 0.05


def holds_at_the_next_price(
    candidate: Candidate, correlation: float, samples: int, later: Estimate, dependence: Dependence
) -> Check:
    """Returns whether the edge needs no trade at a close that the score was made from, which nobody could place.

    correlation: of the score and the return that ends at that close, over so many `samples`.
    later: the alpha, if each trade is at the next price.
    """
    figure = f"its correlation with the day's own return is {np.nan_to_num(correlation):.2f}"
    is_made_from_the_close = abs(correlation) > max(_MADE_FROM_THE_CLOSE, 2 / np.sqrt(samples))
    if is_made_from_the_close:
        figure += f", and its alpha at the next price is {candidate.deciding.metric.show(later.value)}"
    return Check(
        name="Holds at the next price",
        passed=not is_made_from_the_close or edge_holds(candidate.deciding.value, later, dependence),
        figure=figure,
        reason="It trades at or next to the close that it is made from, where bounce and stale prices count as skill.",
        remedy="make the score from earlier prices, or trade later",
        verdict=SUSPECT,
    )
