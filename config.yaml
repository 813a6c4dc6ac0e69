# The default run. Your own --configfile holds only what differs: docs/settings.md has every setting.
run: [market_cap, direction]

studies:
  market_cap:                  # Does a chart tell a large company from a small one?
    task: charts               # on a SIMULATED market, unless you name `prices` and `labels`
  direction:                   # Does price history tell whether the next day will be up?
    task: direction            # on the NASDAQ Composite, 2011 to 2018, unless you name `prices`

models:
  linear_svm: {grid: {C: [0.01, 0.1, 1, 10, 100], penalty: [l1, l2]}}
  rbf_svm: {grid: {C: [0.01, 0.1, 1, 10, 100], gamma: [0.001, 0.01, 0.1, 1]}}
