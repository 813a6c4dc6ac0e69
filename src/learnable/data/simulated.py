"""A seeded market. Its constants are round figures typical of US stocks, fitted to no result."""

import numpy as np
import pandas as pd

from learnable.data.frames import Loaded

TICKERS = 300
DAYS = 800
# Of the market whose stocks list and delist.
LISTING_DAYS = 2016
MOMENTUM = 0.15
LAST_DAY = "2019-12-31"


def fat_tailed(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Returns draws of Student's t with four degrees of freedom, at unit variance."""
    return rng.standard_t(4, shape) / np.sqrt(2)


def factor_returns(rng: np.random.Generator, days: int, volatility: float = 0.008) -> np.ndarray:
    """Returns daily returns with calm and stormy spells."""
    log_scale = np.zeros(days)
    for day, shock in enumerate(rng.normal(0, 0.07, days - 1), start=1):
        log_scale[day] = 0.98 * log_scale[day - 1] + shock
    return volatility * np.exp(log_scale) * fat_tailed(rng, days)


def stock_returns(rng: np.random.Generator, size: np.ndarray, days: int) -> np.ndarray:
    """Returns (days, stocks) log returns: a market factor, and own moves that are larger for a small `size`."""
    beta = rng.normal(1, 0.3, len(size))
    own_volatility = 0.018 * np.exp(-0.2 * size + rng.normal(0, 0.3, len(size)))
    market = 0.0003 + factor_returns(rng, days)
    return np.outer(market, beta) + own_volatility * fat_tailed(rng, days, len(size))


def to_bars(rng: np.random.Generator, returns: np.ndarray, size: np.ndarray) -> pd.DataFrame:
    """Returns daily bars in whole cents. Larger companies tend to have dearer shares."""
    days, stocks = returns.shape
    first = np.log(30) + 0.45 * size + rng.normal(0, 0.7, stocks)
    close = first + returns.cumsum(axis=0)
    open_ = close - returns * rng.uniform(0.6, 1, returns.shape)
    reach = np.abs(rng.normal(0, 0.4, (2, days, stocks))) * returns.std(axis=0)
    logs = {
        "open": open_,
        "high": np.maximum(open_, close) + reach[0],
        "low": np.minimum(open_, close) - reach[1],
        "close": close,
        "adj_close": close,
    }
    prices = {field: np.exp(values).round(2).clip(0.01).T.ravel() for field, values in logs.items()}
    dates = np.tile(pd.bdate_range(end=LAST_DAY, periods=days), stocks)
    return pd.DataFrame({"date": dates, "ticker": np.repeat(ticker_names(stocks), days), **prices})


def ticker_names(count: int) -> list[str]:
    return [f"SIM{number:04d}" for number in range(count)]


def _sizes(seed: int) -> np.ndarray:
    """Returns each company's log size, in standard deviations from the mean."""
    return np.random.default_rng([seed, 0]).normal(size=TICKERS)


def simulated_prices(seed: int) -> Loaded:
    """Returns the bars of a market in which every stock is listed throughout."""
    rng = np.random.default_rng([seed, 1])
    size = _sizes(seed)
    return Loaded(to_bars(rng, stock_returns(rng, size, DAYS), size), [])


def simulated_labels(seed: int) -> Loaded:
    """Returns the market caps of the simulated stocks."""
    caps = (2e9 * np.exp(1.6 * _sizes(seed))).round(-3)
    return Loaded(pd.DataFrame({"ticker": ticker_names(TICKERS), "market_cap": caps}), [])


def with_momentum(returns: np.ndarray, strength: float) -> np.ndarray:
    """Returns the returns, each plus a share of its stock's mean excess return from 252 to 21 days before."""
    level = np.zeros((len(returns) + 1, returns.shape[1]))
    for day, moves in enumerate(returns):
        past = (level[max(day - 21, 0)] - level[max(day - 252, 0)]) / 231
        level[day + 1] = level[day] + moves + strength * (past - past.mean())
    return np.diff(level, axis=0)


def simulated_listings(seed: int) -> Loaded:
    """Returns the bars of a market with momentum, whose stocks come and go.

    A third of them list along the way. One leaves when it has lost four fifths, or by a takeover.
    """
    rng = np.random.default_rng([seed, 2])
    size = _sizes(seed)
    returns = stock_returns(rng, size, LISTING_DAYS)
    # The same expected return for calm and wild stocks, but for the momentum.
    returns = with_momentum(returns - returns.var(axis=0) / 2, MOMENTUM)
    day = np.arange(LISTING_DAYS)[:, None]
    level = returns.cumsum(axis=0)
    first_day = rng.integers(-2 * LISTING_DAYS, LISTING_DAYS, TICKERS).clip(0)
    takeover_day = first_day + rng.exponential(252 / 0.03, TICKERS)
    is_down = (day >= first_day) & (level - level[first_day, np.arange(TICKERS)] < np.log(0.2))
    was_down_before = is_down.cumsum(axis=0) - is_down > 0
    listed = (day >= first_day) & (day <= takeover_day) & ~was_down_before
    bars = to_bars(rng, returns, size)
    bars["volume"] = (1e5 * np.exp(size.repeat(LISTING_DAYS) + rng.normal(0, 0.5, len(bars)))).round()
    return Loaded(bars[listed.T.ravel()], [])
