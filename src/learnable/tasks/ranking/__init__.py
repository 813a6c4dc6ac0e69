"""Which stocks will beat which: many tickers on each date, labelled by their returns."""
