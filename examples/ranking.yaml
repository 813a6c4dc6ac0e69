# The members of the S&P 500, ranked each week, on the files of docs/results.md.
#     snakemake -j8 --configfile examples/ranking.yaml
run: [sp500]
studies:
  sp500:
    task: ranking
    prices: data/sp500/prices.parquet
    universe: {members: data/sp500/members.csv}
    start: 2006-01-05
    every: 5
    label: {horizon: 5}
    splits: {test_start: 2012-01-01}
