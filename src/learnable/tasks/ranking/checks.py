"""The Checks that a ranking adds to the judge's own."""

from functools import partial

import numpy as np

from learnable.core.checks import SUSPECT, Check
from learnable.portfolio.weights import by_rank
from learnable.stats.alpha import OF_A_RANKING
from learnable.stats.checks import TOO_GOOD, believable, edge_holds, holds_after_interest
from learnable.stats.cross_sections import ranks
from learnable.stats.evidence import Candidate, Checker
from learnable.stats.inference import infer
from learnable.stats.metrics import RANK_IC
from learnable.tasks.common.same_close import holds_at_the_next_price
from learnable.tasks.ranking.books import Books
from learnable.tasks.ranking.hindsight import FALLEN, LOW_ADJUSTED_PRICE, MUCH_ADJUSTED, VOLATILE, telltale_traits
from learnable.tasks.ranking.outcomes import RankingOutcome
from learnable.tasks.ranking.tested_dates import TestedDates

# A rank IC that no honest forecast of returns reaches.
BEYOND_BELIEF = 0.25
# How many standard errors from 0 a rank IC must also be.
_ERRORS_BEYOND_LUCK = 4
# The correlation with a trait from which an edge must also hold without it.
FAVOURS = 0.1
# With this share of its alpha left, an edge has not gone, even if the rest could be luck.
_MOST_OF_IT = 0.75
_RECOVERY_CONFIDENCE = 0.995
HINDSIGHT = "Holds without hindsight"


def ranking_of(candidate: Candidate) -> RankingOutcome:
    """Returns the candidate's outcome, with all that a ranking measures of it."""
    assert isinstance(candidate.outcome, RankingOutcome)
    return candidate.outcome


def next_day_unknown(candidate: Candidate) -> Check | None:
    """Returns whether the scores are blind to the very next day. A delay could step over a leak of that one."""
    rank_ic = ranking_of(candidate).next_day_rank_ic
    samples = ranking_of(candidate).sample_counts["n_test"]
    if np.isnan(rank_ic) or not samples:
        return None
    # A handful of samples can be in the right order by luck.
    limit = max(BEYOND_BELIEF, round(_ERRORS_BEYOND_LUCK / np.sqrt(samples), 2))
    return Check(
        name="Does not know the next day",
        passed=bool(rank_ic <= limit),
        figure=f"its rank IC with that day's return is {RANK_IC.show(rank_ic)}, against a limit of {limit:g}",
        reason=TOO_GOOD,
        verdict=SUSPECT,
    )


def not_too_good(candidate: Candidate) -> Check | None:
    """Returns a failed Check for an edge that is beyond belief, even though its interval reaches under the limit."""
    if candidate.score.value <= BEYOND_BELIEF:
        return None
    return Check("Not too good", False, f"its rank IC is over {BEYOND_BELIEF}", TOO_GOOD, SUSPECT)


def holds_without_hindsight(candidate: Candidate) -> Check:
    """Returns whether the edge owes nothing to later splits, nor to a list that was made later."""
    outcome = ranking_of(candidate)
    scored = outcome.scored
    return hindsight_check(scored.scores(), scored.dates, scored.books, outcome.survivors)


def hindsight_check(scores: np.ndarray, dates: TestedDates, books: Books, survivors: str) -> Check:
    """Returns that Check of any scores. `survivors` says why the tickers are such, if they are."""
    traits = telltale_traits(dates, is_list_made_later=bool(survivors))
    favoured = {name: liking for name, liking in dates.likings(scores, traits).items() if liking > FAVOURS}
    if VOLATILE in favoured and not _fallen_stocks_recover(dates, books, scores, traits):
        del favoured[VOLATILE]
    if not favoured:
        kinds = "small, thin, cheap or fallen stocks" if survivors else "low or much adjusted prices"
        return Check(HINDSIGHT, True, f"it does not favour {kinds}", "", SUSPECT)
    whole, left, dependence = books.without(books.weights(scores), scores, [traits[name] for name in favoured])
    kinds = ", ".join(f"{name} ({liking:.2f})" for name, liking in favoured.items())
    show = OF_A_RANKING.before_costs.show
    reason = "Later splits set the level of an adjusted price."
    remedy = "use ratios of prices, or prices as they were traded"
    if survivors:
        reason = "A list that was made later holds the stocks that grew, and lacks those that failed."
        remedy = "give the members as they were on each date, with the prices of those that left"
        if favoured.keys() & {LOW_ADJUSTED_PRICE, MUCH_ADJUSTED}:
            reason += " And later splits set the level of an adjusted price."
    return Check(
        name=HINDSIGHT,
        passed=bool(left.value >= _MOST_OF_IT * whole.value > 0) or edge_holds(whole.value, left, dependence),
        figure=f"by rank correlation it favours stocks that are {kinds}; without that, an alpha of "
        f"{show(whole.value)} becomes {show(left.value)}",
        reason=reason,
        verdict=SUSPECT,
        remedy=remedy,
    )


def _fallen_stocks_recover(dates: TestedDates, books: Books, scores: np.ndarray, traits: dict[str, np.ndarray]) -> bool:
    """Returns whether fallen stocks earn more than others that are as volatile, as they do where the failed are gone.

    Only then is an edge of volatile stocks put down to the list, since it may be a real premium.
    """
    sampled = dates.sampled
    fallen = np.full(scores.shape, np.nan)
    fallen[sampled] = np.where(np.isnan(scores[sampled]), np.nan, traits[FALLEN])
    _, left, dependence = books.without(by_rank(np.nan_to_num(ranks(fallen))), fallen, [traits[VOLATILE]])
    (inference,) = infer([left], 0.0, dependence, _RECOVERY_CONFIDENCE)
    return bool(inference.low > 0)


def holds_a_day_later(candidate: Candidate) -> Check | None:
    """Returns the Check of a ranking that is bought with no delay."""
    outcome = ranking_of(candidate)
    dates = outcome.scored.dates
    if dates.label.delay:
        return None
    scores = outcome.scored.scores()
    own_day = dates.holdings.returns(dates.rows[dates.sampled], delay=-1, horizon=1)
    correlation = dates.likings(scores, {"own day": own_day})["own day"]
    books = outcome.scored.books
    later = books.a_day_later(books.weights(scores), scores, outcome.rows)
    return holds_at_the_next_price(candidate, correlation, outcome.sample_counts["n_test"], later, outcome.dependence)


def more_than_interest(candidate: Candidate) -> Check | None:
    """Returns whether the alpha is more than interest, which a book of calm stocks seems to earn as alpha."""
    outcome = ranking_of(candidate)
    factors = outcome.scored.books.rules.factors
    if factors and factors.interest:
        return None
    return holds_after_interest(candidate, outcome.scored.books.interest_due(outcome.rows))


LEAK_CHECKS: list[Checker] = [partial(believable, BEYOND_BELIEF), next_day_unknown]
EDGE_CHECKS: list[Checker] = [holds_without_hindsight, not_too_good, holds_a_day_later, more_than_interest]
