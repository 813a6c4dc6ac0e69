# Both published studies on Yahoo's data:
#     snakemake -j8 --configfile examples/yahoo.yaml
# The first run downloads about 2,000 tickers into snapshots/. Later runs are offline.
studies:
  market_cap:
    prices: yahoo
    labels: yahoo        # the largest US common stocks, by today's market cap
  direction:
    prices: yahoo
    tickers: [SPY]
    start: 2014-10-01
    end: 2022-09-30
