# The defaults. Your own --configfile holds only what differs: see docs/configuration.md.
run: [market_cap, direction]
seed: 0

studies:
  market_cap:
    task: charts               # windows of many tickers, one label a ticker
    prices: simulated          # simulated | yahoo | a file, folder or glob
    labels: simulated          # simulated | yahoo | a file of tickers and market caps
    universe: {size: 3000, groups: 3}
    windows: {history: 750, length: 100, shift: 50}
    features: [modulus_5, modulus_15, modulus_30, complex_5, complex_15, complex_30, raw]
    baselines: [volatility, price_level, distinct_prices]
    sweep:
      encodings: [modulus, complex]
      terms: [5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60, 65, 70, 75, 80, 85, 90, 95]
    models: [xgboost]
    protocols: [random, new_tickers, unseen, matched]

  direction:
    task: direction            # one sample a day
    prices: sample             # the NASDAQ Composite, 2011 to 2018
    tickers: []                # empty: all that the source holds
    start: null
    end: null
    label: {k: 0.125, window: 21}
    features: [technical]
    selectors: [all, kbest_9, pca_4, rfecv]
    models: [linear_svm, rbf_svm]
    protocols: [holdout]

models:
  xgboost: {params: {}}
  linear_svm: {grid: {C: [0.01, 0.1, 1, 10, 100], penalty: [l1, l2]}}
  rbf_svm: {grid: {C: [0.01, 0.1, 1, 10, 100], gamma: [0.001, 0.01, 0.1, 1]}}
