"""The Checks of a backtest. Each but the first looks for another cause of an alpha that has beaten luck."""

from functools import lru_cache

import numpy as np
from scipy.special import chdtri

from learnable.auditing.backtests.outcomes import INTEREST_ERROR, BacktestOutcome
from learnable.auditing.backtests.yardstick import MARKET, Span
from learnable.core.checks import NOT_SHOWN, SUSPECT, Check
from learnable.core.wording import percent
from learnable.data.growth import Growth
from learnable.stats.checks import holds_after_interest, holds_as_well
from learnable.stats.evidence import Candidate
from learnable.stats.periods import period_name
from learnable.stats.regression import Regression, beta_so_far, mean_of, with_neighbours

# A Sharpe ratio, with the factors taken out, that hardly any real strategy keeps up.
BEYOND_BELIEF = 3.0
FEWEST_LOSSES = 3
# What a stock index may well pay in a year.
DIVIDEND_YIELD = 0.03
# The market's returns that a stale or misdated mark may follow: the next period's, and earlier ones.
_NEIGHBOURS_OF_A_DAY = (range(-1, 0), *(range(lag, lag + 1) for lag in range(1, 6)), range(6, 11), range(11, 22))
_NEIGHBOURS = (range(-1, 0), range(1, 2), range(2, 3), range(3, 7))
# How often a record that does not follow those is taken to.
_FOLLOWS_BY_LUCK = 0.1
_FEWEST_FOR_A_BETA = 12


def outcome_of(candidate: Candidate) -> BacktestOutcome:
    """Returns the candidate's outcome, with all that is measured of a backtest."""
    assert isinstance(candidate.outcome, BacktestOutcome)
    return candidate.outcome


def believable(candidate: Candidate) -> Check | None:
    """Returns whether a real strategy could have this record."""
    outcome = outcome_of(candidate)
    _, estimate, inference, _ = candidate.deciding
    if np.isnan(inference.low):
        return None
    # A leak earns most in wild years. Such swings must not count as doubt that it is one.
    error = max(np.fmin(inference.error, inference.without_swings), estimate.least_error)
    least_alpha = estimate.value - 2 * error
    is_too_steady = least_alpha > BEYOND_BELIEF * outcome.own_volatility
    losses = np.count_nonzero(outcome.gross_excess < 0)
    never_loses = least_alpha > 0 and losses < FEWEST_LOSSES
    figure = f"with the factors taken out, its Sharpe ratio {'is surely over' if is_too_steady else 'may be under'} "
    figure += f"{BEYOND_BELIEF:g}"
    if never_loses and not is_too_steady:
        figure = f"it loses in {losses} of its {outcome.dependence.amount}"
    return Check(
        name="Believable",
        passed=not (is_too_steady or never_loses),
        figure=figure,
        reason="Hardly any real record is that good. Look for a leak, smoothed prices, interest that counts as profit, "
        "or a rare large loss that has not come yet.",
        verdict=SUSPECT,
    )


@lru_cache(maxsize=2)
def _with_neighbours(span: Span) -> Regression:
    lags = _NEIGHBOURS_OF_A_DAY if period_name(span.periods_a_year) == "day" else _NEIGHBOURS
    return Regression(np.hstack([span.regressors, with_neighbours(span.factors[MARKET], lags)]))


def holds_with_stale_marks(candidate: Candidate) -> Check | None:
    """Returns whether the alpha is more than a beta that shows late, as that of a seldom traded asset does."""
    outcome = outcome_of(candidate)
    span = outcome.part.span
    if MARKET not in span.factors:
        return None
    name = "Holds with stale marks"
    regression = _with_neighbours(span)
    fitted = regression.fit(outcome.gross_excess)
    neighbours = regression.loadings(fitted)[len(span.factors) :]
    squared_t = sum(one.value**2 / (one.influence @ one.influence or np.inf) for one in neighbours)
    # Loadings that are only noise would cost a true alpha its verdict, and protect nothing.
    if squared_t < chdtri(len(neighbours), _FOLLOWS_BY_LUCK):
        return Check(name, True, "it does not follow the market's earlier returns, nor its next one", "", NOT_SHOWN)
    return holds_as_well(
        name,
        candidate,
        mean_of(regression.hedged(fitted) * span.periods_a_year),
        "with the market's earlier returns and its next one taken out too",
        "It follows the market out of step, as stale or misdated marks do, and that hides its beta.",
    )


def holds_with_the_beta_so_far(candidate: Candidate) -> Check | None:
    """Returns whether the alpha needs no hindsight of the beta.

    Against its mean over the whole period, a position that grows as any random walk falls seems well timed.
    """
    outcome = outcome_of(candidate)
    span = outcome.part.span
    if MARKET not in span.factors:
        return None
    market = span.factors[MARKET]
    fitted = span.regression.fit(outcome.gross_excess)
    of_the_market = fitted.alpha + fitted.residuals + outcome.beta * market
    fewest = max(_FEWEST_FOR_A_BETA, round(span.periods_a_year / 4))
    left = of_the_market - beta_so_far(of_the_market, market, fewest) * market
    return holds_as_well(
        "Holds with the beta so far",
        candidate,
        mean_of(left * span.periods_a_year),
        "hedged by the beta that was known on each date",
        "Its beta drifts, and the alpha comes from knowing the whole period's.",
    )


def holds_after_borrowing(bills: Growth, includes_interest: bool, candidate: Candidate) -> Check | None:
    """Returns whether the alpha is more than interest that the backtest earned, or did not pay."""
    outcome = outcome_of(candidate)
    span = outcome.part.span
    rates = bills.accrued(span.starts, span.ends)
    beta = np.nan_to_num(outcome.beta)
    if includes_interest and beta > 1:
        # The rate has been taken from its own capital, but it may have borrowed the rest for nothing.
        due = (beta - 1) * rates
    elif not span.interest.any():
        due = (outcome.part.invested - beta) * rates
    else:
        return None
    return holds_after_interest(candidate, float(due.mean() * span.periods_a_year), INTEREST_ERROR)


class BeatsHolding:
    """The Check that the alpha is more than that of holding the same assets all the time."""

    def __init__(self, held_alike: Growth) -> None:
        self._held_alike = held_alike
        self._regression = lru_cache(maxsize=2)(self._with_holdings)

    def _with_holdings(self, span: Span) -> Regression:
        returns = np.nan_to_num(self._held_alike.between(span.starts, span.ends)) - span.benchmark_interest[:, None]
        return Regression(np.hstack([span.regressors, returns]))

    def __call__(self, candidate: Candidate) -> Check:
        outcome = outcome_of(candidate)
        span = outcome.part.span
        return holds_as_well(
            "Beats holding the same",
            candidate,
            mean_of(span.hedged(outcome.gross_excess, self._regression(span))),
            "against holding the prices' own tickers as well",
            "Those did well, and to pick them afterwards takes no skill.",
        )


def more_than_dividends(candidate: Candidate) -> Check:
    """Returns whether the alpha is too large to be the dividends that a benchmark of plain closes may lack."""
    dividends = DIVIDEND_YIELD * max(outcome_of(candidate).beta, 0)
    return Check(
        name="More than dividends",
        passed=bool(candidate.deciding.value > dividends),
        figure=f"the benchmark's closes may lack their dividends, which could give it an alpha of {percent(dividends)}",
        reason="Merely holding the benchmark would then beat it.",
        verdict=SUSPECT,
        remedy="give the benchmark's adjusted closes, or call them `adj_close` if they are",
    )
