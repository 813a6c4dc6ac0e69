  direction:                 # Does price history tell whether the next day will be up?
    prices: sample           # the NASDAQ Composite, 2011 to 2018; or yahoo, or your own file
    # tickers: [SPY]
    # start: 2014-10-01
    # end: 2022-09-30
    # label: {kind: return, horizon: 5}     # or barrier, or volatility
