"""One backtest, ready for the judge."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learnable.auditing.backtests.yardstick import MARKET, JudgedPart
from learnable.core.metrics import Estimate, Metric, already_estimated
from learnable.portfolio.track_record import TrackRecord
from learnable.stats.alpha import AFTER_COSTS, BEFORE_COSTS
from learnable.stats.periods import Periods
from learnable.stats.regression import Regressed, mean_of
from learnable.tasks.examination import VariantOutcome

# Yearly. Bills, deposits and money funds differ by about this, so no smaller error is claimed against a rate.
INTEREST_ERROR = 0.0025
# Yearly, for each unit of beta. Ways of merely holding a market differ by this, in their fees and their rebalancing.
_HOLDING_ERROR = 0.005
# Yearly. Anything smaller is rounding.
_LEAST_ERROR = 1e-6
_MEANING = "what it earns in a year beyond what its benchmark, its factors and interest explain"


# A regression's factors are shared by many tries, so each outcome comes with these worked out.
ALPHA = Metric(AFTER_COSTS, "yearly alpha", 0.0, already_estimated, meaning=_MEANING, may_be_skewed=True)
NET_ALPHA = ALPHA._replace(title="yearly alpha after costs", may_be_skewed=False)
GROSS_ALPHA = ALPHA._replace(name=BEFORE_COSTS, title="yearly alpha before costs")


@dataclass(eq=False, kw_only=True)
class BacktestOutcome(VariantOutcome):
    part: JudgedPart
    # Both before costs, as far as those are known. The volatility is yearly, and of what the factors leave.
    alpha_gross: float
    own_volatility: float
    # NaN with no market.
    beta: float

    @cached_property
    def rows_key(self) -> int:
        return id(self.part.span)

    @property
    def gross_excess(self) -> np.ndarray:
        """The return that the verdict is on: before costs, and after interest."""
        return self.part.gross.astype(float) - self.part.interest

    def record(self) -> TrackRecord:
        span, net, gross, _ = self.part
        return TrackRecord(
            times=span.times,
            periods_a_year=span.periods_a_year,
            net=net.astype(float, copy=False),
            gross=gross.astype(float, copy=False),
            interest=self.part.interest,
            benchmark=span.benchmark,
            benchmark_interest=span.benchmark_interest,
            factors=span.factors,
        )


def backtest_outcome(key: dict[str, str], part: JudgedPart, has_costs: bool) -> BacktestOutcome:
    """Returns the outcome of a backtest's judged periods.

    What is made here is kept in single precision. That is half the memory, which counts with thousands of tries.
    """
    span = part.span
    interest = part.interest
    fitted = span.regression.fit(part.gross - interest)
    least_error = _LEAST_ERROR
    if span.interest.any():
        least_error = max(INTEREST_ERROR * abs(float(part.invested.mean())), _LEAST_ERROR)

    beta = float(fitted.loadings[0]) if MARKET in span.factors else np.nan
    # What rebalancing gains or loses grows with beta times its distance from 1.
    least_error = float(np.fmax(least_error, _HOLDING_ERROR * abs(beta) * max(abs(1 - beta), 1)))

    def alpha_of(regressed: Regressed) -> Estimate:
        estimate = mean_of(span.regression.hedged(regressed) * span.periods_a_year, least_error)
        return estimate._replace(influence=estimate.influence.astype(np.float32))

    estimates = {GROSS_ALPHA if has_costs else ALPHA: alpha_of(fitted)}
    if has_costs:
        estimates[NET_ALPHA] = alpha_of(span.regression.fit(part.net - interest))
    return BacktestOutcome(
        key=key,
        rows=span.rows,
        estimates=estimates,
        dependence=Periods.of(part.gross, fitted.residuals, span.periods_a_year, len(span.factors)),
        row_ids=span.starts,
        part=part._replace(net=part.net.astype(np.float32), gross=part.gross.astype(np.float32)) if has_costs else part,
        alpha_gross=fitted.alpha * span.periods_a_year,
        own_volatility=float(fitted.residuals.std() * np.sqrt(span.periods_a_year)),
        beta=beta,
    )
