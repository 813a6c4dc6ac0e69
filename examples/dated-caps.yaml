# Market caps as they were known before each window, over the whole span of the files in docs/results.md.
#     snakemake -j8 --configfile examples/dated-caps.yaml
run: [market_cap]
studies:
  market_cap:
    prices: data/sp500/prices.parquet
    labels: data/sp500/market_caps.csv     # date, ticker, market_cap
    windows: {history: null}
    splits: {later_share: 0.9, date_folds: 5}
    sweep: {terms: []}
    protocols: [random, unseen]
