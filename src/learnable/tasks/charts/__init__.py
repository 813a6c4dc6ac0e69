"""Windows of many tickers' prices, each labelled with its ticker's class."""
