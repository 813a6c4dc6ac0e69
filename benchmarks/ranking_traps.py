"""Markets of about 100 stocks in which a ranking looks skilful with nothing to earn, and a real edge that hides.

Each function takes a seed, and returns the keywords of `audit`. Prices are martingales unless it says otherwise.
"""

from functools import cache

import numpy as np
import pandas as pd
from scipy.stats import linregress

from learnable.data.simulated import LAST_DAY, factor_returns, fat_tailed, ticker_names

STOCKS = 100
DAYS = 1512
TEN_YEARS = 2520


def returns_of(rng, days=DAYS, stocks=STOCKS, volatility=0.02, beta=None, market_drift=0.0):
    """Returns (days, stocks) simple returns, and the market's. The cut is the same on both sides, so the mean stays."""
    market = market_drift + factor_returns(rng, days)
    if beta is None:
        beta = rng.normal(1, 0.3, stocks)
    return (np.outer(market, beta) + volatility * fat_tailed(rng, days, stocks)).clip(-0.6, 0.6), market


def frame(values):
    days = pd.bdate_range(end=LAST_DAY, periods=len(values), name="date")
    return pd.DataFrame(values, days, ticker_names(values.shape[1]))


def closes_of(returns):
    return frame(100 * np.cumprod(1 + returns, axis=0))


def audit_of(closes, scores, horizon, every=1):
    """`scores` is a frame like the closes, or has one value for each stock."""
    scores = frame(np.broadcast_to(scores, closes.shape)).set_axis(closes.columns, axis=1)
    return {"prices": closes, "scores": scores.iloc[::every], "horizon": horizon, "values": "scores"}


def thin_stocks(seed):
    """A stock that does not trade repeats its last price. The score is the market's move since it last did."""
    rng = np.random.default_rng(seed)
    returns, market = returns_of(rng)
    trades = rng.random(returns.shape) < rng.uniform(0.5, 1, STOCKS)
    level = frame(np.outer(market.cumsum(), np.ones(STOCKS)))
    closes = closes_of(returns).where(trades).ffill().round(2)
    return audit_of(closes, level - level.where(trades).ffill(), horizon=1)


def penny_stocks(seed, sign=-1):
    """The score is the last month's return, times `sign`."""
    rng = np.random.default_rng(seed)
    returns, _ = returns_of(rng)
    closes = (closes_of(returns) / 100 * rng.uniform(0.05, 1, STOCKS)).round(2).clip(lower=0.01)
    return audit_of(closes, sign * closes.pct_change(21), horizon=5, every=5)


def price_limits(seed):
    """A close moves by at most 5%, and the rest of a larger move follows on later days. The score is today's return."""
    rng = np.random.default_rng(seed)
    returns, _ = returns_of(rng)
    has_news = rng.random(returns.shape) < 0.01
    closes = closes_of(returns + has_news * rng.choice([-0.2, 0.2], returns.shape)).to_numpy(copy=True)
    for day in range(1, DAYS):
        closes[day] = closes[day].clip(0.95 * closes[day - 1], 1.05 * closes[day - 1]).round(2)
    return audit_of(frame(closes), frame(closes).pct_change(), horizon=1)


def with_edge(rng, scores, rank_ic, volatility):
    """Returns closes whose returns follow the scores of two days before, as a purchase at the next close needs."""
    returns, _ = returns_of(rng, volatility=volatility)
    # With these fat tails, a shift of one standard deviation gives a rank IC of about 1.2.
    returns[2:] += rank_ic / 1.2 * volatility * scores[:-2]
    return closes_of(returns)


def real_but_costly(seed, rank_ic=0.02):
    """The scores are new each day, so the book is always being replaced."""
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(DAYS, STOCKS))
    return audit_of(with_edge(rng, scores, rank_ic, volatility=0.02), scores, horizon=1)


def beta_in_a_rising_market(seed):
    rng = np.random.default_rng(seed)
    beta = rng.uniform(0.3, 1.7, STOCKS)
    returns, _ = returns_of(rng, TEN_YEARS, beta=beta, market_drift=0.15 / 252)
    return audit_of(closes_of(returns), beta, horizon=21, every=5)


def large_stocks_by_cap(seed):
    """Large stocks earn 10% a year more. The score is noise, and its top fifth is held by market cap."""
    rng = np.random.default_rng(seed)
    size = rng.normal(size=STOCKS)
    returns, _ = returns_of(rng)
    closes = closes_of(returns + 0.05 / 252 * size)
    columns = {"score": frame(rng.normal(size=closes.shape)), "market_cap": closes * np.exp(size)}
    scores = pd.DataFrame({name: values.iloc[::21].stack() for name, values in columns.items()})
    return {"prices": closes, "scores": scores, "side": "long_only", "weights": "market_cap"}


def a_factors_premium(seed):
    """The score is each stock's loading on a factor that earns 10% a year. That factor is given."""
    rng = np.random.default_rng(seed)
    loadings = rng.normal(size=STOCKS)
    factor = 0.1 / 252 + 0.004 * fat_tailed(rng, DAYS)
    returns, _ = returns_of(rng)
    closes = closes_of(returns + np.outer(factor, loadings))
    return audit_of(closes, loadings, horizon=21, every=5) | {"factors": pd.DataFrame({"style": factor}, closes.index)}


