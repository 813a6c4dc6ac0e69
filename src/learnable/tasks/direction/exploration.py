"""What a direction study's returns and folds look like, before any model."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from learnable.core.tables import Table
from learnable.features.volatility import daily_volatility
from learnable.splits.folds import Fold
from learnable.tasks.direction.labels import Question

MIN_DAYS_FOR_MOMENTS = 8


def daily_tables(bars: dict[str, pd.DataFrame], question: Question) -> dict[str, Table]:
    """Returns each series' price, return and volatility on the study's days, and the statistics of those returns."""
    parts = {}
    for ticker, own in bars.items():
        close = own["adj_close"]
        sigma = daily_volatility(own, question.label.window)
        days = pd.DataFrame({"adj_close": close, "log_return": np.log(close).diff(), "sigma": sigma})
        parts[ticker] = days[question.covers(own.index)]
    daily = pd.concat(parts, names=["ticker"]).reset_index()
    note = "Daily log returns. A small normality p-value (Jarque-Bera) says that they are skewed or fat-tailed."
    return {
        "daily": Table(daily),
        "return_statistics": Table(_return_statistics(daily), "exploration", "Return statistics", note),
    }


def _return_statistics(daily: pd.DataFrame) -> pd.DataFrame:
    """Returns a row for each year of each series, and one for all its years."""
    rows = []
    for ticker, series in daily.dropna(subset="log_return").groupby("ticker"):
        returns = series["log_return"]
        for period, part in [*returns.groupby(series["date"].dt.year), ("overall", returns)]:
            rows.append({"ticker": ticker, "period": str(period), **_describe(part)})
    return pd.DataFrame(rows)


def _describe(returns: pd.Series) -> dict[str, float]:
    values = returns.to_numpy()
    deviation = returns.std()
    statistic = p_value = np.nan
    if len(values) >= MIN_DAYS_FOR_MOMENTS and deviation > 0:
        statistic, p_value = jarque_bera(values)
    return {
        "days": len(values),
        "mean": values.mean(),
        "std": deviation,
        "min": values.min(),
        "max": values.max(),
        "up": (values > 0).sum(),
        "down": (values < 0).sum(),
        "flat": (values == 0).sum(),
        "up_share": (values > 0).mean(),
        "skewness": returns.skew(),
        "excess_kurtosis": returns.kurt(),
        "jarque_bera": statistic,
        "normality_p_value": p_value,
    }


def jarque_bera(values: np.ndarray) -> tuple[float, float]:
    """Returns the statistic and its p-value. SciPy and statsmodels have it too, but in slow imports."""
    standardised = (values - values.mean()) / values.std()
    skewness = (standardised**3).mean()
    excess_kurtosis = (standardised**4).mean() - 3
    statistic = len(values) / 6 * (skewness**2 + excess_kurtosis**2 / 4)
    return statistic, chdtrc(2, statistic)


def class_balance(samples: pd.DataFrame, tested: np.ndarray) -> Table:
    """Returns how often each series is of class 1: on all its days, on its test days, and before those."""
    part = np.where(samples["sample"].isin(tested), "test", "before the test")
    both = pd.concat([samples.assign(part="all"), samples.assign(part=part)])
    table = both.groupby(["ticker", "part"]).agg(
        start=("end", "min"), end=("end", "max"), days=("label", "size"), labelled_1=("label", "sum")
    )
    table["positive_share"] = table["labelled_1"] / table["days"]
    return Table(table.reset_index(), "data", "Class balance", "How the samples divide between the two classes.")


def protocol_map(samples: pd.DataFrame, folds: dict[str, list[Fold]]) -> Table:
    """Returns each unbroken run of days that a fold trains or tests on."""
    tickers = samples["ticker"].to_numpy()
    days = samples["end"].to_numpy()
    rows = []
    for protocol, own in folds.items():
        for number, fold in enumerate(own):
            for role, part in fold._asdict().items():
                runs = np.split(part, np.flatnonzero(np.diff(part) > 1) + 1)
                for run in filter(len, runs):
                    rows.append((tickers[run[0]], protocol, number, role, days[run[0]], days[run[-1]], len(run)))
    return Table(pd.DataFrame(rows, columns=["ticker", "protocol", "fold", "role", "start", "end", "days"]))
