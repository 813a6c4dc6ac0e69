"""A small market, and what the tests of backtests share."""

import numpy as np
import pandas as pd

import learnable

DAYS = pd.bdate_range("2012-01-02", periods=1500, name="date")


def walk(seed=0, days=DAYS):
    """Adjusted closes, too fine for a tick to cost anything."""
    returns = np.random.default_rng(seed).normal(0.0004, 0.01, len(days))
    return pd.Series(1e4 * np.cumprod(1 + returns), days, name="adj_close")


CLOSES = walk()
MARKET = CLOSES.pct_change().dropna()


def noise(seed, size=0.005, index=MARKET.index):
    return pd.Series(np.random.default_rng(seed).normal(0, size, len(index)), index)


def audit(*tables, **options):
    return learnable.audit(*tables, **{"tries": None} | options)


def row(*tables, **options):
    """The only row of the scores."""
    (_, only), *others = audit(*tables, **options).scores.iterrows()
    assert not others
    return only


def failed(result):
    """The name of the Check that gave the verdict."""
    return next(check.name for check in result.checks if not check.passed)