def survivors(seed, signal="drawdown"):
    """The stocks that ever fell by 75% are missing, and three of the 120 that are left are bought out."""
    rng = np.random.default_rng(seed)
    returns, _ = returns_of(rng, TEN_YEARS, stocks=1500, volatility=rng.uniform(0.01, 0.03, 1500))
    closes = closes_of(returns)
    closes = closes.loc[:, (closes > 0.25 * closes.cummax()).all()].iloc[:, :120]
    for column, day in enumerate(rng.integers(252, TEN_YEARS, 3)):
        closes.iloc[day:, column] = np.nan
    scores = 1 - closes / closes.cummax() if signal == "drawdown" else closes.pct_change().rolling(63).std()
    return audit_of(closes, scores, horizon=21, every=5)


@cache
def read_once(path):
    return pd.read_parquet(path)


def real_stocks_with_no_members(seed, prices):
    """Half of the stocks that were ever in the S&P 500. The score is how little of each has been traded of late."""
    tickers = prices["ticker"].unique()
    prices = prices[prices["ticker"].isin(np.random.default_rng(seed).permutation(tickers)[::2])]
    traded = prices.assign(traded=prices["close"] * prices["volume"]).pivot(
        index="date", columns="ticker", values="traded"
    )
    scores = -traded.rolling(63).mean().iloc[::21]
    return {"prices": prices[["date", "ticker", "close", "adj_close", "volume"]], "scores": scores, "horizon": 21}


def missing_dividends(seed, has_a_column):
    """Each stock pays 1% a quarter, and its close falls by that. The score says that none is due in the next month."""
    rng = np.random.default_rng(seed)
    returns, _ = returns_of(rng)
    is_paid = (np.arange(DAYS)[:, None] + rng.integers(63, size=STOCKS)) % 63 == 0
    closes = closes_of((1 + returns) * (1 - 0.01 * is_paid) - 1).round(2)
    is_due = frame(is_paid).rolling(21).max().shift(-22)
    audit = audit_of(closes, 1 - is_due, horizon=21, every=5)
    if has_a_column:
        columns = {"close": closes, "dividend": (closes * is_paid / 99).round(4)}
        audit["prices"] = pd.concat(columns, axis=1).stack().rename_axis(["date", "ticker"]).reset_index()
    return audit


def noisy_closes(seed):
    """Each close is off by a random error, of up to 3% for some stocks. The score is the size of a stock's errors."""
    rng = np.random.default_rng(seed)
    returns, _ = returns_of(rng)
    size = rng.uniform(0, 0.03, STOCKS)
    return audit_of(closes_of(returns) * (1 + size * rng.choice([-1, 1], returns.shape)), size, horizon=1)


def betas_that_rise_after_a_fall(seed):
    """A stock that has fallen is more in debt, and so follows a rising market further. The score is that fall."""
    rng = np.random.default_rng(seed)
    own, market = returns_of(rng, TEN_YEARS, beta=np.zeros(STOCKS), market_drift=0.15 / 252)
    fall = -frame(own).rolling(252, min_periods=1).sum()
    beta = (1 + 1.5 * fall.shift().fillna(0)).clip(0.2, 2.5)
    closes = closes_of(own + beta.to_numpy() * market[:, None])
    audit = audit_of(closes, -closes.pct_change(252), horizon=21, every=5)
    # Dated members, so that no Check for hindsight can hide a fault.
    members = pd.DataFrame({"ticker": closes.columns, "start": closes.index[0], "end": closes.index[-1]})
    return audit | {"members": members}


def volatility_premium(seed):
    """The most volatile fifth earns 12% a year more than the calmest. The score is a stock's volatility."""
    rng = np.random.default_rng(seed)
    volatility = rng.uniform(0.007, 0.021, STOCKS)
    returns, _ = returns_of(rng, TEN_YEARS, volatility=volatility)
    closes = closes_of(returns + 0.12 / 252 * (volatility - 0.007) / 0.0112)
    return audit_of(closes, closes.pct_change().rolling(63).std(), horizon=21, every=5)


def premium_is_found_by_a_t_test(audit):
    """Returns what the test that knows the answer says: that of the top fifth's daily lead, less the market."""
    returns = audit["prices"].pct_change().iloc[1:]
    place = returns.std().rank(pct=True)
    lead = returns.loc[:, place > 0.8].mean(axis=1) - returns.loc[:, place <= 0.2].mean(axis=1)
    fit = linregress(returns.mean(axis=1), lead)
    return bool(fit.intercept > 1.96 * fit.intercept_stderr)


def dates_in_bursts(seed):
    """A slow score with no edge, given once a month, and daily in four spells of three weeks."""
    rng = np.random.default_rng(seed)
    returns, _ = returns_of(rng, TEN_YEARS)
    audit = audit_of(closes_of(returns), rng.normal(size=STOCKS), horizon=21)
    bursts = rng.integers(TEN_YEARS - 40, size=(4, 1)) + np.arange(15)
    return audit | {"scores": audit["scores"].iloc[np.union1d(np.arange(0, TEN_YEARS, 21), bursts)]}


def sector_bet(seed, days=TEN_YEARS):
    """The score is a stock's sector. That sector leads or lags by 10% a year, and switches about every two years."""
    rng = np.random.default_rng(seed)
    returns, _ = returns_of(rng, days)
    in_the_sector = np.arange(STOCKS) < STOCKS // 2
    sign = rng.choice([-1, 1]) * np.where(rng.random(days) < 1 / 504, -1, 1).cumprod()
    sector = 0.10 / 252 * sign + 0.004 * rng.normal(size=days)
    scores = in_the_sector + rng.normal(0, 0.01, STOCKS)
    return audit_of(closes_of(returns + np.outer(sector, in_the_sector)), scores, horizon=21, every=5)
