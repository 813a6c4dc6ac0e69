"""What a direction study's returns look like, before any model."""

import numpy as np
import pandas as pd
from statsmodels.stats.stattools import jarque_bera

MIN_DAYS_FOR_MOMENTS = 8


def return_statistics(days: pd.DataFrame) -> pd.DataFrame:
    """Daily log returns for each year and overall, with the Jarque-Bera test of skewness and kurtosis."""
    rows = []
    for ticker, series in days.dropna(subset="log_return").groupby("ticker"):
        for period, part in [*series.groupby(series["date"].dt.year), ("overall", series)]:
            rows.append({"ticker": ticker, "period": str(period), **_describe(part["log_return"])})
    return pd.DataFrame(rows)


def _describe(returns: pd.Series) -> dict[str, float]:
    testable = len(returns) >= MIN_DAYS_FOR_MOMENTS and returns.std() > 0
    statistic, p_value = jarque_bera(returns)[:2] if testable else (np.nan, np.nan)
    return {
        "days": len(returns),
        "mean": returns.mean(),
        "std": returns.std(),
        "min": returns.min(),
        "max": returns.max(),
        "up": (returns > 0).sum(),
        "down": (returns < 0).sum(),
        "flat": (returns == 0).sum(),
        "up_share": (returns > 0).mean(),
        "skewness": returns.skew(),
        "excess_kurtosis": returns.kurt(),
        "jarque_bera": statistic,
        "normality_p_value": p_value,
    }


def class_balance(samples: pd.DataFrame, tested: np.ndarray) -> pd.DataFrame:
    part = np.where(samples["sample"].isin(tested), "test", "before the test")
    both = pd.concat([samples.assign(part="all"), samples.assign(part=part)])
    table = both.groupby(["ticker", "part"]).agg(
        start=("end", "min"), end=("end", "max"), days=("label", "size"), labelled_1=("label", "sum")
    )
    return table.assign(positive_share=table["labelled_1"] / table["days"]).reset_index()
