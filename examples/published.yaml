# Both published studies on the files of docs/results.md, which are not part of this project.
#     snakemake -j8 --configfile examples/published.yaml
studies:
  market_cap:
    prices: data/us2017/prices.parquet
    labels: data/us2017/market_caps.csv
  direction:
    prices: data/ohlc/SPY.csv
    start: 2014-10-01
    end: 2022-09-30
