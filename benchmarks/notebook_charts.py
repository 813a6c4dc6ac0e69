"""The peer for the market-cap study: one process that loops over XGBoost fits, as a notebook would.

python benchmarks/notebook_charts.py PRICES.parquet CAPS.csv [--distinct]
"""

import sys

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score
from xgboost import XGBClassifier

prices = pd.read_parquet(sys.argv[1]).pivot(index="date", columns="ticker", values="adj_close").iloc[-750:]
caps = pd.read_csv(sys.argv[2], keep_default_na=False)
ranked = caps.sort_values(["market_cap", "ticker"], ascending=[False, True])["ticker"].head(3000)
classes = dict.fromkeys(ranked[:1000], 1) | dict.fromkeys(ranked[-1000:], 0)

windows, labels = [], []
for ticker in sorted(classes):
    closes = prices[ticker].to_numpy()
    for start in range(0, 651, 50):
        window = closes[start : start + 100]
        if window.min() > 0 and window.max() > window.min():
            windows.append((window - window.min()) / (window.max() - window.min()))
            labels.append(classes[ticker])
scaled, labels = np.array(windows), np.array(labels)
spectrum = np.fft.fft(scaled)
order = np.random.default_rng(0).permutation(len(labels))
test, train = (np.sort(part) for part in np.split(order, [int(np.ceil(len(labels) / 4))]))

counts = [5, 15, 30, *range(5, 100, 5)]
if "--distinct" in sys.argv:
    counts = sorted({min(count, 51) for count in counts})
for encoding, count in [("raw", 0), *((encoding, count) for count in counts for encoding in ("modulus", "complex"))]:
    terms = spectrum[:, :count]
    features = {"raw": scaled, "modulus": np.abs(terms), "complex": np.hstack([terms.real, terms.imag])}[encoding]
    model = XGBClassifier(n_jobs=2).fit(features[train], labels[train])
    print(encoding, count, balanced_accuracy_score(labels[test], model.predict(features[test])))
