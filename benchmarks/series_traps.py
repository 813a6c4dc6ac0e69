"""Single series and ideas that look skilful with nothing to earn, and faint edges that are real.

Each function takes a seed, and returns the keywords of `evaluate`, or with `scores` those of `audit`.
"""

import numpy as np
import pandas as pd
from markets import SERIES_DAYS, autocorrelated, series_market, with_bounce
from scipy.stats import pearsonr

from learnable.data.simulated import LAST_DAY, factor_returns, fat_tailed

FAINT_DAYS = 1500
TRAINING_SHARE = 0.7
# With this many features of noise, a regression does well enough on its training days to have passed 17 times in 20.
NOISE_FEATURES = 60


def bars_from(returns, rng):
    """A dear share whose opens are real, and lie near the last close. The `returns` are simple ones."""
    close = 3000 * np.cumprod(1 + returns)
    open_ = np.append(3000, close[:-1]) * (1 + 0.02 * returns + rng.normal(0, 0.0014, len(returns)))
    days = pd.bdate_range(end=LAST_DAY, periods=len(returns), name="date")
    return pd.DataFrame({"open": open_, "close": close}, days).round(2)


def only_signal(prices, signal, **settings):
    return {"prices": prices, "features": [], "signals": [signal], **settings}


def minus_todays_return(bars):
    return -bars["close"].pct_change()


def mean_is_higher_in_5_days(bars):
    mean = bars["close"].rolling(10).mean()
    return (mean.shift(-5) > mean).where((mean.shift(-5) + mean).notna())


def price_over_its_mean(bars):
    return bars["close"] / bars["close"].rolling(10).mean()


def up_tomorrow(bars):
    return (bars["close"].shift(-1) > bars["close"]).where(bars["close"].shift(-1).notna())


def minus_usual_volatility(bars):
    recent = np.sqrt((np.log(bars["close"]).diff() ** 2).rolling(21).mean())
    return -recent.rolling(252).median()


def hint(bars):
    return bars["hint"]


def smoothed_label(seed):
    label = {"function": mean_is_higher_in_5_days, "horizon": 5}
    return only_signal(series_market("random_walk", seed), price_over_its_mean, label=label)


def own_threshold(seed):
    return only_signal(series_market("steady", seed), minus_usual_volatility, label={"kind": "volatility"})


def bounce_with_own_label(seed):
    label = {"function": up_tomorrow, "horizon": 1}
    return only_signal(series_market("bounce", seed), minus_todays_return, label=label)


def leak_with_own_label(seed):
    prices = series_market("random_walk", seed)
    prices["hint"] = prices["close"].pct_change().shift(-1)
    return only_signal(prices, hint, label={"function": up_tomorrow, "horizon": 1})


def copied_opens(seed, share=1.0):
    """A 1% bounce. This `share` of the opens are the last close."""
    rng = np.random.default_rng([seed, 1])
    bars = with_bounce(rng, series_market("random_walk", seed))
    bars["open"] = bars["open"].mask(rng.random(len(bars)) < share, bars["close"].shift())
    bars["high"] = bars[["high", "open"]].max(axis=1)
    bars["low"] = bars[["low", "open"]].min(axis=1)
    return only_signal(bars, minus_todays_return)


def carry(seed):
    """As a pegged currency does, it gains a little on each day of stress, and on one such day in 250 loses it all."""
    rng = np.random.default_rng(seed)
    is_stressed = autocorrelated(rng.normal(size=SERIES_DAYS), 0.97) > 0
    gain = 0.0006
    bet = np.where(rng.random(SERIES_DAYS) < 1 / 250, -249 * gain, gain)
    returns = 0.003 * fat_tailed(rng, SERIES_DAYS) + np.append(0, is_stressed[:-1]) * bet
    bars = bars_from(returns, rng)
    return {"prices": bars, "scores": pd.Series(is_stressed.astype(float), bars.index, name="score")}


def trained_on_the_first_dates(seed, is_declared=False):
    rng = np.random.default_rng(seed)
    bars = bars_from(factor_returns(rng, FAINT_DAYS, 0.01), rng)
    features = rng.normal(size=(FAINT_DAYS, NOISE_FEATURES))
    training = int(TRAINING_SHARE * FAINT_DAYS)
    next_returns = bars["close"].pct_change().shift(-1).to_numpy()
    slopes = np.linalg.lstsq(features[:training], next_returns[:training])[0]
    audit = {"prices": bars, "scores": pd.Series(features @ slopes, bars.index, name="score")}
    return audit | {"trained_until": bars.index[training].date()} if is_declared else audit


def faint(seed, correlation):
    """The score has this correlation with the next return."""
    rng = np.random.default_rng(seed)
    score = rng.normal(size=FAINT_DAYS)
    noise = np.sqrt(1 - correlation**2) * rng.normal(size=FAINT_DAYS)
    bars = bars_from(0.01 * (correlation * np.append(0, score[:-1]) + noise), rng)
    return {"prices": bars, "scores": pd.Series(score, bars.index, name="score")}


def faint_is_found_by_a_t_test(audit):
    """Returns what the test that knows the answer says: that of the correlation with the next close's return."""
    result = pearsonr(audit["scores"].iloc[:-1], audit["prices"]["close"].pct_change().iloc[1:])
    return bool(result.statistic > 0 and result.pvalue < 0.05)
