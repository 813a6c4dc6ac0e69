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
from learnable.stats.evidence import Candidate, Checker
from learnable.stats.periods import period_name
from learnable.stats.regression import Regression, beta_so_far, mean_of, with_neighbours

# A Sharpe ratio, with the factors taken out, that hardly any real strategy keeps up.
BEYOND_BELIEF = 3.0
FEWEST_LOSSES = 3
# What a stock index may well pay in a year.
DIVIDEND_YIELD = 0.02
# In standard errors.
_CLEARLY = 2
# Yearly. Less is rounding.
_NO_INTEREST = 1e-5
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
    span, _, _, invested = outcome.part
    rates = bills.accrued(span.starts, span.ends)
    beta = np.nan_to_num(outcome.beta)
    # The alpha that what was taken out gives to holding the market, in each way that this might have been done.
    of_the_market = beta * span.benchmark_interest
    if includes_interest:
        # With free loans and idle cash, or as long-short returns.
        dues = [of_the_market - span.interest, of_the_market - span.interest - beta * rates]
    else:
        dues = [of_the_market - beta * rates + invested * (rates - span.interest)]
    due = max(float(np.nanmean(one)) for one in dues) * span.periods_a_year
    return holds_after_interest(candidate, due, INTEREST_ERROR) if due > _NO_INTEREST else None


def beats_holding(held_alike: Growth) -> Checker:
    """Returns the Check that an alpha is more than that of holding the same assets all the time."""

    @lru_cache(maxsize=2)
    def with_holdings(span: Span) -> Regression:
        returns = np.nan_to_num(held_alike.between(span.starts, span.ends)) - span.benchmark_interest[:, None]
        return Regression(np.hstack([span.regressors, returns]))

    def check(candidate: Candidate) -> Check:
        outcome = outcome_of(candidate)
        span = outcome.part.span
        return holds_as_well(
            "Beats holding the same",
            candidate,
            mean_of(span.hedged(outcome.gross_excess, with_holdings(span))),
            "against holding the prices' own tickers as well",
            "Those did well, and to pick them afterwards takes no skill.",
        )

    return check


def more_than_dividends(side: int, candidate: Candidate) -> Check | None:
    """Returns whether the alpha is more than the dividends that only one of the backtest and its market may have.

    `side` is 1 if the market may lack them, which flatters a long, and -1 if the backtest may, which flatters a short.
    """
    exposure = side * outcome_of(candidate).beta
    if not exposure > 0:
        return None
    dividends = DIVIDEND_YIELD * exposure
    _, estimate, inference, _ = candidate.deciding
    # In some decades the yield was half as much again.
    margin = max(_CLEARLY * inference.error, dividends / 2)
    whose = "the benchmark" if side > 0 else "its prices"
    return Check(
        name="More than dividends",
        passed=bool(estimate.value - dividends > margin),
        figure=f"{whose} may lack the dividends, which could give it an alpha of {percent(dividends)}",
        reason="Merely holding the market, or selling it short, would then have one.",
        verdict=SUSPECT,
        remedy="give adjusted closes, in a lone column `adj_close`" if side > 0 else "judge it against its own prices",
    )


def against_no_market(candidate: Candidate) -> Check:
    """Returns a failed Check. It is made only of an alpha against factors of which none is known to be the market."""
    return Check(
        name="The market is taken out",
        passed=False,
        figure="no factor is called `Mkt-RF`",
        reason="Merely holding the market would have an alpha against the others.",
        verdict=SUSPECT,
        remedy="give a `--benchmark`, which is `cash` if these factors hold the market or the backtest holds none",
    )
