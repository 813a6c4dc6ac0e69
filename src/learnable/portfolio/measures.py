"""The many figures of a tear sheet. None of them enters a verdict."""

import numpy as np
import pandas as pd

from learnable.portfolio.sharpe import sharpe_ratio
from learnable.portfolio.track_record import TrackRecord, drawdowns, equity_of

_TAIL = 0.05
# The months that each trailing return covers. Those over a year are yearly.
_TRAILING = {"3_months": 3, "6_months": 6, "1_year": 12, "3_years": 36, "5_years": 60, "10_years": 120}


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole > 0 else np.nan


def compounded(record: TrackRecord, frequency: str) -> pd.Series:
    """Returns the return of each calendar month ("M"), quarter ("Q") or year ("Y") in which a period ends."""
    growth = pd.Series(np.maximum(1 + record.net, 0), record.times)
    return growth.groupby(record.times.to_period(frequency)).prod() - 1


def return_and_risk(record: TrackRecord) -> dict[str, float]:
    """Returns the yearly return, and how it compares with several measures of risk."""
    equity = equity_of(record.net)
    under_peak = drawdowns(equity)
    every_fall = falls(record)
    excess = record.excess
    to_yearly = np.sqrt(record.periods_a_year)
    annual_return = record.annual_return(equity)
    downside = np.sqrt(np.mean(np.minimum(excess, 0) ** 2))
    return {
        "total_return": equity[-1] - 1,
        "annual_return": annual_return,
        "volatility": pd.Series(record.net).std() * to_yearly,
        "sharpe": sharpe_ratio(excess) * to_yearly,
        "sortino": _ratio(excess.mean(), downside) * to_yearly,
        "calmar": _ratio(annual_return, under_peak.max()),
        "max_drawdown": under_peak.max(),
        "mean_drawdown": every_fall["drawdown"].mean(),
        "longest_drawdown_days": every_fall["days"].max(),
        "ulcer_index": np.sqrt(np.mean(under_peak**2)),
    }


def tails(record: TrackRecord) -> dict[str, float]:
    """Returns the shape of one period's return, and the best and worst periods, months and years."""
    returns = pd.Series(record.net)
    low, high = returns.quantile([_TAIL, 1 - _TAIL])
    months = compounded(record, "M")
    years = compounded(record, "Y")
    return {
        "skewness": returns.skew(),
        "excess_kurtosis": returns.kurt(),
        "value_at_risk": -low,
        "expected_shortfall": -returns[returns <= low].mean(),
        "tail_ratio": _ratio(high, -low),
        "best_period": returns.max(),
        "worst_period": returns.min(),
        "best_month": months.max(),
        "worst_month": months.min(),
        "best_year": years.max(),
        "worst_year": years.min(),
    }


def wins_and_losses(returns: pd.Series) -> dict[str, float]:
    """Returns how often, and by how much, periods or trades won and lost. Those that did neither are left out."""
    wins = returns[returns > 0]
    losses = -returns[returns < 0]
    signs = np.sign(returns[returns != 0])
    runs = signs.groupby((signs != signs.shift()).cumsum()).sum()
    return {
        "win_rate": _ratio(len(wins), len(signs)),
        "mean_win": wins.mean(),
        "mean_loss": losses.mean(),
        "payoff_ratio": _ratio(wins.mean(), losses.mean()),
        "profit_factor": _ratio(wins.sum(), losses.sum()),
        "most_wins_in_a_row": runs.clip(lower=0).max(),
        "most_losses_in_a_row": (-runs).clip(lower=0).max(),
    }


def consistency(record: TrackRecord) -> dict[str, float]:
    """Returns how its periods won and lost, and the shares of its months and years that won."""
    return {
        "time_in_market": np.mean(record.net != 0),
        **wins_and_losses(pd.Series(record.net)),
        "winning_months": wins_and_losses(compounded(record, "M"))["win_rate"],
        "winning_years": wins_and_losses(compounded(record, "Y"))["win_rate"],
    }


def lately(record: TrackRecord) -> dict[str, float]:
    """Returns what it earned up to its last date, over each span that it is long enough for."""
    found = {"month_to_date": compounded(record, "M").iloc[-1], "year_to_date": compounded(record, "Y").iloc[-1]}
    for name, months in _TRAILING.items():
        # Three days more keep out a period that ends on the last weekday of the month before.
        start = record.times[-1] - pd.DateOffset(months=months) + pd.Timedelta(days=3 * (record.periods_a_year < 20))
        if record.times[0] <= start < record.times[-1]:
            growth = equity_of(record.net[record.times > start])[-1]
            found[name] = growth ** min(12 / months, 1) - 1
    return found


def against_benchmark(record: TrackRecord, benchmark: np.ndarray) -> dict[str, float]:
    """Returns how closely it follows the benchmark, and how it does when that rises and when it falls."""
    both = pd.DataFrame({"own": record.net, "benchmark": benchmark})
    lead = both["own"] - both["benchmark"]
    rising = both[benchmark > 0].mean()
    falling = both[benchmark < 0].mean()
    correlation = both.corr().iat[0, 1]
    to_yearly = np.sqrt(record.periods_a_year)
    return {
        "correlation": correlation,
        "r_squared": correlation**2,
        "tracking_error": lead.std() * to_yearly,
        "information_ratio": sharpe_ratio(lead.to_numpy()) * to_yearly,
        "up_capture": _ratio(rising["own"], rising["benchmark"]),
        "down_capture": _ratio(-falling["own"], -falling["benchmark"]),
    }


def falls(record: TrackRecord) -> pd.DataFrame:
    """Returns each drawdown, deepest first. One that has not ended has no date of recovery."""
    under_peak = drawdowns(equity_of(record.net))
    edges = np.flatnonzero(np.diff(under_peak > 0, prepend=False, append=False))
    starts = edges[::2]
    stops = edges[1::2]
    troughs = np.array(
        [start + under_peak[start:stop].argmax() for start, stop in zip(starts, stops, strict=True)], int
    )
    times = record.times
    peaks = times[(starts - 1).clip(0)]
    last_days = times[stops.clip(max=len(times) - 1)]
    table = {
        "peak": peaks,
        "trough": times[troughs],
        "recovered": last_days.where(stops < len(times)),
        "drawdown": under_peak[troughs],
        "days": (last_days - peaks).days,
    }
    return pd.DataFrame(table).sort_values("drawdown", ascending=False, kind="stable", ignore_index=True)


def rolling(record: TrackRecord, window: int) -> pd.DataFrame:
    """Returns the yearly Sharpe ratio and volatility, and any beta, over the `window` periods up to each one."""
    windows = pd.Series(record.excess).rolling(window)
    to_yearly = np.sqrt(record.periods_a_year)
    deviation = windows.std()
    table = pd.DataFrame({"sharpe": windows.mean() / deviation.where(deviation > 1e-9), "volatility": deviation})
    table *= to_yearly
    if record.benchmark is not None:
        market = pd.Series(record.benchmark - record.benchmark_interest)
        variance = market.rolling(window).var()
        table["beta"] = windows.cov(market) / variance.where(variance > 1e-18)
    return table
