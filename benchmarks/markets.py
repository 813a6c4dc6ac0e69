"""Seeded markets whose truth is known, for calibrating the verdicts."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from learnable.data.frames import PRICE_FIELDS
from learnable.data.simulated import LAST_DAY, factor_returns, stock_returns, ticker_names, to_bars

CHART_DAYS = 750
SERIES_DAYS = 2079  # 2,015 samples after the warm-up, as in the published study
CLASS_FACTOR_VOLATILITY = 0.006
# Both were set on seeds from 10,000, so that the best row averages about 65%.
PLANTED_BOUNCE = 0.7
PLANTED_CALMNESS = 2.0
SERIES_AUTOCORRELATION = 0.3


def autocorrelated(returns: np.ndarray, coefficient: float) -> np.ndarray:
    """AR(1) along the days, with the variance unchanged."""
    return lfilter([np.sqrt(1 - coefficient**2)], [1, -coefficient], returns, axis=0)


def chart_market(kind: str, seed: int, tickers: int) -> tuple[pd.DataFrame, pd.Series]:
    """Prices and classes. Stocks differ lastingly in volatility and price, whatever their class."""
    rng = np.random.default_rng(seed)
    traits, label = rng.normal(size=tickers), rng.permutation(tickers) % 2
    calmness = traits + PLANTED_CALMNESS * (label - 0.5) * (kind == "planted_volatility")
    returns = stock_returns(rng, calmness, CHART_DAYS)
    if kind == "class_factors":
        factors = np.column_stack([factor_returns(rng, CHART_DAYS, CLASS_FACTOR_VOLATILITY) for _ in range(2)])
        returns += factors[:, label]
    elif kind == "planted_shape":
        # Class 0 bounces between bid and ask, at the same daily volatility.
        bounce = np.diff(rng.normal(size=(CHART_DAYS + 1, tickers)), axis=0) * returns.std(axis=0) * PLANTED_BOUNCE
        returns = np.where(label == 0, (returns + bounce) / np.sqrt(1 + 2 * PLANTED_BOUNCE**2), returns)
    return to_bars(rng, returns, traits), pd.Series(label, ticker_names(tickers))


def series_market(kind: str, seed: int) -> pd.DataFrame:
    """One series with fat tails and spells of volatility."""
    rng = np.random.default_rng(seed)
    if kind == "fund_in_cents":
        return fund_in_cents(rng)
    returns = factor_returns(rng, SERIES_DAYS, 0.01)[:, None]
    if kind == "autocorrelated":
        returns = autocorrelated(returns, SERIES_AUTOCORRELATION)
    # A dear share, so that rounding to cents adds no autocorrelation of its own.
    bars = to_bars(rng, returns, size=np.array([8.0]))
    return with_weekends_interpolated(bars) if kind == "weekends_interpolated" else bars


def fund_in_cents(rng: np.random.Generator) -> pd.DataFrame:
    """One price a day and no volume. It moves by a cent or two, so many real days look filled in."""
    close = (10 * np.exp(rng.normal(0, 0.0015, SERIES_DAYS).cumsum())).round(2)
    days = {"date": pd.bdate_range(end=LAST_DAY, periods=SERIES_DAYS), "ticker": "FUND", "volume": 0.0}
    return pd.DataFrame(days | dict.fromkeys(PRICE_FIELDS, close))


def with_weekends_interpolated(bars: pd.DataFrame) -> pd.DataFrame:
    daily = bars.set_index("date")[PRICE_FIELDS].asfreq("D").interpolate().round(2)
    return daily.reset_index().assign(ticker=bars["ticker"].iloc[0])
