# The challengers against the best DFT variant, on your own panel. minirocket needs the `rocket` extra.
#     snakemake -j8 --configfile examples/challengers.yaml
run: [challengers]
studies:
  challengers:
    task: charts
    prices: data/us2017/prices.parquet
    labels: data/us2017/market_caps.csv
    features: [complex_30]
    baselines: [volatility]
    sweep: {terms: []}
    protocols: [unseen, matched]
    extra_variants:
      - {features: return_stats, model: xgboost_shallow}
      - {features: return_stats, model: logistic}
      - {features: return_stats, model: knn}
      - {features: returns_modulus_30, model: xgboost_shallow}
      - {features: returns_complex_30, model: xgboost_shallow}
      - {features: complex_30, model: knn}
      - {features: log_returns, model: minirocket}
