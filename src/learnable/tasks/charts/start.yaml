  market_cap:                # Does a chart tell a large company from a small one?
    prices: simulated        # SIMULATED; or yahoo, or your own file, folder or glob
    labels: simulated        # or yahoo, or a file of tickers and market caps
    # sweep: {terms: []}     # an empty list switches a part off; without the sweep a run is much shorter
