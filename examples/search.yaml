# A thousand random formulas on the members of the S&P 500, and whether picking the best of them pays.
#     python benchmarks/random_formulas.py 1000 > data/random.txt
#     snakemake -j8 --configfile examples/search.yaml
run: [search]
features:
  random: {formulas: data/random.txt}
studies:
  search:
    task: ranking
    prices: data/sp500/prices.parquet
    universe: {members: data/sp500/members.csv}
    start: 2006-01-05
    every: 5
    label: {horizon: 5}
    splits: {test_start: 2012-01-01}
    signals: [random]
    features: [random]
    models: [best_past]
