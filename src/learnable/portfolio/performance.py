"""How portfolios did, against a benchmark."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from learnable.core.panel import bars_a_year
from learnable.portfolio.portfolio import Portfolio
from learnable.portfolio.sharpe import resampled_sharpe_ratios, sharpe_ratio
from learnable.portfolio.track_record import sharpe_estimate
from learnable.stats.dependence import Bootstrap, Days
from learnable.stats.inference import infer


def performance(
    portfolios: Sequence[Portfolio], held: Portfolio, times: pd.DatetimeIndex, bootstrap: Bootstrap, confidence: float
) -> pd.DataFrame:
    """Returns a row for each portfolio. All cover the same `times`, as does `held`, which buys and holds."""
    days_a_year = bars_a_year(times)
    to_yearly = np.sqrt(days_a_year)
    returns = [portfolio.net for portfolio in portfolios]
    sharpe = to_yearly * np.array([sharpe_ratio(series) for series in returns])
    own_bounds, over_hold_bounds = to_yearly * _sharpe_intervals(returns, held.net, bootstrap, confidence)
    moments = pd.DataFrame(np.transpose(returns), copy=False)
    return pd.DataFrame(
        {
            "total_return": [portfolio.equity()[-1] - 1 for portfolio in portfolios],
            "return_of_holding": held.equity()[-1] - 1,
            "sharpe": sharpe,
            "sharpe_low": own_bounds[0],
            "sharpe_high": own_bounds[1],
            "sharpe_over_hold": sharpe - to_yearly * sharpe_ratio(held.net),
            "sharpe_over_hold_low": over_hold_bounds[0],
            "sharpe_over_hold_high": over_hold_bounds[1],
            "max_drawdown": [portfolio.max_drawdown() for portfolio in portfolios],
            "invested_share": [portfolio.weights.sum(axis=1).mean() for portfolio in portfolios],
            "trades_a_year": [portfolio.traded.mean() * days_a_year for portfolio in portfolios],
            "break_even_bps": [portfolio.break_even_bps() for portfolio in portfolios],
            "break_even_bps_over_hold": [portfolio.break_even_bps(over=held) for portfolio in portfolios],
            "days": len(times),
            "days_a_year": days_a_year,
            "skewness": moments.skew(),
            "excess_kurtosis": moments.kurt(),
        }
    )


def _sharpe_intervals(
    returns: list[np.ndarray], of_holding: np.ndarray, bootstrap: Bootstrap, confidence: float
) -> np.ndarray:
    """Returns (2, 2, series): the low and high ends of each daily Sharpe ratio, and then of its lead over holding."""
    days = Days(len(of_holding), bootstrap)
    if days.shortage:
        return np.full((2, 2, len(returns)), np.nan)
    if not bootstrap.resamples:
        held, *own = (sharpe_estimate(series, periods_a_year=1) for series in [of_holding, *returns])
        tests = infer([*own, *(one.minus(held) for one in own)], 0.0, days, confidence)
        return np.array([(test.low, test.high) for test in tests]).reshape(2, len(own), 2).transpose(0, 2, 1)
    resampled = resampled_sharpe_ratios([of_holding, *returns], days)
    # Rounded, so that a portfolio which always holds leads by exactly nothing.
    leads = (resampled[1:] - resampled[0]).round(14)
    tails = [(1 - confidence) / 2, (1 + confidence) / 2]
    bounds = [np.quantile(ratios, tails, axis=1) for ratios in (resampled[1:], leads)]
    return np.array(bounds)
