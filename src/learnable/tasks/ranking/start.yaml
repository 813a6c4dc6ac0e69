  stocks:                    # Which stocks will beat which?
    task: ranking
    prices: simulated        # SIMULATED, with a faint momentum; or yahoo, or your own file, folder or glob
    # universe: {members: members.csv, most_liquid: 500}
    # label: {horizon: 21, delay: 1}
    # every: 5               # trading days between the dates that are ranked
    # signals: [momentum, reversal, low_volatility]
    # features: [alpha158]   # with none, nothing is fitted and every date is a test date
    # models: [ridge, xgboost_regressor]
