"""Long or flat, from each day's position, the return that it then earns, and what a trade costs."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from learnable.stats.dependence import Days

BASIS_POINT = 1e-4


def net_returns(position: np.ndarray, move: np.ndarray, cost: np.ndarray) -> np.ndarray:
    """Daily simple returns. It starts flat, pays on each change of position, and earns nothing on cash."""
    return (1 - cost * trades(position)) * (1 + position * move) - 1


def trades(position: np.ndarray) -> np.ndarray:
    return np.abs(np.diff(position, prepend=0))


def max_drawdown(returns: np.ndarray) -> float:
    equity = np.concatenate([[1], np.cumprod(1 + returns)])
    return float((1 - equity / np.maximum.accumulate(equity)).max())


def sharpe_ratios(returns: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Daily, one for each row of `counts`, which says how often each day is drawn. 0 where nothing moves."""
    days = len(returns)
    mean = counts @ returns / days
    variance = (counts @ returns**2 / days - mean**2) * days / max(days - 1, 1)
    return np.divide(mean, np.sqrt(variance.clip(0)), out=np.zeros_like(mean), where=variance > 1e-18)


def break_even_bps(log_gain: float, trade_count: float) -> float:
    """The cost of a trade that would use up a gain. 0 if there is none to use up."""
    return max(-np.expm1(-log_gain / trade_count), 0) / BASIS_POINT if trade_count > 0 else np.nan


def backtest(days: pd.DataFrame, bootstrap: Days, confidence: float) -> dict[str, Any]:
    """`days` has `position`, `move` and `cost`, by date."""
    position, move, cost = days[["position", "move", "cost"]].to_numpy(float).T
    returns, held = net_returns(position, move, cost), net_returns(np.ones_like(position), move, cost)
    # From the data, since some markets trade seven days a week.
    days_a_year = 365.25 * len(days) / ((days.index[-1] - days.index[0]).days + 1)
    once, annual, count = np.ones((1, len(days))), np.sqrt(days_a_year), trades(position).sum()
    gain = np.log1p(position * move).sum()
    drawn, drawn_held = sharpe_ratios(returns, bootstrap.counts), sharpe_ratios(held, bootstrap.counts)
    tails = [(1 - confidence) / 2, (1 + confidence) / 2]
    bounds = annual * np.quantile([drawn, drawn - drawn_held], tails, axis=1)
    (low, gain_low), (high, gain_high) = np.full((2, 2), np.nan) if bootstrap.shortage else bounds
    sharpe = annual * sharpe_ratios(returns, once)[0]
    return {
        "total_return": np.prod(1 + returns) - 1,
        "return_of_holding": np.prod(1 + held) - 1,
        "sharpe": sharpe,
        "sharpe_low": low,
        "sharpe_high": high,
        "sharpe_over_hold": sharpe - annual * sharpe_ratios(held, once)[0],
        "sharpe_over_hold_low": gain_low,
        "sharpe_over_hold_high": gain_high,
        "max_drawdown": max_drawdown(returns),
        "invested_share": position.mean(),
        "trades_a_year": count * days_a_year / len(days),
        "break_even_bps": break_even_bps(gain, count),
        "break_even_bps_over_hold": break_even_bps(gain - np.log1p(move).sum(), count - 1),
        "days": len(days),
        "days_a_year": days_a_year,
        "skewness": pd.Series(returns).skew(),
        "excess_kurtosis": pd.Series(returns).kurt(),
    }


def information_coefficient(rows: pd.DataFrame, returns: str) -> float:
    """Spearman's correlation of score and return, within each fold, weighted by days."""
    folds = [fold for _, fold in rows.groupby("fold") if fold[["score", returns]].nunique().min() > 1]
    values = [fold["score"].rank().corr(fold[returns].rank()) for fold in folds]
    return float(np.average(values, weights=[len(fold) for fold in folds])) if folds else np.nan


def luckiest_of(trials: int) -> float:
    """The expected maximum of that many standard normal draws, as Bailey and López de Prado approximate it."""
    if trials < 2:
        return 0
    return float((1 - np.euler_gamma) * ndtri(1 - 1 / trials) + np.euler_gamma * ndtri(1 - 1 / (trials * np.e)))


def deflate(tried: pd.DataFrame, tries: int) -> pd.DataFrame:
    """Each Sharpe ratio less the best that luck would give among all the tries, and the chance that it is more."""
    annual = np.sqrt(tried["days_a_year"])
    daily = tried["sharpe"] / annual
    # Near-identical variants have little spread among them, but never less than one track record's noise.
    spread = np.fmax(tried["sharpe"].std() / annual, 1 / np.sqrt(tried["days"]))
    excess = daily - spread * luckiest_of(tries)
    variance = 1 - tried["skewness"] * daily + (tried["excess_kurtosis"] + 2) / 4 * daily**2
    probability = ndtr(excess * np.sqrt((tried["days"] - 1) / variance.where(variance > 0)))
    return pd.DataFrame(
        {"deflated_sharpe": excess * annual, "deflated_probability": probability.where(tried["sharpe_low"].notna())}
    )
