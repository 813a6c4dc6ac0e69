"""Alpha: what trading a try earns in a year, less what its exposure to the market would have earned.

Each row is a book, which is the positions that one date's scores call for, held until the label is settled. It has:

gross, cost: what the book earns, and what opening it costs.
market: what the market earns meanwhile.
books_a_year: how many such spans a year holds.
edge_a_unit: the edge in the score that goes with a book's earning 1.
position: for one series, how much of it the book holds.
market_noise, shared_noise: for a ranking, what the stocks' own moves add to the market's variance and covariance.
interest, invested: for a ranking with factors, what cash earns meanwhile, and the book's weights added up. Then each
    factor's return has a column too.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnable.core.metrics import Estimate, Metric
from learnable.stats.evidence import Returns
from learnable.stats.regression import Regression

BEFORE_COSTS = "alpha_gross"
AFTER_COSTS = "alpha"
INTEREST = "interest"
# It begins the name of a factor's column.
FACTOR = "factor: "


class Hedged(NamedTuple):
    beta: float
    # Each book's return with the market taken out. Their mean is the alpha, and its error is theirs.
    returns: np.ndarray


def timing(rows: pd.DataFrame) -> Hedged:
    """Returns one series' books less their mean position, which would have earned as much with no forecast."""
    position = rows["position"].to_numpy()
    market = rows["market"].to_numpy()
    beta = position.mean()
    return Hedged(float(beta), (position - beta) * (market - market.mean()))


def selection(rows: pd.DataFrame) -> Hedged:
    """Returns a ranking's books less their regression on the market.

    The mean of a few stocks holds some of each one's own moves. Left in, those would shrink every beta, and give a
    book of wild stocks a beta that it does not have.
    """
    gross = rows["gross"].to_numpy()
    market = rows["market"].to_numpy()
    mean_market = market.mean()
    deviation = market - mean_market
    # Stocks that have little in common leave too little to divide by.
    variance = max(market.var() - rows["market_noise"].mean(), market.var() / 2) or np.inf
    beta = ((deviation * gross).mean() - rows["shared_noise"].mean()) / variance
    alpha = gross.mean() - beta * mean_market
    residuals = gross - alpha - beta * market
    # The beta is uncertain too, which matters the more, the more the market rose.
    in_the_beta = residuals * deviation
    return Hedged(float(beta), alpha + residuals - mean_market * (in_the_beta - in_the_beta.mean()) / variance)


def against_factors(rows: pd.DataFrame) -> Hedged:
    """Returns a ranking's books less their regression on the market, and on the factors if it has any.

    The market of its own stocks stays among them, or any book from a lucky list would have an alpha.
    """
    of_the_market = selection(rows)
    if INTEREST not in rows:
        return of_the_market
    excess = rows["gross"] - rows["invested"] * rows[INTEREST]
    regression = Regression(np.column_stack([rows["market"] - rows[INTEREST], rows.filter(regex=f"^{FACTOR}")]))
    return Hedged(of_the_market.beta, regression.hedged(regression.fit(excess.to_numpy())))


def _alpha(
    hedge: Callable[[pd.DataFrame], Hedged], after_costs: bool, rows: pd.DataFrame, units: np.ndarray
) -> Estimate:
    if not len(rows):
        return Estimate(np.nan, np.empty(0))
    books_a_year = rows["books_a_year"].iat[0]
    returns = hedge(rows).returns
    if after_costs:
        returns = returns - rows["cost"].to_numpy()
    mean = returns.mean()
    return Estimate(
        value=float(books_a_year * mean),
        influence=books_a_year * (returns - mean) / len(rows),
        score_a_unit=rows["edge_a_unit"].iat[0] / books_a_year,
    )


def _returns(hedge: Callable[[pd.DataFrame], Hedged], drift_columns: tuple[str, str] | None) -> Returns:
    before_costs = Metric(BEFORE_COSTS, "yearly alpha before costs", 0.0, partial(_alpha, hedge, False))
    after_costs = Metric(AFTER_COSTS, "yearly alpha after costs", 0.0, partial(_alpha, hedge, True))
    return Returns(before_costs._replace(drift_columns=drift_columns, may_be_skewed=True), after_costs)


OF_A_SERIES = _returns(timing, drift_columns=("position", "market"))
OF_A_RANKING = _returns(against_factors, drift_columns=None)
