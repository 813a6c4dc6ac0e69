# Your own files. Check each first with `learnable read FILE`, then:
#     snakemake -j8 --configfile examples/own-files.yaml
run: [my_universe, my_series]
studies:
  my_universe:
    task: charts
    prices: data/prices/             # a file for each ticker; or one long or wide file; or a glob
    labels: data/IWV_holdings.csv    # iShares holdings, a Nasdaq list, or `ticker, market_cap`
  my_series:
    task: direction
    prices: data/SPY.csv
    start: 2014-10-01
    # Only if a message asks for them:
    # columns: {close: Last Price}
    # date_order: day_first
    # decimal: ","
    # timezone: Asia/Tokyo
    # encoding: gbk
