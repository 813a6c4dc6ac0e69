# Every series in a folder, refitted each 252 days through the test period, in one table.
#     snakemake -j8 --configfile examples/walk-forward.yaml
run: [walk_forward]
studies:
  walk_forward:
    task: direction
    prices: data/ohlc
    start: 2014-10-01
    end: 2022-09-30
    protocols: [walk_forward]
