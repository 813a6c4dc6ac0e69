"""Times each label through `evaluate`, on 30 years of one series and on 200 series of eight, as ratios to the default.

python benchmarks/labels.py
"""

import time

import numpy as np

import learnable
from learnable.data.simulated import stock_returns, to_bars


def up_in_a_week(bars):
    return bars["adj_close"].shift(-5) > bars["adj_close"]


LABELS = {
    "return, 1 day": {},
    "return, 21 days": {"horizon": 21},
    "barrier": {"kind": "barrier"},
    "volatility": {"kind": "volatility"},
    "own": {"function": up_in_a_week, "horizon": 5},
}


def seconds(series, days, label):
    rng, size = np.random.default_rng(0), np.full(series, 4.0)
    prices, started = to_bars(rng, stock_returns(rng, size, days), size), time.process_time()
    learnable.evaluate(prices, label=label, selectors=["all"], models=["logistic"], splits={"cv_splits": 3}, tries=None)
    return time.process_time() - started


if __name__ == "__main__":
    seconds(1, 600, {})  # pays for the imports
    for series, days in ((1, 7560), (200, 2016)):
        times = {name: seconds(series, days, label) for name, label in LABELS.items()}
        for name, taken in times.items():
            print(f"{series} series, {name}: {taken:.1f} CPU s, {taken / times['return, 1 day']:.2f} of the default")
