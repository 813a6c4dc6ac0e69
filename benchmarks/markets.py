"""Seeded markets whose truth is known, for calibrating the verdicts."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from learnable.core.panel import PRICE_FIELDS
from learnable.data.simulated import (
    LAST_DAY,
    factor_returns,
    fat_tailed,
    stock_returns,
    ticker_names,
    to_bars,
    with_momentum,
)

CHART_DAYS = 750
SERIES_DAYS = 2079  # 2,015 samples after the warm-up, as in the published study
CLASS_FACTOR_VOLATILITY = 0.006
# Both were set on seeds from 10,000, so that the best row averages about 65%.
PLANTED_BOUNCE = 0.7
PLANTED_CALMNESS = 2.0
SERIES_AUTOCORRELATION = 0.3
WEEKLY_TREND = 0.1
REVERSAL = -0.176
RANKING_DAYS = 1534  # five years of test dates, after a year's warm-up
# Set on seeds from 10,000, so that momentum's rank IC averages 0.05.
PLANTED_MOMENTUM = 0.17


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


def walks_with_their_last_caps(seed: int, tickers: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Closes of random walks that are all alike, and the market caps that they leave on the last day."""
    rng = np.random.default_rng(seed)
    growth = np.exp((0.02 * fat_tailed(rng, CHART_DAYS, tickers)).cumsum(axis=0))
    closes = pd.DataFrame(1000 * growth, pd.bdate_range(end=LAST_DAY, periods=CHART_DAYS), ticker_names(tickers))
    caps = 1e9 * np.exp(rng.normal(0, 0.5, tickers)) * growth[-1]
    return closes, pd.DataFrame({"ticker": closes.columns, "market_cap": caps})


def ranking_market(kind: str, seed: int, tickers: int) -> pd.DataFrame:
    """Closes, as dates by tickers. Every stock has the same expected return, unless momentum is planted."""
    rng, shape = np.random.default_rng(seed), (RANKING_DAYS, tickers)
    lowest, highest = {"unequal_volatilities": (0.008, 0.05), "delisted_after_falling": (0.015, 0.04)}.get(
        kind, (0.01, 0.03)
    )
    own = np.exp(rng.uniform(np.log(lowest), np.log(highest), tickers)) * fat_tailed(rng, *shape)
    market = np.outer(factor_returns(rng, RANKING_DAYS), rng.normal(1, 0.3, tickers))
    # These are simple returns, and the cut is the same on both sides, so their mean stays.
    returns = np.log1p(0.0003 + (market + own).clip(-0.6, 0.6))
    closes = 50 * np.exp(with_momentum(returns, PLANTED_MOMENTUM * (kind == "planted_momentum")).cumsum(axis=0))
    if kind == "bouncing_stocks":
        closes *= 1 + rng.uniform(0.001, 0.01, tickers) * rng.choice([-1, 1], shape)
    elif kind == "delisted_after_falling":
        fallen = closes < 0.25 * np.maximum.accumulate(closes)
        closes[fallen.cumsum(axis=0) > fallen] = np.nan
    return pd.DataFrame(closes, pd.bdate_range(end=LAST_DAY, periods=RANKING_DAYS), ticker_names(tickers))


def series_market(kind: str, seed: int) -> pd.DataFrame:
    """One series with fat tails and spells of volatility, and the defect or signal that `kind` names."""
    rng = np.random.default_rng(seed)
    if kind == "fund_in_cents":
        return fund_in_cents(rng)
    if kind == "reversal":
        return reversal(rng)
    if kind == "stochastic_volatility":
        return stochastic_volatility(rng)
    returns = factor_returns(rng, SERIES_DAYS, 0.01)[:, None]
    if kind == "autocorrelated":
        returns = autocorrelated(returns, SERIES_AUTOCORRELATION)
    elif kind == "steady":
        returns = 0.01 * fat_tailed(rng, SERIES_DAYS, 1)
    elif kind == "weekly_signal":
        # Each day goes on with a tenth of the last five days' moves.
        returns = lfilter([1], [1, *[-WEEKLY_TREND] * 5], returns, axis=0)
    elif kind == "drift":
        returns += 0.0005
    elif kind == "stale_spells":
        return stale_spells(rng, returns)
    elif kind == "penny_stock":
        return penny_stock(rng)
    # A dear share, so that rounding to cents adds no autocorrelation of its own.
    bars = to_bars(rng, returns, size=np.array([8.0]))
    defects = {"weekends_interpolated": with_weekends_interpolated, "currency_bars": currency_bars}
    return with_bounce(rng, bars) if kind == "bounce" else defects.get(kind, pd.DataFrame)(bars)


def bars_of_paths(log_prices: np.ndarray) -> pd.DataFrame:
    """From (days, steps) log prices."""
    path = np.exp(log_prices)
    bars = {"open": path[:, 0], "high": path.max(axis=1), "low": path.min(axis=1), "close": path[:, -1]}
    return pd.DataFrame({"date": pd.bdate_range(end=LAST_DAY, periods=len(path)), "ticker": "SIM", **bars})


def reversal(rng: np.random.Generator) -> pd.DataFrame:
    """Six days in ten are up, and minus today's return has an AUC of 0.58 for tomorrow's being so."""
    returns = 0.0025 + 0.01 * autocorrelated(rng.normal(size=SERIES_DAYS), REVERSAL)
    close, noise = 4.6 + returns.cumsum(), rng.normal(0, 0.002, (3, SERIES_DAYS))
    open_ = close - returns + noise[0]
    high, low = np.maximum(open_, close) + np.abs(2 * noise[1]), np.minimum(open_, close) - np.abs(2 * noise[2])
    return bars_of_paths(np.column_stack([open_, high, low, close]))


def stochastic_volatility(rng: np.random.Generator) -> pd.DataFrame:
    """Spells so sharp that a 21-day sigma lags them, which makes a rise of over one sigma easy to predict."""
    scale = 0.002 * np.exp(0.7 * autocorrelated(rng.normal(size=(SERIES_DAYS, 1)), 0.92))
    return bars_of_paths(8 + (scale * rng.normal(size=(SERIES_DAYS, 16))).cumsum().reshape(-1, 16))


def penny_stock(rng: np.random.Generator) -> pd.DataFrame:
    """About $0.30, in whole cents."""
    bars = bars_of_paths(np.log(0.3) + rng.normal(0, 0.006, SERIES_DAYS * 8).cumsum().reshape(-1, 8))
    return bars.assign(**{field: bars[field].round(2).clip(0.01) for field in ("open", "high", "low", "close")})


def stale_spells(rng: np.random.Generator, returns: np.ndarray) -> pd.DataFrame:
    """For a quarter of the days, in spells of about five, the last close is repeated."""
    stale, draws = np.zeros(SERIES_DAYS, bool), rng.random(SERIES_DAYS)
    for day in range(1, SERIES_DAYS):
        stale[day] = draws[day] < (0.8 if stale[day - 1] else 0.067)
    bars = to_bars(rng, returns * ~stale[:, None], size=np.array([8.0]))
    return bars.assign(**{field: bars[field].mask(stale, bars["close"]) for field in ("open", "high", "low")})


def with_bounce(rng: np.random.Generator, bars: pd.DataFrame) -> pd.DataFrame:
    """Each open and close is at the bid or the ask, 1% apart."""
    opening, closing = 1 + 0.005 * rng.choice([-1, 1], (2, len(bars)))
    bars[PRICE_FIELDS] *= np.column_stack([opening, [1.005] * len(bars), [0.995] * len(bars), closing, closing])
    return bars


def currency_bars(bars: pd.DataFrame) -> pd.DataFrame:
    """As on Yahoo: the close is the price at the day's start, and the range covers the day after it."""
    start = bars["close"].shift().fillna(bars["open"])
    high, low = np.maximum(bars["high"], start), np.minimum(bars["low"], start)
    return bars.assign(open=start, high=high, low=low, close=start, adj_close=start)


def fund_in_cents(rng: np.random.Generator) -> pd.DataFrame:
    """One price a day and no volume. It moves by a cent or two, so many real days look filled in."""
    close = (10 * np.exp(rng.normal(0, 0.0015, SERIES_DAYS).cumsum())).round(2)
    days = {"date": pd.bdate_range(end=LAST_DAY, periods=SERIES_DAYS), "ticker": "FUND", "volume": 0.0}
    return pd.DataFrame(days | dict.fromkeys(PRICE_FIELDS, close))


def with_weekends_interpolated(bars: pd.DataFrame) -> pd.DataFrame:
    daily = bars.set_index("date")[PRICE_FIELDS].asfreq("D").interpolate().round(2)
    return daily.reset_index().assign(ticker=bars["ticker"].iloc[0])
